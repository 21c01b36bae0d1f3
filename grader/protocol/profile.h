// The bodies of RECORD_PROFILE, which says how often one line did one thing and at what cost, and
// of RECORD_OPERATION and RECORD_RUN. Times are estimates, in microseconds.
#pragma once

#include "grader/model/model.h"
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
    ACTIVITY_DOUBLES,
    ACTIVITY_LOCAL,      // accesses to a thread's own arrays
    ACTIVITY_SPILLS,     // which have no line
    ACTIVITY_ARITHMETIC, // and all other instructions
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
    uint64_t widest; // in bytes: of an access to shared memory, or of a global element
    uint64_t cycles, needed_cycles; // the same on a GPU, and for L1
    uint64_t divergent;             // times that a warp went both ways

    uint64_t blocks, warps, instructions; // of launches
    uint64_t flops, double_flops, tensor_multiply_adds, dram_bytes;
    uint64_t span;        // the accesses of the warp that made most, summed over the launches
    uint64_t shared_span; // the most passes through shared memory by one warp of one launch
};

// All but those that are counted once in a launch, and the stride.
void profile_counts_add(struct profile_counts *sum, const struct profile_counts *part);

// The costliest access that one warp made at a line.
struct warp_sample {
    uint64_t block;
    uint32_t warp;
    uint32_t lanes;       // a bit for each that took part; 0 if there is no sample
    uint32_t bytes;       // for each of them
    uint32_t skew;        // how far the buffer starts past a multiple of 128 bytes
    uint32_t cost;        // in sectors or passes
    uint32_t offsets[32]; // in the buffer
};

// All that the model needs to time a launch.
struct launch_model {
    struct demand demand;
    struct division division;
    uint32_t registers; // of a thread; 0 if ptxas has not been asked
    uint32_t shared_bytes, spilled_bytes;
};

// Sums over a kernel's launches, each from an emptied L2 unless it says otherwise.
struct kernel_estimate {
    struct launch_model model; // all but its demand is that of the longest launch
    double longest;            // that launch's time on the card
    double on_card;            // without the overhead of launching
    double alone;              // with it: as `bench` would time each
    double in_run;             // on the card, with what earlier work has left in L2
    double on_full_card;       // see model_on_full_card()
    double bounds[BOUND_COUNT];
    uint32_t doublings; // the most launches in a row in which an argument has doubled
};

struct profile_record {
    enum activity activity;
    uint32_t kernel; // numbered in the order of first launch; for the activities up to a launch
    char kernel_name[200];
    struct place place;
    struct profile_counts counts;
    struct demand demand;            // in a kernel
    struct warp_sample sample;       // of an access
    struct kernel_estimate estimate; // of ACTIVITY_LAUNCH
    double microseconds;             // of a copy, a memset or an allocation
};

// A launch, a copy or a memset on the card, or the host's wait to allocate and free a buffer.
struct operation_record {
    enum activity activity;
    uint32_t kernel;
    uint32_t device;
    uint64_t stream; // 0 for the default one
    uint64_t bytes;
    double start, end;
};

enum { MAX_OPERATIONS = 2000 }; // that are sent

struct run_record {
    double microseconds;                   // from the first call until the host has waited for all
    double kernels, copies_in, copies_out; // how long each kept its engine busy
    double hidden;                         // how much of those three ran beside another
    uint64_t operations;
};
