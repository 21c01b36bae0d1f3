// powf, sinf and a division of 64-bit integers branch on their arguments, and an `if` may do no
// more than choose a value. Where garbage decides such a branch, nothing has gone wrong yet. The
// lanes go on to where the two ways meet, and all that either way sets is undefined from there on.
#include <stdlib.h>
#include <string.h>

#include "simulator/execute/warp.h"

enum {
    DEEPEST_CALL = 6,
    // fmod takes the most, about 2,000. Beyond this, garbage is keeping a loop alive.
    MOST_BRANCHES = 20000,
};

// The code between a branch and the place where its ways meet.
struct choice {
    const struct instruction *join; // NULL if it does more than compute
    ARRAY(struct operand) results;
};

struct choices {
    struct table known; // by branch
    struct {
        const struct choice *choice;
        const struct frame *frame;
        struct origin origin;
        uint32_t branches; // that garbage has decided on the way
    } lanes[WARP_SIZE];
};

// What some instructions do besides computing.
struct effects {
    bool has_any;
    bool writes_frame;
    bool uses_library; // its tables or its inner functions, which keep scratch values in the frame
};

static bool begins_with(const char *name, const char *prefix)
{
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool reads_library_table(const struct function *function, const struct instruction *load)
{
    uint64_t roots = load->memory.roots;
    if (load->operation != OP_LOAD || !roots || roots & UNKNOWN_ROOT)
        return false;
    struct pointer_root root = function->roots.items[__builtin_ctzll(roots)];
    const struct region *region =
        root.is_parameter ? NULL
                          : address_space_find(function->module->program->memory, root.value);
    return region && begins_with(region->label->symbol, "__cudart_");
}

static bool is_in_own_frame(const struct memory_operation *memory)
{
    return !memory->roots && (memory->space == SPACE_LOCAL || memory->space == SPACE_GENERIC);
}

static void add_effects(struct effects *effects, const struct function *function,
                        const struct instruction *instruction, unsigned depth);

static bool only_computes(const struct function *function, unsigned depth)
{
    struct effects effects = {.has_any = !function || !function->code || depth > DEEPEST_CALL};
    for (uint32_t i = 0; !effects.has_any && i < function->instruction_count; i++)
        if (function->code[i].operation != OP_RETURN)
            add_effects(&effects, function, &function->code[i], depth);
    return !effects.has_any;
}

static void add_effects(struct effects *effects, const struct function *function,
                        const struct instruction *instruction, unsigned depth)
{
    const struct function *callee = instruction->call.callee;
    switch (instruction->operation) {
    case OP_COMPUTE:
    case OP_SPECIAL:
    case OP_PARAMETER:
    case OP_NOTHING:
    case OP_MARK:
    case OP_BRANCH:
        break;
    case OP_LOAD:
    case OP_STORE:
        if (reads_library_table(function, instruction))
            effects->uses_library = true;
        else if (!is_in_own_frame(&instruction->memory))
            effects->has_any = true;
        else if (instruction->operation == OP_STORE && !instruction->memory.is_call_argument)
            effects->writes_frame = true;
        break;
    case OP_CALL:
        if (callee && begins_with(callee->syntax->name, "__internal_"))
            effects->uses_library = true;
        else if (!only_computes(callee, depth + 1))
            effects->has_any = true;
        break;
    default:
        effects->has_any = true;
    }
}

// Takes the earliest instruction that a way has come to, until all have come to the same one.
static struct choice *find_choice(const struct function *function, const struct instruction *branch)
{
    enum { UNSEEN, REACHED, PASSED };
    struct choice *choice = allocate(1, sizeof *choice);
    struct effects effects = {0};
    uint8_t *states = allocate(function->instruction_count + 1, sizeof *states);
    size_t at = (size_t)(branch - function->code), furthest = at;
    for (uint32_t reached = 1; reached && !effects.has_any;) {
        const struct instruction *instruction = &function->code[at];
        if (reached-- == 1 && at > furthest) {
            choice->join = effects.writes_frame && !effects.uses_library ? NULL : instruction;
            break;
        }
        states[at] = PASSED;
        furthest = larger(furthest, at);
        add_effects(&effects, function, instruction, 0);
        for (unsigned i = 0; i < instruction->result_count; i++)
            if (instruction->results[i].storage == STORAGE_FRAME)
                ARRAY_PUSH(choice->results, instruction->results[i]);

        size_t ways[] = {falls_through(instruction) ? at + 1 : at, at};
        if (instruction->operation == OP_BRANCH)
            ways[1] = (size_t)(instruction->branch.target - function->code);
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            reached += states[ways[i]] == UNSEEN;
            states[ways[i]] = (uint8_t)larger(states[ways[i]], REACHED);
        }
        at = smaller(at, ways[1]);
        while (reached && states[at] != REACHED)
            at++;
    }
    free(states);
    return choice;
}

