// Races between lanes, warps and blocks, and the barriers that prevent them.
#include "tests/simulator/scenario.h"

template <bool WAITS> __global__ void reverse(int *values)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = 0;
    __syncthreads();
    tile[t] = values[t] + 1; // <- fault
    if (WAITS)
        __syncthreads();
    values[t] = tile[blockDim.x - 1 - t]; // <- fault
}

MISTAKE(warps_without_barrier, RACE, "shared `tile[")
{
    reverse<false><<<1, 64>>>(counting(64));
}

MISTAKE(lanes_without_barrier, RACE, "with the read at")
{
    reverse<false><<<1, 8>>>(counting(8));
}

HARMLESS(warps_with_barrier)
{
    int *values = counting(64);
    reverse<true><<<1, 64>>>(values);
    REQUIRE(fetch(values) == 64);
}

__global__ void passAlong(int *out, int rounds)
{
    __shared__ int tile[64];
    int t = threadIdx.x, value = t;
    for (int round = 0; round < rounds; round++) {
        tile[t] = value; // <- fault
        __syncthreads();
        value = tile[(t + 1) % 64]; // <- fault
    }
    out[t] = value;
}

MISTAKE(one_barrier_in_a_loop_is_too_few, RACE, "at the end of the loop")
{
    passAlong<<<1, 64>>>(zeros(64), 2);
}

HARMLESS(one_barrier_in_a_single_round)
{
    passAlong<<<1, 64>>>(zeros(64), 1);
}

template <bool SYNCS> __global__ void lastWarpSum(int *sum)
{
    __shared__ volatile int tile[64];
    int t = threadIdx.x;
    tile[t] = t;
    tile[t + 32] = 0;
    __syncthreads();
    for (int step = 16; step > 0; step /= 2) {
        int other = tile[t + step]; // <- fault
        if (SYNCS)
            __syncwarp();
        tile[t] = tile[t] + other; // <- fault
        if (SYNCS)
            __syncwarp();
    }
    if (t == 0)
        *sum = tile[0];
}

MISTAKE(volatile_warp_in_step, RACE, "shared `tile[")
{
    lastWarpSum<false><<<1, 32>>>(zeros(1));
}

HARMLESS(volatile_warp_with_syncwarp)
{
    int *sum = zeros(1);
    lastWarpSum<true><<<1, 32>>>(sum);
    REQUIRE(fetch(sum) == 496);
}

__global__ void readPartner(int *out, int distance, bool byHalves)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = 0;
    __syncthreads();
    tile[t] = t + 1; // <- fault
    __syncwarp(!byHalves ? 0xffffffff : t % 32 < 16 ? 0xffff : 0xffff0000);
    out[t] = tile[t ^ distance]; // <- fault
}

MISTAKE(syncwarp_does_not_order_warps, RACE, "tile")
{
    readPartner<<<1, 64>>>(zeros(64), 32, false);
}

MISTAKE(syncwarp_of_the_other_half, RACE, "tile")
{
    readPartner<<<1, 32>>>(zeros(32), 16, true);
}

HARMLESS(syncwarp_of_the_own_half)
{
    readPartner<<<1, 64>>>(zeros(64), 8, true);
}

__global__ void relay(int *out)
{
    __shared__ int message;
    int t = threadIdx.x;
    if (t == 0)
        message = 7;
    if (t < 2)
        __syncwarp(0x3);
    if (t == 1 || t == 2)
        __syncwarp(0x6);
    if (t == 2)
        *out = *(volatile int *)&message;
}

HARMLESS(syncwarp_is_transitive)
{
    int *out = zeros(1);
    relay<<<1, 32>>>(out);
    REQUIRE(fetch(out) == 7);
}

__global__ void reuseBroadcast(int *out)
{
    __shared__ volatile int total;
    if (threadIdx.x == 0)
        total = 1;
    __syncthreads();
    out[threadIdx.x] = total; // <- fault
    if (threadIdx.x == 0)
        total = total + 1; // <- fault
}

MISTAKE(own_read_does_not_hide_the_others, RACE, "total")
{
    reuseBroadcast<<<1, 32>>>(zeros(32));
}

__global__ void addPlainly(int *sum)
{
    if (threadIdx.x == 0)
        *sum += blockIdx.x + 1; // <- fault
}

MISTAKE(blocks_add_without_atomics, RACE, "on the same line")
{
    addPlainly<<<2, 32>>>(zeros(1));
}

HARMLESS(launches_are_in_order)
{
    int *sum = zeros(1);
    for (int i = 0; i < 5; i++)
        addPlainly<<<1, 32>>>(sum);
    REQUIRE(fetch(sum) == 5);
}

__global__ void shiftLeft(const int *in, int *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = in[(i + 1) % count]; // <- fault
    __syncthreads();
    out[i] = next; // <- fault
}

