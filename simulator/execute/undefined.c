// Follows undefined bits through computations. To copy garbage, or compute with it, is harmless; it
// is reported when it decides an address, or a branch that is more than a choice (choices.c).
#include "simulator/execute/warp.h"

void value_set_undefined(struct value *value, unsigned lane, uint64_t bits, struct origin origin)
{
    if (!value->detail)
        value->detail = allocate(1, sizeof *value->detail);
    value->undefined |= 1U << lane;
    value->detail->bits[lane] = bits;
    value->detail->origins[lane] = origin;
    value->detail->identities[lane] = 0;
}

void value_unset(struct value *value, enum width width, struct origin origin)
{
    value_fill(value, POISON_BITS, width, ALL_LANES);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        value_set_undefined(value, lane, UINT64_MAX, origin);
}

void report_undefined_use(struct warp *warp, const struct instruction *instruction, enum use use,
                          const struct value *value)
{
    struct undefined_use event = {use, running_site(warp, instruction), .origin = {0}};
    FOR_EACH_LANE(lane, value->undefined & warp->running.lanes & ~warp->choosing)
    {
        struct origin origin = value->detail->origins[lane];
        if (origin.label == event.origin.label && origin.line == event.origin.line)
            continue;
        event.site.lanes = 1U << lane;
        event.origin = origin;
        events_report(warp->machine->events, EVENT_UNDEFINED_USE, &event);
    }
}

void report_undefined_store(struct warp *warp, const struct access *access, unsigned lane,
                            struct origin origin)
{
    const struct region *region = access->region;
    if (region->label->kind >= REGION_CONSTANT)
        return;
    bool is_lost = warp->machine->is_program && !region_is_followed(region);
    struct undefined_use event = {is_lost ? USE_HOST_MEMORY : USE_STORE, access->site, origin};
    event.site.lanes = 1U << lane;
    events_report(warp->machine->events, EVENT_UNDEFINED_USE, &event);
}

static const unsigned result_bits[] = {[WIDTH_PREDICATE] = 1, [WIDTH_32] = 32, [WIDTH_64] = 64};

// One lane of an instruction's sources, cut to their types.
struct lane_sources {
    uint64_t value[MAX_ALU_SOURCES], undefined[MAX_ALU_SOURCES];
};

static uint64_t all_if(uint64_t any)
{
    return any ? UINT64_MAX : 0;
}

// `moved` is what became of the undefined bits when the function was run on them.
static uint64_t undefined_result(const struct computation *computation,
                                 const struct lane_sources *in, uint64_t moved)
{
    const uint64_t *value = in->value, *undefined = in->undefined;
    uint64_t any = undefined[0] | undefined[1] | undefined[2] | undefined[3];
    switch ((enum undefined_rule)computation->undefined_rule) {
    case UNDEFINED_MOVED:
        for (unsigned i = 0; i < MAX_ALU_SOURCES; i++)
            if (undefined[i] && !(computation->data_sources >> i & 1))
                return UINT64_MAX;
        return moved;
    case UNDEFINED_BITWISE:
        return any;
    case UNDEFINED_AND:
        return any & (value[0] | undefined[0]) & (value[1] | undefined[1]);
    case UNDEFINED_OR:
        return any & (~value[0] | undefined[0]) & (~value[1] | undefined[1]);
    case UNDEFINED_SELECT:
        if (undefined[2])
            return undefined[0] | undefined[1] | (value[0] ^ value[1]);
        return undefined[value[2] ? 0 : 1];
    case UNDEFINED_SUM:
    case UNDEFINED_SUBTRACT:
        return any | (0 - any);
    case UNDEFINED_PRODUCT:
        if (!(value[0] | undefined[0]) || !(value[1] | undefined[1]))
            return all_if(undefined[2] | undefined[3]);
        return all_if(any);
    case UNDEFINED_EQUALITY:
        if ((value[0] ^ value[1]) & ~(undefined[0] | undefined[1]))
            return all_if(undefined[2]);
        return all_if(any);
    case UNDEFINED_ALL:
        break;
    }
    return all_if(any);
}

// Runs the function with the undefined bits of its data in place of the data.
static void move_undefined_bits(struct warp *warp, const struct instruction *instruction,
                                struct value *moved)
{
    const void *arguments[MAX_ALU_SOURCES];
    for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
        struct operand operand = instruction->sources[i];
        const struct value *source = warp_value(warp, operand);
        arguments[i] = source->narrow;
        if (i >= instruction->source_count || !(instruction->compute.data_sources >> i & 1))
            continue;
        struct value *bits = &warp->machine->scratch[2 + i];
        value_fill(bits, 0, operand.width, ALL_LANES);
        FOR_EACH_LANE(lane, source->undefined & warp->running.lanes)
        value_set_lane(bits, operand.width, lane, source->detail->bits[lane]);
        arguments[i] = bits->narrow;
    }
    instruction->compute.function(moved->narrow, arguments[0], arguments[1], arguments[2],
                                  arguments[3], instruction->compute.mode);
}

