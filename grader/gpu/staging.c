// Brings the buffers of a benchmark's calls to the card and back. That is tens of gigabytes, and
// mapping the pages takes longer than the copy, so several threads share the work.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "grader/gpu/bench.h"

DECLARE_REAL(cudaMemcpyAsync);
DECLARE_REAL(cudaStreamSynchronize);

enum { HELPERS = 7 };
enum direction { TO_STAGE, TO_RESULTS };

struct transfer {
    enum direction direction;
    const struct stage *stage;
    atomic_uint next;
    _Atomic cudaError_t error;
};

// `shared` is the one of `to` and `from` that lies in a file of cs344's.
static cudaError_t copy(void *to, const void *from, const void *shared,
                        const struct job_argument *argument)
{
#ifdef MADV_POPULATE_READ
    madvise((void *)shared, argument->bytes,
            shared == to ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
#endif
    cudaError_t error = cudaSuccess;
    if (argument->on_host)
        memcpy(to, from, argument->bytes);
    else
        error = REAL(cudaMemcpyAsync)(to, from, argument->bytes, cudaMemcpyDefault,
                                      cudaStreamPerThread);
    if (error == cudaSuccess)
        error = REAL(cudaStreamSynchronize)(cudaStreamPerThread);
    madvise((void *)shared, argument->bytes, MADV_DONTNEED); // the file keeps the contents
    return error;
}

static cudaError_t move(enum direction direction, const struct job_argument *argument, char *stored)
{
    const void *contents = worker_contents(argument);
    void *result = worker_result(argument);
    if (direction == TO_RESULTS)
        return result ? copy(result, stored, result, argument) : cudaSuccess;
    return contents ? copy(stored, contents, contents, argument) : cudaSuccess;
}

static void *move_calls(void *data)
{
    struct transfer *transfer = data;
    const struct stage *stage = transfer->stage;
    for (unsigned c = transfer->next++; c < stage->count; c = transfer->next++) {
        for (unsigned i = 0; i < stage->calls[c].argument_count; i++) {
            cudaError_t error =
                move(transfer->direction, &stage->calls[c].arguments[i], stage->stored[c][i]);
            if (error != cudaSuccess)
                transfer->error = error;
        }
    }
    return NULL;
}

static void move_all(enum direction direction, const struct stage *stage)
{
    struct transfer transfer = {direction, stage, 0, cudaSuccess};
    pthread_t helpers[HELPERS];
    int started = 0;
    while (started < HELPERS && pthread_create(&helpers[started], NULL, move_calls, &transfer) == 0)
        started++;
    move_calls(&transfer);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    bench_require(transfer.error, "copy a buffer");
    bench_require(REAL(cudaDeviceSynchronize)(), "copy a buffer");
}

static char *allocate(size_t bytes, bool on_host, bool is_pinned)
{
    void *start = NULL;
    if (is_pinned)
        REAL(cudaHostAlloc)(&start, bytes + 1, cudaHostAllocDefault);
    else if (on_host)
        start = malloc(bytes + 1);
    else
        REAL(cudaMalloc)(&start, bytes + 1);
    bench_require(start ? cudaSuccess : cudaErrorMemoryAllocation, "hold the case");
    return start;
}

static void release(char *start, bool on_host, bool is_pinned)
{
    if (is_pinned)
        REAL(cudaFreeHost)(start);
    else if (on_host)
        free(start);
    else
        REAL(cudaFree)(start);
}

// An input on the host is used where it is stored: copying it would sweep the processor's caches.
// Only a working buffer is pinned, since pinning is slow.
static bool needs_working_buffer(const struct job_argument *argument)
{
    return argument->role != ROLE_SCALAR &&
           !(argument->on_host && !argument->is_pinned && worker_contents(argument) &&
             !worker_result(argument));
}

void stage_open(struct stage *stage, const struct job_call *calls, unsigned count)
{
    *stage = (struct stage){.calls = calls, .count = count};
    for (unsigned i = 0; i < calls[0].argument_count; i++) {
        size_t largest = 0;
        for (unsigned c = 0; c < count; c++) {
            const struct job_argument *argument = &calls[c].arguments[i];
            if (worker_contents(argument) || worker_result(argument))
                stage->stored[c][i] = allocate(argument->bytes, argument->on_host, false);
            if (argument->misalignment + argument->bytes > largest)
                largest = argument->misalignment + argument->bytes;
        }
        if (needs_working_buffer(&calls[0].arguments[i]))
            stage->working[i] =
                allocate(largest, calls[0].arguments[i].on_host, calls[0].arguments[i].is_pinned);
    }
    move_all(TO_STAGE, stage);
}

void stage_begin_call(const struct stage *stage, unsigned index, union adapter_value *values)
{
    for (unsigned i = 0; i < stage->calls[index].argument_count; i++) {
        const struct job_argument *argument = &stage->calls[index].arguments[i];
        char *stored = stage->stored[index][i];
        if (argument->role == ROLE_SCALAR) {
            values[i].scalar = argument->scalar;
        } else if (!stage->working[i]) {
            values[i].pointer = stored;
        } else {
            void *buffer = values[i].pointer = stage->working[i] + argument->misalignment;
            bench_require(worker_contents(argument)
                              ? REAL(cudaMemcpy)(buffer, stored, argument->bytes, cudaMemcpyDefault)
                              : fill_buffer(argument, buffer),
                          "copy a buffer");
        }
    }
}

void stage_end_call(const struct stage *stage, unsigned index)
{
    for (unsigned i = 0; i < stage->calls[index].argument_count; i++) {
        const struct job_argument *argument = &stage->calls[index].arguments[i];
        if (worker_result(argument))
            bench_require(REAL(cudaMemcpy)(stage->stored[index][i],
                                           stage->working[i] + argument->misalignment,
                                           argument->bytes, cudaMemcpyDefault),
                          "copy a buffer");
    }
}

void stage_close(struct stage *stage)
{
    move_all(TO_RESULTS, stage);
    for (unsigned i = 0; i < stage->calls[0].argument_count; i++) {
        bool on_host = stage->calls[0].arguments[i].on_host;
        release(stage->working[i], on_host, stage->calls[0].arguments[i].is_pinned);
        for (unsigned c = 0; c < stage->count; c++)
            release(stage->stored[c][i], on_host, false);
    }
}
