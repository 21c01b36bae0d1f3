// The body of RECORD_PROFILE: how often one line did one thing, and at what cost.
#pragma once

#include "grader/protocol/record.h"

enum activity {
    // In a kernel. Each space has its three in the order of the simulator's kinds of access.
    ACTIVITY_GLOBAL_LOAD,
    ACTIVITY_GLOBAL_STORE,
    ACTIVITY_GLOBAL_ATOMIC,
    ACTIVITY_SHARED_LOAD,
    ACTIVITY_SHARED_STORE,
    ACTIVITY_SHARED_ATOMIC,
    ACTIVITY_BRANCH,
    // On the host.
    ACTIVITY_LAUNCH, // one record for each kernel, placed at its first launch
    ACTIVITY_COPY_TO_DEVICE,
    ACTIVITY_COPY_TO_HOST,
    ACTIVITY_COPY_ON_DEVICE,
    ACTIVITY_MEMSET,
    ACTIVITY_ALLOCATION,
    ACTIVITY_COUNT,
};

enum { SECTOR_BYTES = 32 }; // global memory moves in aligned pieces of this size

// Totals over a case. Those that do not apply to an activity are 0.
struct profile_counts {
    uint64_t times;         // that a warp did it, or that the host called
    uint64_t threads;       // that took part
    uint64_t bytes;         // asked for; what several threads of a warp ask for at once counts once
    uint64_t thread_bytes;  // the same, counted for every thread
    uint64_t scratch_bytes; // the size of the largest buffer concerned that is no argument
    uint64_t overlapped_bytes; // of copies: see simulator/checkers/overlap.h

    uint64_t sectors, needed_sectors; // moved, and the fewest that could hold `bytes`
    uint64_t aligned_sectors;         // moved if every run of neighbouring bytes started a sector
    uint64_t buffer_bytes;            // the sizes of the buffers concerned, once for each launch
    uint64_t stride;                  // the usual distance in bytes between neighbouring threads
    uint64_t busiest_word;            // the most atomics that one word took, in each launch

    uint64_t passes, needed_passes; // through shared memory's banks, and as many without conflicts
    uint64_t widest;                // in bytes, of what one thread takes from shared memory at once
    uint64_t divergent;             // times that a warp went both ways

    uint64_t blocks, warps, instructions; // of launches
    uint64_t tensor_multiply_adds;
    uint64_t span;        // the accesses of the warp that made most, summed over the launches
    uint64_t shared_span; // the most passes through shared memory by one warp of one launch
};

struct profile_record {
    enum activity activity;
    uint32_t kernel; // numbered in the order of first launch; for the activities up to a launch
    char kernel_name[200];
    struct place place;
    struct profile_counts counts;
};
