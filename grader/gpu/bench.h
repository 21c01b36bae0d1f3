// What the parts of the GPU back end that run a benchmark share.
#pragma once

#include "grader/gpu/gpu.h"
#include "grader/protocol/bench.h"
#include "grader/worker/adapter.h"

// bench.c

void run_benchmark(const struct job *job);
// For our own calls: a failure ends the worker, and is put down to the machine.
void bench_require(cudaError_t error, const char *attempt);

// staging.c

// Several calls, with their data at hand.
struct stage {
    const struct job_call *calls;
    unsigned count;
    char *stored[MAX_BENCH_CALLS][MAX_ARGUMENTS]; // inputs before a call, and outputs after it
    char *working[MAX_ARGUMENTS];                 // what the entry point gets, in every call
};

void stage_open(struct stage *stage, const struct job_call *calls, unsigned count);
void stage_begin_call(const struct stage *stage, unsigned index, union adapter_value *values);
// Puts the outputs away at once, so that no later call can finish them.
void stage_end_call(const struct stage *stage, unsigned index);
// Hands the outputs to cs344, and frees the buffers.
void stage_close(struct stage *stage);

// probes.c

enum probe { PROBE_NOTHING, PROBE_READ, PROBE_COPY, PROBE_MULTIPLY, PROBE_TENSOR, PROBE_COUNT };

struct probes {
    void *driver; // libcuda
    void *kernels[PROBE_COUNT];
    void *filler; // several times the L2 cache
    size_t filler_bytes;
};

void probes_load(struct probes *probes, const void *cubin);
// Leaves the card idle, with nothing in its L2 cache that anyone will ask for.
void probes_empty_cache(const struct probes *probes);
struct card_speed probes_measure_card(const struct probes *probes);
