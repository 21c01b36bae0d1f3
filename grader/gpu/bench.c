// Runs the calls of a benchmark. Each has an input of its own and hands its outputs to cs344, so an
// answer that is remembered, or right only the first time, does not pass.
//
// As many calls as fit on the card are brought there first and then timed in a row. A large copy
// from the host between two of them would push the driver out of the processor's caches, and slow
// every launch.
#include "grader/gpu/bench.h"

// The rest of the card's memory is the submission's.
enum { SHARES_OF_MEMORY = 4 };

struct stopwatch {
    struct probes probes;
    struct laps *laps; // of the call under way, or NULL
    unsigned lap;
    double lap_start;
};

// The adapter passes nothing when it ends a lap.
static struct stopwatch stopwatch;

static struct bench_results *results(void)
{
    return worker_results();
}

void bench_require(cudaError_t error, const char *attempt)
{
    if (error == cudaSuccess)
        return;
    SET_TEXT(results()->trouble, "the GPU could not %s: %s", attempt, cudaGetErrorString(error));
    worker_stop();
}

static void start_lap(struct stopwatch *watch)
{
    probes_empty_cache(&watch->probes);
    watch->lap_start = now_in_microseconds();
}

// The clock stops when the whole card is idle, so work on a stream of its own is counted too.
static void end_lap(struct stopwatch *watch)
{
    cudaError_t error = REAL(cudaDeviceSynchronize)();
    watch->laps->microseconds[watch->lap] += now_in_microseconds() - watch->lap_start;
    // A run in which a call failed did not do the whole job.
    if (error != cudaSuccess || cudaGetLastError() != cudaSuccess)
        worker_stop();
}

void backend_next_lap(void)
{
    if (!stopwatch.laps || stopwatch.lap + 1 == MAX_LAPS)
        return;
    end_lap(&stopwatch);
    stopwatch.lap++;
    start_lap(&stopwatch);
}

static void time_call(const struct stage *stage, unsigned index)
{
    union adapter_value values[MAX_ARGUMENTS];
    stage_begin_call(stage, index, values);
    stopwatch.laps = &results()->laps[results()->calls_begun++];
    stopwatch.lap = 0;
    start_lap(&stopwatch);
    worker_enter(&stage->calls[index], values);
    end_lap(&stopwatch);
    stopwatch.laps = NULL;
    stage_end_call(stage, index);
    results()->calls_returned++;
}

static bool is_finished(const struct bench_job *bench)
{
    unsigned returned = results()->calls_returned;
    return returned == bench->call_count ||
           (returned > 0 && has_run_long_enough(results()->laps + 1, returned - 1));
}

static unsigned count_calls_that_fit(const struct job_call *call)
{
    size_t free_bytes = 0, all_bytes = 0, bytes = 1;
    bench_require(REAL(cudaMemGetInfo)(&free_bytes, &all_bytes), "describe itself");
    for (unsigned i = 0; i < call->argument_count; i++)
        bytes += call->arguments[i].bytes;
    size_t count = free_bytes / SHARES_OF_MEMORY / bytes;
    return count < 1 ? 1 : count > MAX_BENCH_CALLS ? MAX_BENCH_CALLS : (unsigned)count;
}

void run_benchmark(const struct job *job)
{
    const struct bench_job *bench = (const void *)((const char *)job + job->bench_offset);
    probes_load(&stopwatch.probes, (const char *)job + bench->probes_offset);
    if (bench->measure_card)
        results()->card = probes_measure_card(&stopwatch.probes);

    unsigned fitting = count_calls_that_fit(&bench->calls[0]);
    while (!is_finished(bench)) {
        struct stage stage;
        unsigned first = results()->calls_returned, left = bench->call_count - first;
        unsigned count = left < fitting ? left : fitting;
        stage_open(&stage, &bench->calls[first], count);
        for (unsigned i = 0; i < count && !is_finished(bench); i++)
            time_call(&stage, i);
        stage_close(&stage);
        results()->calls_done = results()->calls_returned;
    }
}
