// Asynchronous copies to shared memory, and the barriers and pipelines that wait for them.
#include "tests/simulator/scenario.h"

#include <new> // CUDA 12.0's <cuda/barrier> forgets it

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

namespace groups = cooperative_groups;
typedef cuda::barrier<cuda::thread_scope_block> Barrier;

enum { THREADS = 64, TILES = 5 };
enum Step { COMMIT = 1, BARRIER_BEFORE = 2, WAIT = 4, BARRIER_AFTER = 8, RELEASE = 16 };

// What thread 0 gets from the last element of each tile.
enum { TOTAL = TILES * (THREADS - 1) + THREADS * TILES * (TILES - 1) / 2 };

template <typename... Arguments>
static int *run(void (*kernel)(const int *, int *, Arguments...), Arguments... arguments)
{
    int *out = zeros(THREADS);
    kernel<<<1, THREADS>>>(counting(TILES * THREADS), out, arguments...);
    return out;
}

__global__ void copyOnce(const int *in, int *out, int steps, int flip)
{
    __shared__ int tile[THREADS];
    int t = threadIdx.x;
    __pipeline_memcpy_async(tile + t, in + blockIdx.x * THREADS + t, sizeof *in); // <- fault
    if (steps & COMMIT)
        __pipeline_commit();
    if (steps & BARRIER_BEFORE)
        __syncthreads();
    if (steps & WAIT)
        __pipeline_wait_prior(0);
    if (steps & BARRIER_AFTER)
        __syncthreads();
    if (out)
        out[blockIdx.x * THREADS + t] = tile[t ^ flip]; // <- fault
}

HARMLESS(wait_and_then_barrier)
{
    REQUIRE(fetch(run(copyOnce, COMMIT | WAIT | BARRIER_AFTER, 63)) == 63);
}

HARMLESS(own_copy_needs_no_barrier)
{
    REQUIRE(fetch(run(copyOnce, COMMIT | WAIT, 0)) == 0);
}

MISTAKE(own_copy_is_not_awaited, RACE, "does not wait for a copy")
{
    run(copyOnce, (int)COMMIT, 0);
}

MISTAKE(wait_with_no_commit, RACE, "does not wait for a copy")
{
    run(copyOnce, WAIT | BARRIER_AFTER, 63);
}

MISTAKE(barrier_before_the_wait, RACE, "__syncthreads() after the wait")
{
    run(copyOnce, COMMIT | BARRIER_BEFORE | WAIT, 63);
}

HARMLESS_PROGRAM(blocks_end_with_copies_in_flight)
{
    int *in = counting(40 * THREADS), *out = garbage(40 * THREADS);
    copyOnce<<<40, THREADS>>>(in, NULL, COMMIT, 0);
    copyOnce<<<40, THREADS>>>(in, out, COMMIT | WAIT | BARRIER_AFTER, 63);
    REQUIRE(fetch(out + 39 * THREADS) == 40 * THREADS - 1);
}

MISTAKEN_PROGRAM(many_blocks_do_not_wait, RACE, "does not wait for a copy")
{
    copyOnce<<<40, THREADS>>>(counting(40 * THREADS), garbage(40 * THREADS), BARRIER_AFTER, 63);
}

__global__ void twoStages(const int *in, int *out, int steps)
{
    __shared__ int tiles[2][THREADS];
    int t = threadIdx.x, sum = 0;
    for (int next = 0; next <= TILES; next++) {
        if (next < TILES)
            __pipeline_memcpy_async(&tiles[next % 2][t], in + next * THREADS + t, 4); // <- fault
        if (next < TILES || steps & COMMIT)
            __pipeline_commit();
        if (next == 0)
            continue;
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += tiles[(next - 1) % 2][THREADS - 1 - t]; // <- fault
        if (steps & RELEASE)
            __syncthreads();
    }
    out[t] = sum;
}

HARMLESS(next_tile_arrives_meanwhile)
{
    REQUIRE(fetch(run(twoStages, COMMIT | RELEASE)) == TOTAL);
}

