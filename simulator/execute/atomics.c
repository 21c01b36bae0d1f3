// Read-modify-write operations, a lane at a time.
#include <math.h>
#include <string.h>

#include "simulator/execute/warp.h"

uint64_t atomic_add_floats(struct machine *machine, const struct memory_operation *memory,
                           bool is_shared, uint64_t old, uint64_t operand)
{
    // Only NaNs and subnormal numbers are special.
    if (memory->is_float && memory->element_bytes == 4) {
        union {
            uint32_t bits;
            float number;
        } a = {(uint32_t)old}, b = {(uint32_t)operand}, sum;
        sum.number = a.number + b.number;
        if (isnormal(a.number) && isnormal(b.number) && isnormal(sum.number))
            return sum.bits;
    }
    const struct alu_operation *add = &memory->float_add[is_shared];
    enum width width = memory->element_bytes == 8 ? WIDTH_64 : WIDTH_32;
    struct value *a = &machine->scratch[0], *b = &machine->scratch[1], *sum = &machine->scratch[3];
    value_set_lane(a, width, 0, old);
    value_set_lane(b, width, 0, operand);
    add->compute(sum->narrow, a->narrow, b->narrow, a->narrow, a->narrow, add->mode);
    return value_lane(sum, width, 0);
}

static bool is_less(const struct memory_operation *memory, uint64_t a, uint64_t b)
{
    if (!memory->is_signed)
        return a < b;
    return (int64_t)sign_extend(a, memory->element_bytes) <
           (int64_t)sign_extend(b, memory->element_bytes);
}

uint64_t atomic_combine(const struct memory_operation *memory, uint64_t old, uint64_t operand,
                        uint64_t replacement)
{
    switch ((enum atomic_operation)memory->atomic) {
    case ATOMIC_ADD:
        return old + operand;
    case ATOMIC_AND:
        return old & operand;
    case ATOMIC_OR:
        return old | operand;
    case ATOMIC_XOR:
        return old ^ operand;
    case ATOMIC_EXCHANGE:
        return operand;
    case ATOMIC_COMPARE_AND_SWAP:
        return old == operand ? replacement : old;
    case ATOMIC_INCREMENT:
        return old >= operand ? 0 : old + 1;
    case ATOMIC_DECREMENT:
        return old == 0 || old > operand ? operand : old - 1;
    case ATOMIC_MINIMUM:
        return is_less(memory, operand, old) ? operand : old;
    case ATOMIC_MAXIMUM:
        return is_less(memory, old, operand) ? operand : old;
    case ATOMIC_MBARRIER:
        break;
    }
    return old;
}

static uint64_t combine_undefined(const struct memory_operation *memory, uint64_t old,
                                  uint64_t old_bits, uint64_t operand, uint64_t operand_bits)
{
    switch (memory->atomic) {
    case ATOMIC_EXCHANGE:
        return operand_bits;
    case ATOMIC_AND:
        return (old_bits | operand_bits) & (old | old_bits) & (operand | operand_bits);
    case ATOMIC_OR:
        return (old_bits | operand_bits) & (~old | old_bits) & (~operand | operand_bits);
    case ATOMIC_XOR:
        return old_bits | operand_bits;
    default:
        return old_bits | operand_bits ? UINT64_MAX : 0;
    }
}

// Before the result changes. Returns the origin of the old value.
static struct origin track_undefined(struct warp *warp, const struct access *access, unsigned lane,
                                     uint64_t old, uint64_t old_bits)
{
    const struct instruction *instruction = access->site.instruction;
    unsigned bytes = instruction->memory.element_bytes;
    uint32_t offset = access->offsets[lane];
    uint64_t operand_bits = 0,
             operand = value_lane(access->stored[0], bytes == 8 ? WIDTH_64 : WIDTH_32, lane);
    struct origin old_origin =
        old_bits ? access_origin(access, offset, old_bits) : (struct origin){0};

    struct origin origin = old_origin;
    for (unsigned i = 1; i < instruction->source_count; i++) {
        uint64_t bits = value_undefined_bits(access->stored[i - 1], lane) & low_bits(8 * bytes);
        operand_bits |= bits;
        if (bits && (!old_bits || instruction->memory.atomic == ATOMIC_EXCHANGE))
            origin = value_origin(access->stored[i - 1], lane, access->site.line);
    }
    origin.is_computed |= instruction->memory.atomic != ATOMIC_EXCHANGE;
    uint64_t bits = combine_undefined(&instruction->memory, old, old_bits, operand, operand_bits);
    region_undefine(access->region, offset, bytes, bits, origin);
    if (bits && !old_origin.is_computed)
        report_undefined_store(warp, access, lane, origin);
    return old_origin;
}

SPECIALISED void update_lanes(struct warp *warp, const struct access *access, unsigned bytes)
{
    const struct instruction *instruction = access->site.instruction;
    const struct memory_operation *memory = &instruction->memory;
    enum width width = bytes == 8 ? WIDTH_64 : WIDTH_32;
    const struct value *operands = access->stored[0];
    const struct value *replacements = access->stored[instruction->source_count - 2];
    struct operand target = instruction->results[0];
    struct value *result =
        instruction->result_count ? warp_value(warp, target) : &warp->machine->scratch[2];
    uint32_t undefined_operands = operands->undefined | replacements->undefined;

    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint8_t *place = access->region->bytes + access->offsets[lane];
        uint64_t old = 0, operand = value_lane(operands, width, lane) & low_bits(8 * bytes);
        memcpy(&old, place, bytes);
        uint64_t updated =
            memory->float_add
                ? atomic_add_floats(warp->machine, memory, region_is_shared(access->region), old,
                                    operand)
                : atomic_combine(memory, old, operand, value_lane(replacements, width, lane));
        struct origin origin = {0};
        uint64_t old_bits = region_undefined_bits(access->region, access->offsets[lane], bytes);
        if (old_bits)
            old_bits = access_undefined_bits(access, access->offsets[lane], bytes);
        memcpy(place, &updated, bytes);
        if (undefined_operands >> lane & 1 || old_bits)
            origin = track_undefined(warp, access, lane, old, old_bits);

        if ((updated ^ old) & low_bits(8 * bytes)) {
            warp->idle_turns = 0;
            warp->machine->changing_lanes |= 1U << lane;
            warp->machine->watch.has_changed = true;
        }
        if (target.width == WIDTH_64)
            result->wide[lane] = old;
        else
            result->narrow[lane] = (uint32_t)old;
        result->undefined &= ~(1U << lane);
        if (old_bits)
            value_set_undefined(result, lane, old_bits, origin);
    }
}

void perform_atomic(struct warp *warp, const struct access *access)
{
    if (access->bytes == 4)
        update_lanes(warp, access, 4);
    else if (access->bytes == 8)
        update_lanes(warp, access, 8);
    else
        update_lanes(warp, access, access->bytes);
}
