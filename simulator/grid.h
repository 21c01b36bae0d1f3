// Who does something: a launch, its children, and its blocks, warps and lanes.
#pragma once

#include <stdio.h>

#include "grader/protocol/record.h"
#include "simulator/card.h"
#include "simulator/decode/program.h"

#define ALL_LANES UINT32_MAX

struct launch {
    struct function *kernel;
    const char *name;
    const struct place *place;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    uint64_t workspace; // of a cooperative launch, for its grid-wide barrier; otherwise 0
    bool is_child;      // a kernel launched it

    // Filled in by the interpreter.
    uint64_t serial;
    uint64_t blocks_ended;
    uint64_t instructions; // at its end
    bool may_write_anywhere;
    ARRAY(const struct region *) written; // otherwise, the global memory that it may write
};

// The children in one of a grid's streams that are numbered below `before`, and more such.
struct awaited_children {
    uint64_t stream;
    uint32_t before;
    const struct awaited_children *next;
};

// A launch, a copy or a memset that a kernel has put into a stream.
struct child {
    const char *name;
    const struct place *place;
    uint32_t depth;                         // 1 below a launch from the host
    uint32_t number;                        // among its parent's, in the order of the calls
    uint64_t stream;                        // 0 if it has no other children before or after it
    const struct awaited_children *awaited; // through events; valid until it has ended
    bool is_tail;
    bool replaces_parent; // as its last tail launch: from here on it has the parent's depth
};

static inline bool children_are_awaited(const struct awaited_children *awaited, uint64_t stream,
                                        uint32_t number)
{
    while (awaited && (awaited->stream != stream || number >= awaited->before))
        awaited = awaited->next;
    return awaited;
}

struct block_id {
    const struct launch *launch;
    uint64_t index; // x varies fastest
    uint32_t slot;  // among the resident blocks
};

struct warp_id {
    const struct block_id *block;
    uint32_t index;
    uint32_t live; // the lanes that exist and have not exited
};

// Some lanes of a warp, at a line.
struct site {
    const struct warp_id *warp;
    uint32_t lanes;
    source_line line;
    const struct instruction *instruction;
};

// These are the interpreter's, and speak of the site's first lane.

// For a site whose lanes are running.
const struct function *site_function(const struct site *site);
// The student's lines among the calls that it is in, innermost first. Returns how many.
unsigned site_lines(const struct site *site, source_line *lines, unsigned capacity);
// The memory and the frames of a snapshot: see grader/protocol/snapshot.h.
void site_print_frames(const struct site *site, FILE *out,
                       unsigned (*number_module)(void *context, const struct module *module),
                       void *context);

static inline unsigned first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned lane_count(uint32_t lanes)
{
    return (unsigned)__builtin_popcount(lanes);
}

static inline struct thread_id site_thread_id(const struct site *site)
{
    const struct block_id *block = site->warp->block;
    return (struct thread_id){block->launch->serial, block->index,
                              site->warp->index * WARP_SIZE + first_lane(site->lanes)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is declared here
#define FOR_EACH_LANE(lane, lanes)                 \
    for (uint32_t lane##_rest = (lanes), lane = 0; \
         lane##_rest && (lane = first_lane(lane##_rest), true); lane##_rest &= lane##_rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint32_t launch_block_threads(const struct launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static inline uint64_t launch_block_count(const struct launch *launch)
{
    return (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

// One coordinate of the thread or block with a linear index.
static inline uint32_t coordinate(uint64_t index, const uint32_t size[3], unsigned axis)
{
    for (unsigned lower = 0; lower < axis; lower++)
        index /= size[lower];
    return (uint32_t)(index % size[axis]);
}

static inline bool launch_may_write(const struct launch *launch, const struct region *region)
{
    for (uint32_t i = 0; i < launch->written.count; i++)
        if (launch->written.items[i] == region)
            return true;
    return launch->may_write_anywhere || region_is_shared(region);
}