MISTAKE(last_group_is_left_in_flight, RACE, "latest N groups")
{
    run(twoStages, (int)RELEASE);
}

MISTAKE(stage_is_refilled_while_it_is_read, RACE, "race on shared")
{
    run(twoStages, (int)COMMIT);
}

__global__ void copyToTheEdge(const char *in, int *out, int bytes, bool fillsWithZeros)
{
    __shared__ int4 cells[32];
    int t = threadIdx.x, left = fillsWithZeros ? min(max(bytes - 16 * t, 0), 16) : 16;
    unsigned to = __cvta_generic_to_shared(cells + t);
#define COPY "cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;"
    asm volatile(COPY ::"r"(to), "l"(in + 16 * t), "r"(left) : "memory"); // <- fault
    if (cells[t].x || cells[t].w)
        atomicAdd(out, 1);
}

HARMLESS(rest_is_filled_with_zeros)
{
    int *filled = zeros(1);
    copyToTheEdge<<<1, 32>>>(counting<char>(70), filled, 70, true);
    REQUIRE(fetch(filled) == 5);
}

MISTAKE(copy_past_the_edge, OUT_OF_BOUNDS, "fills the rest with zeros")
{
    copyToTheEdge<<<1, 32>>>(counting<char>(70), zeros(1), 70, false);
}

MISTAKE(copy_from_an_odd_row, MISALIGNED, "both addresses")
{
    copyToTheEdge<<<1, 32>>>(zeros<char>(600) + 4, zeros(1), 512, true);
}

MISTAKE(copy_of_garbage, UNINITIALIZED_READ, "decides a branch")
{
    copyToTheEdge<<<1, 32>>>(garbage<char>(512), zeros(1), 512, true);
}

__global__ void allCopyOneWord(const int *in, int *out)
{
    __shared__ int word;
    __pipeline_memcpy_async(&word, in + 7, sizeof word);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[threadIdx.x] = word;
}

HARMLESS(threads_copy_the_same_value)
{
    REQUIRE(fetch(run(allCopyOneWord)) == 7);
}

__global__ void copyAsGroup(const int *in, int *out, bool waits)
{
    __shared__ int tile[THREADS];
    auto block = groups::this_thread_block();
    groups::memcpy_async(block, tile, in, sizeof tile); // <- fault
    if (waits)
        groups::wait(block);
    block.sync();
    out[threadIdx.x] = tile[THREADS - 1 - threadIdx.x]; // <- fault
}

HARMLESS(group_waits)
{
    REQUIRE(fetch(run(copyAsGroup, true)) == 63);
}

MISTAKE(group_only_meets, RACE, "does not wait for a copy")
{
    run(copyAsGroup, false);
}

__global__ void copyWithBarrier(const int *in, int *out, int steps, int count)
{
    __shared__ int tile[THREADS];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0)
        init(&barrier, count);
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < TILES; i++, in += THREADS) {
        cuda::memcpy_async(tile + threadIdx.x, in + threadIdx.x, sizeof *in, barrier); // <- fault
        if (steps & WAIT)
            barrier.arrive_and_wait(); // <- fault
        else
            __syncthreads();
        sum += tile[THREADS - 1 - threadIdx.x]; // <- fault
        if (steps & RELEASE)
            barrier.arrive_and_wait(); // <- fault
    }
    out[threadIdx.x] = sum;
}

HARMLESS(barrier_waits_for_its_copies)
{
    REQUIRE(fetch(run(copyWithBarrier, WAIT | RELEASE, (int)THREADS)) == TOTAL);
}

MISTAKE(other_barrier_does_not, RACE, "does not wait for a copy")
{
    run(copyWithBarrier, (int)RELEASE, (int)THREADS);
}

MISTAKE(next_copy_starts_too_soon, RACE, "race on shared")
{
    run(copyWithBarrier, (int)WAIT, (int)THREADS);
}

MISTAKE(barrier_expects_too_many, BARRIER_DIVERGENCE, "lacks 1 of its 65 arrivals")
{
    run(copyWithBarrier, WAIT | RELEASE, THREADS + 1);
}

