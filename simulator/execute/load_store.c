// Moves the data of loads and stores, and with it which of its bits are defined.
//
// The inline functions take sizes that are constants where they are called, so each size gets loops
// of its own.
#include <string.h>

#include "simulator/execute/warp.h"
#include "simulator/memory/host_writes.h"

SPECIALISED uint64_t read_bytes(const uint8_t *from, unsigned bytes)
{
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (bytes) {
    case 1:
        return memcpy(&one, from, 1), one;
    case 2:
        return memcpy(&two, from, 2), two;
    case 4:
        return memcpy(&four, from, 4), four;
    default:
        return memcpy(&eight, from, 8), eight;
    }
}

SPECIALISED void gather(struct value *restrict to, enum width width, const uint8_t *restrict from,
                        const struct access *restrict access, unsigned bytes)
{
    const uint32_t *offsets = access->offsets;
    bool is_packed = access->octets == OCTETS_CONTIGUOUS && access->bytes == bytes;
    if (is_packed && bytes == (width == WIDTH_32 ? 4 : 8)) {
        FOR_EACH_OCTET(o)
        copy_octets((uint8_t *)to->narrow + o * OCTET_LANES * bytes,
                    from + offsets[o * OCTET_LANES], bytes / 4);
    } else if (width == WIDTH_32 && access->octets == OCTETS_UNIFORM) {
        FOR_EACH_OCTET(o)
        ((octet *)to->narrow)[o] =
            octet_of((uint32_t)read_bytes(from + offsets[o * OCTET_LANES], bytes));
    } else if (width == WIDTH_32 && is_packed && access->pattern == PATTERN_CONTIGUOUS) {
        for (int i = 0; i < WARP_SIZE; i++)
            to->narrow[i] = (uint32_t)read_bytes(from + offsets[0] + (size_t)i * bytes, bytes);
    } else if (width == WIDTH_32) {
        for (int i = 0; i < WARP_SIZE; i++)
            to->narrow[i] = (uint32_t)read_bytes(from + access->offsets[i], bytes);
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            to->wide[i] = read_bytes(from + access->offsets[i], bytes);
    }
}

// All 32 lanes: those that take no part have a harmless offset.
static void read_element(struct value *to, enum width width, const uint8_t *from,
                         const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    unsigned bytes = memory->element_bytes;
    if (access->pattern == PATTERN_UNIFORM)
        value_fill(to, read_bytes(from + access->offsets[0], bytes), width, ALL_LANES);
    else if (bytes == 4)
        gather(to, width, from, access, 4);
    else if (bytes == 1)
        gather(to, width, from, access, 1);
    else if (bytes == 2)
        gather(to, width, from, access, 2);
    else
        gather(to, width, from, access, 8);

    if (memory->is_signed && bytes < (width == WIDTH_64 ? 8U : 4U))
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            value_set_lane(to, width, lane, sign_extend(value_lane(to, width, lane), bytes));
}

SPECIALISED bool lanes_are_defined(const struct access *access, unsigned step)
{
    const uint8_t *defined = access->region->defined;
    uint64_t common = UINT64_MAX;
    for (uint32_t done = 0; done < access->bytes; done += step)
        for (int i = 0; i < WARP_SIZE; i++)
            common &= read_bytes(defined + access->offsets[i] + done, step);
    return common == low_bits(8 * step);
}

bool is_all_defined(const struct access *access)
{
    const struct region *region = access->region;
    if (!region->undefined_count)
        return true;
    if (access->octets == OCTETS_CONTIGUOUS) {
        uint64_t common = UINT64_MAX;
        for (size_t word = 0; word < access->bytes; word++)
            FOR_EACH_OCTET(o)
        common &= read_bytes(region->defined + access->offsets[o * OCTET_LANES] + 8 * word, 8);
        return common == UINT64_MAX;
    }
    if (access->pattern == PATTERN_UNIFORM && access->bytes <= 8)
        return read_bytes(region->defined + access->offsets[0], access->bytes) ==
               low_bits(8 * access->bytes);
    return access->bytes >= 4 ? lanes_are_defined(access, 4) : lanes_are_defined(access, 1);
}

struct origin access_origin(const struct access *access, uint32_t offset, uint64_t undefined_bits)
{
    const struct region *region = access->region;
    struct origin origin = region_origin(region, offset + __builtin_ctzll(undefined_bits) / 8);
    if (origin.is_copied && !origin.line && access->site.line) {
        origin.line = access->site.line;
        origin.index /= element_size(origin.label, access->site.instruction);
    }
    if (origin.label)
        return origin;
    if (region->label->kind == REGION_LOCAL)
        offset = offset % (uint32_t)(region->size / WARP_SIZE) - access->local_start;
    return (struct origin){region->label, access->site.line,
                           .index = offset / element_size(region->label, access->site.instruction)};
}

uint64_t access_undefined_bits(const struct access *access, uint32_t offset, unsigned bytes)
{
    const struct region *region = access->region;
    uint64_t bits = region_undefined_bits(region, offset, bytes);
    return bits && host_may_have_written(region, offset + __builtin_ctzll(bits) / 8, bytes) ? 0
                                                                                            : bits;
}

static void load_undefined(struct value *result, const struct access *access, uint32_t skip)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint32_t offset = access->offsets[lane] + skip;
        uint64_t bits = access_undefined_bits(access, offset, memory->element_bytes);
        if (bits)
            value_set_undefined(result, lane,
                                memory->is_signed ? sign_extend(bits, memory->element_bytes) : bits,
                                access_origin(access, offset, bits));
    }
}

