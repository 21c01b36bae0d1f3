// What cs344 and a worker exchange for a benchmark. Such a job has no calls of its own: it points
// to a longer list, in which the first call warms up and each of the others is timed once.
#pragma once

#include "grader/protocol/job.h"

enum { MAX_BENCH_CALLS = 256, MAX_LAPS = 4 };

// At job.bench_offset in JOB_FD.
struct bench_job {
    uint64_t probes_offset; // in JOB_FD: utils/bench_probes.cu, compiled for this card
    bool measure_card;
    uint32_t call_count;
    struct job_call calls[];
};

// What the plainest kernels achieve, timed as a submission is.
struct card_speed {
    double read_bytes_per_microsecond;
    double copy_bytes_per_microsecond; // counting those read and those written
    double empty_kernel_microseconds;
    double flops_per_microsecond;
    double tensor_flops_per_microsecond; // in bfloat16; 0 on a card that has none
    double to_device_bytes_per_microsecond, to_host_bytes_per_microsecond; // with pinned memory
};

// One call. An adapter that calls several entry points may have each timed as a lap of its own.
struct laps {
    double microseconds[MAX_LAPS];
};

// At the start of RESULTS_FD.
struct bench_results {
    uint32_t calls_begun, calls_returned;
    uint32_t calls_done; // their outputs are there
    char trouble[200];   // why this machine could not go on, if it could not
    struct card_speed card;
    struct laps laps[MAX_BENCH_CALLS];
};

static inline double laps_total(const struct laps *laps)
{
    double total = 0;
    for (int i = 0; i < MAX_LAPS; i++)
        total += laps->microseconds[i];
    return total;
}

// A slow submission gets fewer runs, not a longer wait.
static inline bool has_run_long_enough(const struct laps *runs, unsigned count)
{
    const unsigned fewest_runs = 3;
    const double patience_microseconds = 5e6;
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total += laps_total(&runs[i]);
    return count >= fewest_runs && total > patience_microseconds;
}
