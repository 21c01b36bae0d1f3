// The simulator runs PTX, and a GPU runs what ptxas makes of it. These are the changes that matter
// most to a kernel's time.
#include "simulator/meter/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PREDICATED = 8, // instructions under a condition that get no branch
    LONGEST_UNROLLED = 32,  // instructions in a loop that is unrolled further
    MERGE_WINDOW = 256,
    WIDEST_ACCESS = 16,
};

static const uint32_t NO_STEP = UINT32_MAX;

struct flow {
    uint32_t producers[MAX_SOURCES]; // the latest instructions before it that set its sources
    uint32_t users, fused_users;
    uint32_t loop_start; // of the innermost loop around it
    bool has_reciprocal; // its result has been a divisor
};

struct planner {
    const struct function *function;
    const struct instruction *code;
    uint32_t count;
    struct step *steps;
    struct flow *flows;
};

static uint32_t target_of(const struct planner *planner, uint32_t index)
{
    return (uint32_t)(planner->code[index].branch.target - planner->code);
}

static bool is_written(const struct planner *planner, uint32_t index, const char *start,
                       const char *end)
{
    const char *opcode = index == NO_STEP ? NULL : planner->function->written_as[index].opcode;
    return opcode && strncmp(opcode, start, strlen(start)) == 0 && strlen(opcode) >= strlen(end) &&
           strcmp(opcode + strlen(opcode) - strlen(end), end) == 0;
}

// Of an operand; NULL if it is a register.
static const struct value *constant_of(const struct function *function, struct operand operand)
{
    return operand.storage == STORAGE_POOL && operand.offset < function->constant_bytes
               ? (const struct value *)(function->pool + operand.offset)
               : NULL;
}

static bool gives_uniform(const struct planner *planner, uint32_t index)
{
    const struct instruction *instruction = &planner->code[index];
    if (instruction->operation == OP_SPECIAL)
        return instruction->special.which >= SPECIAL_BLOCK_SIZE &&
               instruction->special.which < SPECIAL_VARIABLE_ADDRESS;
    return planner->steps[index].is_uniform &&
           (instruction->operation == OP_COMPUTE || instruction->operation == OP_PARAMETER ||
            instruction->operation == OP_LOAD);
}

static void find_producers(struct planner *planner)
{
    const struct function *function = planner->function;
    uint32_t *writers = allocate(slot_count(function), sizeof *writers);
    memset(writers, 0xff, slot_count(function) * sizeof *writers);
    for (uint32_t i = 0; i < planner->count; i++) {
        const struct instruction *instruction = &planner->code[i];
        planner->steps[i].is_uniform = true;
        for (unsigned s = 0; s < MAX_SOURCES; s++) {
            uint32_t producer = planner->flows[i].producers[s] =
                s < instruction->source_count ? writers[slot_of(instruction->sources[s])] : NO_STEP;
            if (producer == NO_STEP)
                continue;
            planner->flows[producer].users++;
            if (s == 0 || !is_access(instruction))
                planner->steps[i].is_uniform &= gives_uniform(planner, producer);
        }
        for (unsigned r = 0; r < instruction->result_count; r++)
            writers[slot_of(instruction->results[r])] = i;
    }
    free(writers);
}

// Decoding has left each loop unbroken.
static void find_loops(struct planner *planner)
{
    for (uint32_t i = 0; i < planner->count; i++)
        if (planner->code[i].operation == OP_BRANCH && target_of(planner, i) <= i)
            planner->steps[target_of(planner, i)].loop_end = i + 1;
    for (uint32_t start = 0; start < planner->count; start++)
        for (uint32_t i = start; i < planner->steps[start].loop_end; i++)
            planner->flows[i].loop_start = start;
}

static void share_reciprocals(struct planner *planner)
{
    for (uint32_t i = 0; i < planner->count; i++) {
        struct price *price = &planner->steps[i].price;
        uint32_t divisor = planner->flows[i].producers[1];
        if (!price->again)
            continue;
        if (divisor == NO_STEP || divisor < planner->flows[i].loop_start ||
            planner->flows[divisor].has_reciprocal)
            *price = *price->again;
        if (divisor != NO_STEP)
            planner->flows[divisor].has_reciprocal = true;
    }
}

// An instruction vanishes if all that use its result can do its work too.
static void fuse(struct planner *planner)
{
    for (uint32_t i = 0; i < planner->count; i++) {
        struct price *price = &planner->steps[i].price;
        for (unsigned s = 0; s < planner->code[i].source_count; s++) {
            uint32_t producer = planner->flows[i].producers[s];
            if (producer == NO_STEP || producer < planner->flows[i].loop_start ||
                !(planner->steps[producer].price.gives & price->takes))
                continue;
            struct price *given = &planner->steps[producer].price;
            if (given->gives == FUSES_PRODUCT)
                *price = *given;
            price->gives = price->takes = 0;
            if (++planner->flows[producer].fused_users == planner->flows[producer].users)
                *given = (struct price){.flops = given->flops, .is_double = given->is_double};
        }
    }
}

