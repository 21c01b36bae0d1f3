// Order that threads make with fences and atomics, and the waits that go with it.
#include <cooperative_groups.h>

#include "tests/simulator/scenario.h"

#include <cuda_awbarrier_primitives.h>

enum Fence { NO_FENCE, BLOCK_FENCE, DEVICE_FENCE };

__device__ void fence(Fence kind)
{
    if (kind == DEVICE_FENCE)
        __threadfence();
    else if (kind == BLOCK_FENCE)
        __threadfence_block();
}

__global__ void lastBlockSums(int *partial, unsigned *done, int *total, Fence kind,
                              Fence second)
{
    __shared__ bool isLast;
    if (threadIdx.x == 5)
        partial[blockIdx.x] = blockIdx.x + 1; // <- fault
    fence(kind);
    __syncthreads();
    if (threadIdx.x == 0)
        isLast = atomicAdd(done, 1) == gridDim.x - 1;
    __syncthreads();
    fence(second);
    for (int i = threadIdx.x; isLast && i < gridDim.x; i += blockDim.x)
        atomicAdd(total, partial[i]); // <- fault
}

static int sumInLastBlock(int blocks, Fence kind, Fence second = DEVICE_FENCE)
{
    int *total = zeros(1);
    lastBlockSums<<<blocks, 64>>>(zeros(blocks), zeros<unsigned>(1), total, kind, second);
    return fetch(total);
}

HARMLESS(last_block_with_fence)
{
    REQUIRE(sumInLastBlock(20000, DEVICE_FENCE) == 200010000);
}

EXPECT(last_block_without_its_own_fence, FINDING_RACE, SEVERITY_WARNING, "works on today's GPUs")
{
    REQUIRE(sumInLastBlock(2000, DEVICE_FENCE, NO_FENCE) == 2001000);
}

MISTAKE(last_block_without_fence, RACE, "the signal can arrive before the data")
{
    sumInLastBlock(10, NO_FENCE);
}

MISTAKE(last_block_with_a_block_fence, RACE, "orders nothing between blocks")
{
    sumInLastBlock(10, BLOCK_FENCE);
}

__global__ void resetCounter(unsigned *done, bool waitsForAll)
{
    __threadfence();
    unsigned ticket = atomicInc(done, gridDim.x); // <- fault
    if (ticket == gridDim.x - (waitsForAll ? 1 : 2))
        *done = 0; // <- fault
}

HARMLESS(last_block_resets_the_counter)
{
    unsigned *done = zeros<unsigned>(1);
    resetCounter<<<40, 1>>>(done, true);
    REQUIRE(fetch(done) == 0);
}

MISTAKE(counter_is_reset_too_early, RACE, "with the atomic")
{
    resetCounter<<<40, 1>>>(zeros<unsigned>(1), false);
}

__global__ void addUnderLock(int *lock, int *sum, Fence kind)
{
    while (atomicCAS(lock, 0, 1) != 0)
        continue;
    fence(kind);
    *sum += 1; // <- fault
    fence(kind);
    atomicExch(lock, 0);
}

HARMLESS(every_lane_takes_a_lock)
{
    int *sum = zeros(1);
    addUnderLock<<<3, 64>>>(zeros(1), sum, DEVICE_FENCE);
    REQUIRE(fetch(sum) == 192);
}

HARMLESS(block_fence_is_enough_within_a_block)
{
    addUnderLock<<<1, 96>>>(zeros(1), zeros(1), BLOCK_FENCE);
}

MISTAKE(lock_without_fences, RACE, "race on")
{
    addUnderLock<<<3, 1>>>(zeros(1), zeros(1), NO_FENCE);
}

// Each block waits for the one before it, and reads what all the earlier ones wrote.
__global__ void chain(volatile int *ready, int *data, bool writesLate)
{
    int b = blockIdx.x, sum = 1;
    while (b > 0 && !ready[b - 1])
        continue;
    __threadfence();
    for (int earlier = 0; earlier < b; earlier++)
        sum += data[earlier] > 0; // <- fault
    if (!writesLate)
        data[b] = sum;
    __threadfence();
    if (writesLate)
        data[b] = sum; // <- fault
    ready[b] = 1;
}

HARMLESS(order_is_transitive)
{
    int *data = zeros(40);
    chain<<<40, 1>>>(zeros(40), data, false);
    REQUIRE(fetch(data + 39) == 40);
}

MISTAKE(write_after_the_fence, RACE, "race on")
{
    chain<<<3, 1>>>(zeros(3), zeros(3), true);
}