void perform_load(struct warp *warp, const struct access *access)
{
    const struct instruction *instruction = access->site.instruction;
    uint32_t lanes = access->site.lanes;
    bool is_defined = is_all_defined(access);
    for (uint32_t i = 0, skip = 0; i < instruction->result_count;
         i++, skip += instruction->memory.element_bytes) {
        struct operand target = instruction->results[i];
        struct value *result = warp_value(warp, target), *scratch = &warp->machine->scratch[0];
        bool is_whole = lanes == warp->running.lanes && writable_lanes(warp, target) == ALL_LANES;
        read_element(is_whole ? result : scratch, target.width, access->region->bytes + skip,
                     access);
        if (!is_whole)
            value_blend(result, scratch, target.width, lanes);
        result->undefined &= ~lanes;
        if (!is_defined)
            load_undefined(result, access, skip);
    }
}

SPECIALISED void scatter(uint8_t *restrict to, const struct value *restrict from,
                         const struct access *restrict access, unsigned bytes)
{
    const void *lanes = from->narrow;
    size_t stride = bytes == 8 ? 8 : 4;
    if (access->octets == OCTETS_CONTIGUOUS && access->bytes == stride && bytes == stride) {
        FOR_EACH_OCTET(o)
        copy_octets(to + access->offsets[o * OCTET_LANES],
                    (const uint8_t *)lanes + o * OCTET_LANES * stride, stride / 4);
        return;
    }
    FOR_EACH_LANE(lane, access->site.lanes)
    memcpy(to + access->offsets[lane], (const uint8_t *)lanes + lane * stride, bytes);
}

static void write_element(uint8_t *to, const struct value *from, const struct access *access)
{
    switch (access->site.instruction->memory.element_bytes) {
    case 1:
        scatter(to, from, access, 1);
        break;
    case 2:
        scatter(to, from, access, 2);
        break;
    case 4:
        scatter(to, from, access, 4);
        break;
    default:
        scatter(to, from, access, 8);
    }
}

// These three return how many of the bytes were not defined before.
SPECIALISED unsigned define_bytes(uint8_t *defined, unsigned bytes)
{
    uint64_t missing = ~read_bytes(defined, bytes) & low_bits(8 * bytes);
    missing |= missing >> 4 & 0x0F0F0F0F0F0F0F0F;
    missing |= missing >> 2 & 0x0303030303030303;
    missing |= missing >> 1 & 0x0101010101010101;
    memset(defined, 0xFF, bytes);
    return (unsigned)__builtin_popcountll(missing & 0x0101010101010101);
}

SPECIALISED unsigned define_octet(uint8_t *defined)
{
    octet before = *(const octet *)defined;
    if (octet_is_zero(~before))
        return 0;
    if (!octet_is_zero(before))
        return define_bytes(defined, 8) + define_bytes(defined + 8, 8) +
               define_bytes(defined + 16, 8) + define_bytes(defined + 24, 8);
    *(octet *)defined = ~before;
    return sizeof before;
}

static unsigned define_stored(const struct access *access)
{
    const struct region *region = access->region;
    unsigned newly = 0;
    if (access->octets == OCTETS_CONTIGUOUS && access->bytes % 4 == 0) {
        for (uint32_t done = 0; done < access->bytes * OCTET_LANES; done += sizeof(octet)) {
            FOR_EACH_OCTET(o)
            newly += define_octet(region->defined + access->offsets[o * OCTET_LANES] + done);
        }
    } else if (access->octets == OCTETS_CONTIGUOUS) {
        for (uint32_t done = 0; done < access->bytes * OCTET_LANES; done += 8) {
            FOR_EACH_OCTET(o)
            newly += define_bytes(region->defined + access->offsets[o * OCTET_LANES] + done, 8);
        }
    } else {
        FOR_EACH_LANE(lane, access->site.lanes)
        {
            uint8_t *defined = region->defined + access->offsets[lane];
            for (uint32_t done = 0; done < access->bytes; done += access->bytes >= 4 ? 4 : 1)
                newly += access->bytes >= 4 ? define_bytes(defined + done, 4)
                                            : define_bytes(defined + done, 1);
        }
    }
    return newly;
}

void perform_store(struct warp *warp, const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    struct region *region = access->region;
    if (region != &warp->stack)
        warp->idle_turns = 0;
    unsigned newly = region->undefined_count ? define_stored(access) : 0;
    // What several cores share is counted when they have ended.
    if (!warp->machine->core || region->label->kind >= REGION_SHARED)
        region->undefined_count -= newly;
    for (uint32_t i = 0, skip = 0; i < memory->element_count; i++, skip += memory->element_bytes) {
        const struct value *value = access->stored[i];
        write_element(region->bytes + skip, value, access);
        struct origin told = {0};
        FOR_EACH_LANE(lane, value->undefined & access->site.lanes)
        {
            uint64_t bits = value->detail->bits[lane] & low_bits(8 * memory->element_bytes);
            struct origin origin = value_origin(value, lane, access->site.line);
            if (bits && (origin.label != told.label || origin.is_computed > told.is_computed))
                report_undefined_store(warp, access, lane, told = origin);
            region_undefine(region, access->offsets[lane] + skip, memory->element_bytes, bits,
                            origin);
        }
    }
}