static unsigned source_to_blame(const struct computation *computation,
                                const struct lane_sources *in)
{
    if (computation->undefined_rule == UNDEFINED_SELECT)
        return in->undefined[2] ? 2 : !in->value[2];
    unsigned blamed = 0;
    while (blamed < MAX_ALU_SOURCES - 1 && !in->undefined[blamed])
        blamed++;
    return blamed;
}

// Whether the result is the blamed source, give or take a defined amount.
static bool keeps_identity(const struct instruction *instruction, const struct lane_sources *in,
                           unsigned blamed)
{
    switch (instruction->compute.undefined_rule) {
    case UNDEFINED_SUM:
        return instruction->source_count == 2 && !in->undefined[!blamed];
    case UNDEFINED_SUBTRACT:
        return !in->undefined[1];
    case UNDEFINED_SELECT:
        return !in->undefined[2];
    case UNDEFINED_MOVED:
        return instruction->source_count == 1 &&
               instruction->compute.source_bits[0] == result_bits[instruction->results[0].width];
    default:
        return false;
    }
}

// The compiler also selects, shifts and masks in order to copy a structure, padding and all. But
// it shifts by whole bytes then: any other shift is a product or a quotient.
static bool only_moves(const struct instruction *instruction, const struct lane_sources *in)
{
    enum undefined_rule rule = instruction->compute.undefined_rule;
    if (rule == UNDEFINED_MOVED && instruction->source_count == 2 &&
        instruction->compute.data_sources == 1)
        return in->value[1] % 8 == 0;
    return rule == UNDEFINED_MOVED || rule == UNDEFINED_AND || rule == UNDEFINED_OR ||
           (rule == UNDEFINED_SELECT && !in->undefined[2]);
}

void compute_with_undefined(struct warp *warp, const struct instruction *instruction)
{
    const struct computation *computation = &instruction->compute;
    struct operand target = instruction->results[0];
    struct value *result = &warp->machine->scratch[0], *moved = &warp->machine->scratch[1];
    const struct value *sources[MAX_ALU_SOURCES];
    uint32_t affected = 0;
    for (unsigned i = 0; i < MAX_ALU_SOURCES; i++) {
        sources[i] = warp_value(warp, instruction->sources[i]);
        affected |= sources[i]->undefined & warp->running.lanes;
    }
    computation->function(result->narrow, sources[0]->narrow, sources[1]->narrow,
                          sources[2]->narrow, sources[3]->narrow, computation->mode);
    if (computation->undefined_rule == UNDEFINED_MOVED)
        move_undefined_bits(warp, instruction, moved);

    // The compiler moves variables about on the line of a loop or an `if`, which is no use of them.
    bool is_move = computation->undefined_rule == UNDEFINED_MOVED && instruction->source_count == 1;
    source_line user = is_move ? 0 : running_site(warp, instruction).line;
    result->undefined = 0;
    FOR_EACH_LANE(lane, affected)
    {
        struct lane_sources in = {{0}, {0}};
        for (unsigned i = 0; i < instruction->source_count; i++) {
            uint64_t type = low_bits(computation->source_bits[i]);
            in.value[i] = value_lane(sources[i], instruction->sources[i].width, lane) & type;
            in.undefined[i] = value_undefined_bits(sources[i], lane) & type;
        }
        // An exclusive sum is often the inclusive one minus the thread's own share, as in CUB.
        if (computation->undefined_rule == UNDEFINED_SUBTRACT && in.undefined[0] &&
            in.undefined[1] &&
            value_identity(warp->machine, sources[0], lane) ==
                value_identity(warp->machine, sources[1], lane))
            continue;
        uint64_t bits = undefined_result(computation, &in, value_lane(moved, target.width, lane)) &
                        low_bits(result_bits[target.width]);
        unsigned blamed = source_to_blame(computation, &in);
        if (bits && in.undefined[blamed]) {
            struct origin origin = value_origin(sources[blamed], lane, user);
            origin.is_computed |= !only_moves(instruction, &in);
            value_set_undefined(result, lane, bits, origin);
        }
        if (result->undefined >> lane & 1 && keeps_identity(instruction, &in, blamed))
            result->detail->identities[lane] = value_identity(warp->machine, sources[blamed], lane);
    }
    value_assign(warp_value(warp, target), result, target.width, warp->running.lanes);
}
