// What the checks of kernels and of copies share: a check under way, and the cells of a shadow.
#pragma once

#include <string.h>

#include "simulator/checkers/race/race.h"

// The order that shows in an epoch itself. It may miss some, which happens_before() then finds.
struct plain_order {
    epoch floor;                   // all below
    epoch block_from, block_until; // this block, before its last barrier
    epoch warp_from, warp_until;   // this warp, before its last sync; after that, the same lane
};

SPECIALISED int32_t is_plainly_ordered(const struct plain_order *order, epoch old, int32_t lane)
{
    return (old < order->floor) | ((old >= order->block_from) & (old < order->block_until)) |
           ((old >= order->warp_from) & ((old < order->warp_until) | ((old & LANE_MASK) == lane)));
}

struct check {
    struct race_checker *checker;
    const struct access *access; // NULL for a copy
    const struct region *region;
    struct shadow *shadow;
    struct plain_order order;
    epoch own, repeat;
    bool copies_same_bytes; // as the destination holds
};

struct logged_read {
    struct access access;
    struct plain_order order;
    epoch own;
};

enum { MAX_LOGGED_READS = 2048 };

// The rows at one place. Those for atomics may be missing.
struct cells {
    epoch *restrict write, *restrict read, *restrict older_read, *restrict atomic,
                                                                     *restrict older_atomic;
};

SPECIALISED struct cells cells_at(const struct shadow *shadow, size_t cell, bool has_atomics)
{
    epoch *const *rows = shadow->rows;
    return (struct cells){rows[ROW_WRITE] + cell, rows[ROW_READ] + cell,
                          rows[ROW_OLDER_READ] + cell, has_atomics ? rows[ROW_ATOMIC] + cell : NULL,
                          has_atomics ? rows[ROW_OLDER_ATOMIC] + cell : NULL};
}

enum check_kind { CHECK_READ, CHECK_WRITE, CHECK_ATOMIC_WRITE };

// Most cells were last touched before the barrier or the launch, which this and one comparison
// show.
SPECIALISED epoch latest_epoch(struct cells cells, size_t i, bool has_atomics)
{
    epoch latest = cells.write[i] > cells.read[i] ? cells.write[i] : cells.read[i];
    return has_atomics && cells.atomic[i] > latest ? cells.atomic[i] : latest;
}

SPECIALISED epoch *latest_row(struct cells cells, enum check_kind kind)
{
    if (kind == CHECK_READ)
        return cells.read;
    return kind == CHECK_WRITE ? cells.write : cells.atomic;
}

// Only its low bytes count, if the element is narrower than a register.
SPECIALISED uint64_t stored_element(const struct access *access, size_t element, unsigned lane)
{
    bool is_wide = access->site.instruction->memory.element_bytes == 8;
    return value_lane(access->stored[element], is_wide ? WIDTH_64 : WIDTH_32, lane);
}

// The same, and what memory holds, in the bytes of one element.
static inline uint64_t operand_of(const struct access *access, size_t element, unsigned lane)
{
    unsigned spare_bits = 64 - 8 * access->site.instruction->memory.element_bytes;
    return stored_element(access, element, lane) << spare_bits >> spare_bits;
}

static inline uint64_t value_in_memory(const struct access *access, unsigned lane)
{
    uint64_t value = 0;
    memcpy(&value, access->region->bytes + access->offsets[lane],
           smaller(access->site.instruction->memory.element_bytes, sizeof value));
    return value;
}

// Where all lanes use one place, the first stands for the rest.
static inline uint32_t distinct_lanes(const struct access *access, uint32_t lanes)
{
    return access->pattern == PATTERN_UNIFORM ? lanes & (0 - lanes) : lanes;
}

// check.c
void check_access(struct check *check, bool writes, bool is_atomic);
void check_cell_fully(struct check *check, size_t cell, unsigned lane);

// transfers.c
void check_transfer(void *state, const void *event);