__global__ void arriveAtBarrier(int count)
{
    __shared__ Barrier barrier;
    if (count)
        init(&barrier, count);
    (void)barrier.arrive(); // <- fault
}

MISTAKE(barrier_is_never_initialised, UNINITIALIZED_READ, "serves as a barrier")
{
    arriveAtBarrier<<<1, 1>>>(0);
}

// The first warp fills a tile, and the second uses it.
__global__ void handOver(const int *in, int *out, bool writesLate)
{
    __shared__ int tile[32];
    __shared__ Barrier full, empty;
    if (threadIdx.x == 0) {
        init(&full, THREADS);
        init(&empty, THREADS);
    }
    __syncthreads();
    int lane = threadIdx.x % 32, sum = 0;
    for (int i = 0; i < TILES; i++) {
        if (threadIdx.x >= 32) {
            (void)empty.arrive();
            full.arrive_and_wait();
            sum += tile[31 - lane]; // <- fault
            continue;
        }
        empty.arrive_and_wait();
        tile[lane] = in[i * THREADS + 32 + lane];
        (void)full.arrive();
        if (writesLate)
            tile[lane] = -1; // <- fault
    }
    if (threadIdx.x >= 32)
        out[lane] = sum;
}

HARMLESS(producer_and_consumer)
{
    REQUIRE(fetch(run(handOver, false)) == TOTAL);
}

MISTAKE(producer_writes_after_arriving, RACE, "before it arrived")
{
    run(handOver, true);
}

template <typename Pipeline>
static __device__ __forceinline__ int sumThrough(Pipeline &pipeline, const int *in, int steps,
                                                 int flip)
{
    __shared__ int tiles[2][THREADS];
    int t = threadIdx.x, sum = 0;
    for (int used = 0, next = 0; used < TILES; used++) {
        for (; next < TILES && next < used + 2; next++) {
            pipeline.producer_acquire(); // <- fault
            cuda::memcpy_async(&tiles[next % 2][t], in + next * THREADS + t, 4, pipeline); // <- fault
            pipeline.producer_commit();
        }
        if (steps & WAIT)
            pipeline.consumer_wait();
        sum += tiles[used % 2][t ^ flip]; // <- fault
        if (steps & RELEASE)
            pipeline.consumer_release();
    }
    return sum;
}

__global__ void pipelineOfBlock(const int *in, int *out, int steps)
{
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto pipeline = cuda::make_pipeline(groups::this_thread_block(), &state);
    out[threadIdx.x] = sumThrough(pipeline, in, steps, THREADS - 1);
}

HARMLESS(block_shares_a_pipeline)
{
    REQUIRE(fetch(run(pipelineOfBlock, WAIT | RELEASE)) == TOTAL);
}

MISTAKE(stage_is_used_with_no_wait, RACE, "race on shared")
{
    run(pipelineOfBlock, (int)RELEASE);
}

MISTAKE(stage_is_never_released, BARRIER_DIVERGENCE, "lacks 64 of its 64 arrivals")
{
    run(pipelineOfBlock, (int)WAIT);
}

__global__ void pipelineOfThread(const int *in, int *out, int flip)
{
    auto pipeline = cuda::make_pipeline();
    out[threadIdx.x] = sumThrough(pipeline, in, WAIT | RELEASE, flip);
}

HARMLESS(thread_has_its_own_pipeline)
{
    REQUIRE(fetch(run(pipelineOfThread, 0)) == TOTAL - TILES * (THREADS - 1));
}

MISTAKE(thread_uses_what_another_copied, RACE, "race on shared")
{
    run(pipelineOfThread, THREADS - 1);
}

__global__ void copyInBulk(const int *in, int *out)
{
#define BULK "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [0], [%0], 16, [16];"
    asm volatile(BULK ::"l"(in)); // <- fault
}

MISTAKE(bulk_copy_is_refused_by_name, UNSUPPORTED, "(TMA)")
{
    run(copyInBulk);
}