__global__ void waitForAllBlocks(int *arrived, int *data, int *out)
{
    if (threadIdx.x == 0) {
        data[blockIdx.x] = blockIdx.x + 1;
        __threadfence();
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x)
            continue;
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 33)
        out[blockIdx.x] = data[gridDim.x - 1 - blockIdx.x];
}

HARMLESS(homemade_grid_barrier_ends)
{
    int *out = zeros(60);
    waitForAllBlocks<<<60, 64>>>(zeros(1), zeros(60), out);
    REQUIRE(fetch(out) == 60);
}

__global__ void waitForLastLane(volatile int *flag)
{
    if (threadIdx.x == 31)
        *flag = 1;
    else
        while (!*flag) // <- fault
            continue;
}

HARMLESS(lane_waits_for_its_own_warp)
{
    waitForLastLane<<<1, 32>>>(zeros(1));
}

MISTAKE(wait_that_nobody_ends, TIMEOUT, "a loop in kernel waitForLastLane")
{
    waitForLastLane<<<1, 16>>>(zeros(1));
}

__global__ void rotate(int *values, int rounds, bool syncsTwice)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid(); // <- fault
    int i = grid.thread_rank();
    for (int round = 0; round < rounds; round++) {
        int next = values[(i + 70) % grid.size()]; // <- fault
        grid.sync();                               // <- fault
        values[i] = next;                          // <- fault
        if (syncsTwice)
            grid.sync();
    }
}

static int rotateCooperatively(int blocks, bool syncsTwice)
{
    int *values = counting(blocks * 64), rounds = 5;
    void *arguments[] = {&values, &rounds, &syncsTwice};
    cudaLaunchCooperativeKernel((void *)rotate, blocks, 64, arguments);
    return fetch(values);
}

HARMLESS(grid_sync)
{
    REQUIRE(rotateCooperatively(30, true) == 350);
}

MISTAKE(one_grid_sync_too_few, RACE, "race on")
{
    rotateCooperatively(4, false);
}

MISTAKE(cooperative_grid_too_large, LAUNCH_FAILURE, "above the 256 that this GPU runs at once")
{
    rotateCooperatively(257, true);
}

MISTAKE(grid_sync_in_an_ordinary_launch, CRASH, "trap")
{
    rotate<<<2, 64>>>(counting(128), 1, true);
}

DOUBTFUL_PROGRAM(cooperative_grid_for_a_large_card, LAUNCH_FAILURE, "only a large GPU")
{
    REQUIRE(rotateCooperatively(700, true) == 350);
}

MISTAKEN_PROGRAM(cooperative_grid_for_no_card, LAUNCH_FAILURE, "is refused")
{
    rotateCooperatively(5000, true);
}

MISTAKEN_PROGRAM(cooperative_grid_above_its_occupancy, LAUNCH_FAILURE, "is refused")
{
    int blocks;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rotate, 64, 0);
    rotateCooperatively(16 * blocks + 1, true);
}

template <bool CLAMPS> __global__ void enqueue(int *queue)
{
    __shared__ int length;
    if (threadIdx.x == 0)
        length = 0;
    __syncthreads();
    if (CLAMPS) {
        int place = atomicAdd(&length, 1); // <- fault
        if (place < 40)
            queue[place] = threadIdx.x;
        else
            length = 40; // <- fault
    } else {
        atomicAdd(&length, 1); // <- fault
        if (threadIdx.x == 0)
            length = 40; // <- fault
    }
    __syncthreads();
    if (threadIdx.x == 0)
        queue[40] = length;
}

DOUBTFUL_PROGRAM(full_queue_is_clamped, RACE, "race on")
{
    enqueue<true><<<1, 128>>>(zeros(41));
}

MISTAKEN_PROGRAM(counter_is_overwritten, RACE, "race on")
{
    enqueue<false><<<1, 128>>>(zeros(41));
}

__global__ void meetAtSoftwareBarrier(int *out)
{
    __shared__ int values[64];
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 64);
    __syncthreads();
    values[threadIdx.x] = threadIdx.x;
    for (auto token = __mbarrier_arrive(&barrier); !__mbarrier_test_wait(&barrier, token);)
        continue;
    out[threadIdx.x] = values[63 - threadIdx.x];
}

HARMLESS(toolkit_answers_for_its_own_barrier)
{
    int *out = zeros(64);
    meetAtSoftwareBarrier<<<1, 64>>>(out);
    REQUIRE(fetch(out) == 63);
}