static bool ends_region(const struct planner *planner, uint32_t index)
{
    enum operation operation = planner->code[index].operation;
    return planner->steps[index].price.branches || operation == OP_FENCE ||
           operation == OP_AWAIT_COPIES || (operation > OP_BRANCH && operation <= OP_BARRIER);
}

static bool is_predicated(const struct planner *planner, uint32_t branch)
{
    uint32_t target = target_of(planner, branch);
    float length = 0;
    for (uint32_t i = branch + 1; i < target && length <= LONGEST_PREDICATED; i++) {
        if (ends_region(planner, i) || planner->steps[i].loop_end)
            return false;
        length +=
            planner->code[i].operation == OP_BRANCH ? 0 : planner->steps[i].price.instructions;
    }
    return target > branch && length <= LONGEST_PREDICATED;
}

static void find_regions(struct planner *planner)
{
    for (uint32_t i = 0; i < planner->count; i++) {
        struct step *step = &planner->steps[i];
        bool is_branch = planner->code[i].operation == OP_BRANCH;
        if (is_branch && is_predicated(planner, i)) {
            step->price = (struct price){0};
            for (uint32_t under = i + 1; under < target_of(planner, i); under++)
                planner->steps[under].issued_with = step->issued_with;
        } else if (is_branch || ends_region(planner, i)) {
            step[1].starts_region = true;
            if (!is_branch)
                continue;
            planner->steps[target_of(planner, i)].starts_region = true;
            // Lanes that may part have to be told where to meet.
            if (!step->is_uniform && target_of(planner, i) > i &&
                planner->code[target_of(planner, i)].operation != OP_EXIT)
                step->price.instructions += 2;
        }
    }
}

// Whether the branch tests a counter of 32 bits that goes in equal steps.
static bool closes_counted_loop(const struct planner *planner, uint32_t branch)
{
    uint32_t test = planner->flows[branch].producers[0];
    for (unsigned s = 0; s < 2 && is_written(planner, test, "setp", "32"); s++) {
        uint32_t sum = planner->flows[test].producers[s];
        if (is_written(planner, sum, "add.s32", "") && sum >= target_of(planner, branch) &&
            (constant_of(planner->function, planner->code[sum].sources[1]) ||
             is_written(planner, test, "setp.ne", "")))
            return true;
    }
    return false;
}

static void unroll_loops(struct planner *planner)
{
    for (uint32_t start = 0; start < planner->count; start++) {
        uint32_t end = planner->steps[start].loop_end;
        float length = 0;
        bool is_plain = end && closes_counted_loop(planner, end - 1);
        for (uint32_t i = start; i < end && is_plain; i++) {
            length += planner->steps[i].price.instructions;
            is_plain = length <= LONGEST_UNROLLED &&
                       !planner->function->written_as[i].stays_rolled &&
                       (i == start || !planner->steps[i].starts_region);
        }
        planner->steps[start].is_unrolled = is_plain;
        if (is_plain)
            planner->steps[end - 1].price.instructions /= UNROLLED_TURNS;
    }
}

// What an instruction needs besides itself.
static void add_helpers(const struct function *function, const struct instruction *instruction,
                        struct price *price)
{
    const struct memory_operation *memory = &instruction->memory;
    float unpacking = 0;
    if ((instruction->operation == OP_LOAD || instruction->operation == OP_STORE) &&
        memory->element_bytes < sizeof(uint32_t) && memory->element_count > 1)
        unpacking = (float)(memory->element_count - (instruction->operation == OP_STORE));
    price->instructions += unpacking;
    price->integer += unpacking;
    // A double that is no round number does not fit into an instruction.
    for (unsigned s = 0; s < instruction->source_count && price->is_double; s++) {
        const struct value *constant = constant_of(function, instruction->sources[s]);
        price->instructions += constant && (uint32_t)constant->wide[0] ? 2 : 0;
    }
    if (instruction->operation == OP_SPECIAL &&
        function->written_as[instruction - function->code].opcode)
        price->instructions += 1;
    // A kernel begins by finding its stack and global memory.
    if (instruction == function->code && function->syntax->is_kernel)
        price->instructions += 2;
}

static bool may_merge(const struct instruction *instruction)
{
    const struct memory_operation *memory = &instruction->memory;
    return (instruction->operation == OP_LOAD || instruction->operation == OP_STORE) &&
           memory->space == SPACE_SHARED && memory->order == ORDER_PLAIN && !memory->call &&
           memory->element_bytes * memory->element_count >= 4;
}