MISTAKE(barrier_does_not_order_blocks, RACE, "with the read at")
{
    int *values = counting(64 * 50);
    shiftLeft<<<50, 64>>>(values, values, 64 * 50);
}

HARMLESS(barrier_orders_global_memory_in_a_block)
{
    int *values = counting(64);
    shiftLeft<<<1, 64>>>(values, values, 64);
}

__global__ void shiftThroughTable(int **table, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    table[1][i] = table[0][(i + 1) % count]; // <- fault
}

MISTAKE(pointers_loaded_from_memory, RACE, "race on")
{
    int *values = counting(128), *pointers[] = {values, values}, **table = garbage<int *>(2);
    cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    shiftThroughTable<<<2, 64>>>(table, 128);
}

__global__ void storeOne(int *place, int scale, int *out)
{
    *place = 1 + scale * threadIdx.x; // <- fault
    if (out)
        out[blockIdx.x * blockDim.x + threadIdx.x] = *place;
}

MISTAKE(lanes_store_different_values, RACE, "write on the same line")
{
    storeOne<<<1, 2>>>(zeros(1), 1, NULL);
}

HARMLESS(all_store_the_same_value)
{
    storeOne<<<9, 64>>>(garbage(1), 0, NULL);
}

__global__ void shareConstant(int *out, int value)
{
    __shared__ volatile int shared;
    shared = value;
    out[threadIdx.x] = shared;
}

HARMLESS(all_store_the_same_value_and_read_it)
{
    shareConstant<<<1, 256>>>(zeros(256), 3);
}

__global__ void storeBytes(unsigned char *bytes, int *words)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bytes[i] = bytes[i] + i + 1; // <- fault
    if (words && i % 4 == 0)
        words[i / 4] = ((int *)bytes)[i / 4]; // <- fault
}

HARMLESS(neighbouring_bytes)
{
    storeBytes<<<3, 33>>>(zeros<unsigned char>(99), NULL);
}

MISTAKE(word_read_over_others_bytes, RACE, "race on")
{
    storeBytes<<<1, 32>>>(zeros<unsigned char>(32), zeros(8));
}

__global__ void countInShared(int *out, bool waitsBefore, bool waitsAfter)
{
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 100;
    __syncthreads();
    if (threadIdx.x == 0)
        count = 0; // <- fault
    if (waitsBefore)
        __syncthreads();
    atomicAdd(&count, 1); // <- fault
    if (waitsAfter)
        __syncthreads();
    if (threadIdx.x == 0)
        *out = count; // <- fault
}

MISTAKE(clearing_races_with_atomics, RACE, "with the atomic at")
{
    countInShared<<<1, 64>>>(zeros(1), false, true);
}

EXPECT(reading_what_atomics_still_update, FINDING_RACE, SEVERITY_ERROR_IF_WRONG, "count")
{
    countInShared<<<1, 64>>>(zeros(1), true, false);
}

HARMLESS(atomics_between_barriers)
{
    int *out = zeros(1);
    countInShared<<<1, 64>>>(out, true, true);
    REQUIRE(fetch(out) == 64);
}

__global__ void swapInMaximum(int *best)
{
    int mine = blockIdx.x * blockDim.x + threadIdx.x, seen = *best, expected;
    do {
        expected = seen;
        seen = atomicCAS(best, expected, max(expected, mine));
    } while (seen != expected);
}

HARMLESS(first_read_of_a_swap_loop)
{
    int *best = zeros(1);
    swapInMaximum<<<8, 128>>>(best);
    REQUIRE(fetch(best) == 1023);
}

__global__ void handOverByNumberedBarrier(int *out, int reader)
{
    __shared__ int tile[32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (warp == 0)
        tile[lane] = 0;
    __syncthreads();
    if (warp == 0) {
        tile[lane] = lane + 1; // <- fault
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    }
    if (warp == 1)
        asm volatile("bar.sync 1, 64;" ::: "memory");
    if (warp == reader)
        out[lane] = tile[31 - lane]; // <- fault
}

HARMLESS(numbered_barrier_orders_its_warps)
{
    int *out = zeros(32);
    handOverByNumberedBarrier<<<1, 96>>>(out, 1);
    REQUIRE(fetch(out) == 32);
}

MISTAKE(numbered_barrier_leaves_out_the_rest, RACE, "tile")
{
    handOverByNumberedBarrier<<<1, 96>>>(zeros(32), 2);
}

__global__ void rakeInStep(int *out);

HARMLESS(lanes_in_step_inside_cub)
{
    rakeInStep<<<1, 32>>>(zeros(32));
}

// Stands for cub::BlockReduce, which would take long to compile. It must end this file.
// clang-format off
#line 1 "/toolkit/cub/block/raking.cuh"
__global__ void rakeInStep(int *out)
{
    __shared__ volatile int grid[32];
    grid[threadIdx.x] = threadIdx.x + 1, out[threadIdx.x] = grid[31 - threadIdx.x];
}
