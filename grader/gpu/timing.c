// Times the first call of a case, whole, on buffers of its own and with every check switched off.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/gpu/gpu.h"
#include "grader/worker/adapter.h"

enum { MAX_RUNS = 1000, MIN_RUNS = 3 };

// A slow submission gets fewer runs, not a longer wait.
static const double patience_microseconds = 2e6;

struct timed_call {
    const struct job_call *call;
    union adapter_value values[MAX_ARGUMENTS];
    void *cache_filler; // larger than the L2 cache, so that writing it evicts the inputs
    size_t cache_filler_bytes;
};

cudaError_t fill_buffer(const struct job_argument *argument, void *buffer)
{
    const void *contents = worker_contents(argument);
    if (contents)
        return REAL(cudaMemcpy)(buffer, contents, argument->bytes, cudaMemcpyDefault);
    if (!argument->on_host)
        return REAL(cudaMemset)(buffer, POISON_BYTE, argument->bytes);
    memset(buffer, POISON_BYTE, argument->bytes);
    return cudaSuccess;
}

// The buffers last until the process ends.
static void *make_buffer(const struct job_argument *argument)
{
    size_t bytes = argument->misalignment + argument->bytes + 1;
    void *start = NULL;
    if (argument->is_pinned)
        require(REAL(cudaHostAlloc)(&start, bytes, cudaHostAllocDefault), "allocate a buffer");
    else if (argument->on_host)
        start = malloc(bytes);
    else
        require(REAL(cudaMalloc)(&start, bytes), "allocate a buffer");
    if (!start)
        stop_for_lack_of_memory();
    char *buffer = (char *)start + argument->misalignment;
    require(fill_buffer(argument, buffer), "fill a buffer");
    return buffer;
}

static void prepare(struct timed_call *timed)
{
    for (unsigned i = 0; i < timed->call->argument_count; i++) {
        const struct job_argument *argument = &timed->call->arguments[i];
        if (argument->role == ROLE_SCALAR)
            timed->values[i].scalar = argument->scalar;
        else
            timed->values[i].pointer = make_buffer(argument);
    }
    int cache_bytes = 0;
    require(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0), "describe itself");
    timed->cache_filler_bytes = 2 * (size_t)cache_bytes;
    require(REAL(cudaMalloc)(&timed->cache_filler, timed->cache_filler_bytes), "allocate a buffer");
}

static double time_one_run(const struct timed_call *timed)
{
    for (unsigned i = 0; i < timed->call->argument_count; i++) {
        const struct job_argument *argument = &timed->call->arguments[i];
        if (argument->role != ROLE_SCALAR && argument->role != ROLE_INPUT)
            require(fill_buffer(argument, timed->values[i].pointer), "fill a buffer");
    }
    require(REAL(cudaMemset)(timed->cache_filler, 0, timed->cache_filler_bytes), "fill a buffer");
    require(REAL(cudaDeviceSynchronize)(), "fill a buffer");

    double start = now_in_microseconds();
    worker_enter(timed->call, timed->values);
    require(REAL(cudaDeviceSynchronize)(), "finish its work");
    double elapsed = now_in_microseconds() - start;
    // A run in which a call failed did not do the whole job.
    require(cudaGetLastError(), "finish its work");
    return elapsed;
}

void time_first_call(const struct job *job)
{
    // What the submission prints has been seen once.
    if (!freopen("/dev/null", "w", stdout))
        return;
    cudaGetLastError();
    struct timed_call timed = {.call = &job->calls[0]};
    prepare(&timed);

    double start = now_in_microseconds();
    time_one_run(&timed); // to warm up
    double times[MAX_RUNS];
    size_t count = 0;
    while (count < job->timed_runs && count < MAX_RUNS &&
           (count < MIN_RUNS || now_in_microseconds() - start < patience_microseconds))
        times[count++] = time_one_run(&timed);

    struct timing_record timing = timing_summarise(times, count);
    channel_send(RECORD_TIMING, &timing, sizeof timing);
}
