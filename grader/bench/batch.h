// The inputs of many timed runs, with what each should give. Every file that is timed gets the same
// batch, so the slow work on the CPU is done once, and on all cores.
#pragma once

#include "grader/protocol/bench.h"
#include "grader/runner/process.h"
#include "grader/sets/set.h"

struct batch_request {
    const struct problem_set *set;
    const struct test_case *test_case;
    uint64_t seed;         // of the first call; the others count up from it
    unsigned runs;         // wanted in all, or 0 to go by the size of the case
    unsigned runs_so_far;  // in earlier batches
    uint64_t memory_bytes; // the batch holds fewer runs rather than need more than this
    struct job job;        // its settings
    GBytes *probes;
    bool measure_card;
    const struct supervision *supervision; // for the set's own C
};

struct batch {
    const struct problem_set *set;
    const struct supervision *supervision;
    unsigned runs_wanted; // in all batches together
    unsigned call_count;  // the first one warms up; 0 if not even two fit in memory
    struct call calls[MAX_BENCH_CALLS];
    double reference_microseconds[MAX_BENCH_CALLS];
    uint64_t bytes_read, bytes_written;      // what one call must move on the device
    uint64_t bytes_to_device, bytes_to_host; // and to and from pinned arguments
    size_t row_step;                         // the largest of the outputs'

    struct bench_job *layout;
    int files[2]; // what become JOB_FD and RESULTS_FD
    uint64_t file_bytes[2];
    char *mappings[2];
};

struct batch *batch_make(const struct batch_request *request, GError **error);
void batch_free(struct batch *batch);

// Runs a worker on the batch. `results` is the worker's own account, made safe to use.
bool batch_run(struct batch *batch, const struct supervision *supervision, const char *program,
               const char *folder, struct bench_results *results, enum broken_limit *broken_limit,
               GError **error);

// Finds the first of the first `count` calls whose outputs are wrong, or `count`.
bool batch_first_wrong(const struct batch *batch, unsigned count, unsigned *first, GError **error);