static const struct choice *choice_at(struct warp *warp, const struct instruction *branch)
{
    if (!warp->choices)
        warp->choices = allocate(1, sizeof *warp->choices);
    struct choice *choice = table_get(&warp->choices->known, (uintptr_t)branch, NULL, 0);
    if (!choice) {
        choice = find_choice(warp->running.frame->function, branch);
        table_set(&warp->choices->known, (uintptr_t)branch, NULL, 0, choice);
    }
    return choice;
}

void branch_on_undefined(struct warp *warp, const struct instruction *branch,
                         const struct value *condition)
{
    uint32_t lanes = condition->undefined & warp->running.lanes;
    FOR_EACH_LANE(lane, lanes & warp->choosing)
    if (++warp->choices->lanes[lane].branches > MOST_BRANCHES) {
        warp->choosing &= ~(1U << lane);
        report_undefined_use(warp, branch, USE_BRANCH, condition);
    }
    lanes &= ~warp->choosing;
    const struct choice *choice = lanes ? choice_at(warp, branch) : NULL;
    if (choice && !choice->join) {
        report_undefined_use(warp, branch, USE_BRANCH, condition);
        return;
    }
    FOR_EACH_LANE(lane, lanes)
    {
        warp->choices->lanes[lane].choice = choice;
        warp->choices->lanes[lane].frame = warp->running.frame;
        warp->choices->lanes[lane].origin =
            value_origin(condition, lane, running_site(warp, branch).line);
        warp->choices->lanes[lane].origin.is_computed = true;
        warp->choices->lanes[lane].branches = 0;
    }
    warp->choosing |= lanes;
}

static void end_choice(struct warp *warp, unsigned lane)
{
    const struct choice *choice = warp->choices->lanes[lane].choice;
    for (uint32_t i = 0; i < choice->results.count; i++) {
        struct value *result = warp_value(warp, choice->results.items[i]);
        struct origin origin = warp->choices->lanes[lane].origin;
        origin.is_chosen |= !(result->undefined >> lane & 1);
        value_set_undefined(result, lane, UINT64_MAX, origin);
    }
    warp->choosing &= ~(1U << lane);
}

const struct instruction *follow_choices(struct warp *warp, const struct instruction *meeting)
{
    FOR_EACH_LANE(lane, warp->choosing & warp->running.lanes)
    {
        const struct instruction *join = warp->choices->lanes[lane].choice->join;
        if (warp->choices->lanes[lane].frame != warp->running.frame)
            continue;
        if (warp->running.next == join)
            end_choice(warp, lane);
        else if (!meeting || join < meeting)
            meeting = join;
    }
    return meeting;
}

uint32_t access_at_undefined(struct warp *warp, const struct instruction *access,
                             const struct value *address)
{
    if (!reads_library_table(warp->running.frame->function, access)) {
        report_undefined_use(warp, access, USE_ADDRESS, address);
        return warp->running.lanes;
    }
    uint32_t lanes = address->undefined & warp->running.lanes;
    FOR_EACH_LANE(lane, lanes)
    {
        struct origin origin = address->detail->origins[lane];
        for (unsigned i = 0; i < access->result_count; i++) {
            struct value *result = warp_value(warp, access->results[i]);
            value_set_lane(result, access->results[i].width, lane, POISON_BITS);
            value_set_undefined(result, lane, UINT64_MAX, origin);
        }
    }
    return warp->running.lanes & ~lanes;
}
