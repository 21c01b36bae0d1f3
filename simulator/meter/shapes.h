// What one warp's access touches. Most instructions keep the same distances between their lanes
// each time, so what follows from those is worked out once.
#pragma once

#include "grader/protocol/profile.h"
#include "simulator/events.h"

enum { LINE_BYTES = 128, SECTORS_PER_LINE = LINE_BYTES / SECTOR_BYTES };

struct shape {
    alignas(32) uint32_t distances[WARP_SIZE]; // from the first lane that takes part
    uint32_t lanes, phase, phase_mask;         // the phase: the low bits of the first one's address

    uint32_t lane_bytes, bytes, aligned_sectors, stride;
    bool has_stride;
    bool runs_are_apart;            // no two share a line
    uint32_t passes, needed_passes; // through the banks
    // The same as a GPU has them, where ptxas has changed the instruction.
    uint32_t cycles, needed_cycles;
    uint32_t place_count, run_count;
    struct {
        int32_t distance;
        uint32_t bytes;
    } runs[WARP_SIZE]; // of neighbouring places
    struct {
        int32_t distance;
        uint32_t lanes;  // how many
    } places[WARP_SIZE]; // ascending
};

struct step;

void shape_take(struct shape *shape, const struct access *access, const struct step *step);

static inline bool shape_fits(const struct shape *shape, const struct access *access)
{
    uint32_t lanes = access->site.lanes, first = access->offsets[first_lane(lanes)];
    octet changes = {0};
    FOR_EACH_OCTET(o)
    changes |= (((const octet *)access->offsets)[o] - first) ^ ((const octet *)shape->distances)[o];
    return octet_is_zero(changes) && lanes == shape->lanes && access->bytes == shape->lane_bytes &&
           ((first + (uint32_t)access->region->address) & shape->phase_mask) == shape->phase;
}

struct line_use {
    uint64_t line;   // the address, in lines
    uint8_t sectors; // a bit for each
    uint8_t bytes;
};

enum { MAX_LINE_USES = 4 * WARP_SIZE };

// `address` is the first lane's. Each returns how many lines there are.
unsigned shape_lines(const struct shape *shape, uint64_t address, struct line_use *uses);
// In local memory, a line holds one word of each lane. `stack` is the warp's first line.
unsigned local_lines(const struct access *access, uint64_t stack, struct line_use *uses);