// The access like `first`, after it and to the same array, at that offset.
static uint32_t find_partner(const struct planner *planner, uint32_t first, int64_t offset)
{
    const struct instruction *one = &planner->code[first];
    for (uint32_t i = first; i < smaller(planner->count, first + MERGE_WINDOW); i++) {
        const struct instruction *other = &planner->code[i];
        if (ends_block(other) || (i > first && planner->steps[i].starts_region))
            break;
        if (may_merge(other) && other->operation == one->operation &&
            !planner->steps[i].merged_bytes && other->memory.offset == offset &&
            other->memory.element_bytes == one->memory.element_bytes &&
            other->memory.element_count == one->memory.element_count &&
            slot_of(other->sources[0]) == slot_of(one->sources[0]) &&
            planner->flows[i].producers[0] == planner->flows[first].producers[0])
            return i;
    }
    return NO_STEP;
}

static void merge_from(struct planner *planner, uint32_t first, unsigned bytes)
{
    const struct memory_operation *memory = &planner->code[first].memory;
    unsigned each = memory->element_bytes * memory->element_count;
    int64_t start = memory->offset & -(int64_t)bytes;
    uint32_t partners[WIDEST_ACCESS / 4];
    if (each >= bytes)
        return;
    for (unsigned at = 0; at < bytes; at += each)
        if ((partners[at / each] = find_partner(planner, first, start + at)) == NO_STEP)
            return;
    for (unsigned at = 0; at < bytes; at += each) {
        planner->steps[partners[at / each]].merged_bytes = (uint8_t)bytes;
        planner->steps[partners[at / each]].merged_at = (uint8_t)at;
    }
}

static void merge_accesses(struct planner *planner)
{
    for (uint32_t i = 0; i < planner->count; i++)
        for (unsigned bytes = WIDEST_ACCESS; bytes >= 8 && may_merge(&planner->code[i]); bytes /= 2)
            if (!planner->steps[i].merged_bytes)
                merge_from(planner, i, bytes);
}

// As if every loop went on for ever, and every load came from L2.
static void add_up(struct plan *plan, const struct card_model *card, uint32_t registers)
{
    const struct function *function = plan->function;
    struct pace *paces = allocate(function->instruction_count, sizeof *paces);
    double *cycles = allocate(function->instruction_count, sizeof *cycles);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        paces[i] = usual_pace(card, plan, i, (double[RESOURCE_COUNT]){0});
        paces[i].runs = paces[i].jumps = 1;
    }
    schedule_alone(plan, paces, registers, cycles);
    double work = 0, path = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        plan->steps[i + 1].work_before = (uint32_t)(work += paces[i].issue);
        plan->steps[i + 1].path_before = (uint32_t)(path += cycles[i]);
    }
    free(paces);
    free(cycles);
}

static bool only_adds_one(const struct function *function, const struct instruction *atomic)
{
    const struct value *value = constant_of(function, atomic->sources[1]);
    return atomic->operation == OP_ATOMIC && atomic->memory.atomic == ATOMIC_ADD &&
           (!atomic->result_count || atomic->memory.result_is_unused) && value &&
           value->narrow[0] == 1;
}

struct plan *plan_function(const struct function *function, const struct card_model *card,
                           const struct resources *kernel)
{
    uint32_t count = function->instruction_count;
    struct planner planner = {function, function->code, count,
                              allocate(count + 1, sizeof(struct step)),
                              allocate(count, sizeof(struct flow))};
    bool has_no_stack = kernel->registers && !kernel->frame_bytes;
    for (uint32_t i = 0; i < count; i++) {
        const struct instruction *instruction = &function->code[i];
        struct step *step = &planner.steps[i];
        step->is_in_register =
            is_access(instruction) && (instruction->memory.is_call_argument ||
                                       (instruction->memory.space == SPACE_LOCAL && has_no_stack));
        step->counts_lanes = only_adds_one(function, instruction);
        step->price = *price_of(step->is_in_register ? NULL : function->written_as[i].opcode);
        step->price.is_double = step->price.fp64 > 0;
        step->issued_with = i;
        add_helpers(function, instruction, &step->price);
    }
    find_producers(&planner);
    find_loops(&planner);
    share_reciprocals(&planner);
    fuse(&planner);
    find_regions(&planner);
    unroll_loops(&planner);
    merge_accesses(&planner);
    free(planner.flows);

    struct plan *plan = allocate(1, sizeof *plan);
    *plan = (struct plan){function, .steps = planner.steps};
    add_up(plan, card, kernel->registers);
    return plan;
}
