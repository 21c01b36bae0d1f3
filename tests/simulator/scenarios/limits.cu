// What a card has only so much of. A scenario tells the runtime itself what ptxas would have said.
#include "tests/simulator/scenario.h"

#include <string.h>

extern "C" void cudaSimulatorNoteResources(const char *start, const char *end);

static void note(const char *table)
{
    cudaSimulatorNoteResources(table, table + strlen(table));
}

extern "C" __global__ void heavy()
{
}

static int blocks_of(int threads, size_t shared_bytes = 0)
{
    int blocks;
    REQUIRE(!cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, heavy, threads, shared_bytes));
    return blocks;
}

// 66 registers are rounded up to 72, of which each of four schedulers has room for 7 warps.
MISTAKE(block_is_too_large_for_its_registers, LAUNCH_FAILURE, "66 registers")
{
    note("other 255 0\nheavy 66 0\n");
    heavy<<<1, 897>>>();
    REQUIRE(cudaGetLastError() == cudaErrorLaunchOutOfResources);
}

HARMLESS(block_is_chosen_by_its_registers)
{
    note("heavy 66 48\n");
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, heavy);
    REQUIRE(attributes.numRegs == 66 && attributes.maxThreadsPerBlock == 896 &&
            attributes.localSizeBytes == 48);
    REQUIRE(blocks_of(128) == 7 && blocks_of(512) == 1 && blocks_of(1024) == 0);
    int grid, block;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, heavy);
    REQUIRE(block == 896);
    heavy<<<grid, block>>>();
}

HARMLESS(two_files_have_a_kernel_of_one_name)
{
    note("heavy 128 0\nheavy 64 0\n");
    heavy<<<1, 1024>>>();
}

MISTAKE(local_array_is_too_large, LAUNCH_FAILURE, "local memory")
{
    note("heavy 8 600000\n");
    heavy<<<1, 1>>>();
}

static void launch_with_limit(int limit, size_t bytes)
{
    cudaFuncSetAttribute(heavy, cudaFuncAttributeMaxDynamicSharedMemorySize, limit);
    heavy<<<1, 1, bytes>>>();
}

MISTAKE(shared_memory_above_a_lowered_limit, LAUNCH_FAILURE, "MaxDynamicSharedMemorySize")
{
    launch_with_limit(1024, 1028);
}

HARMLESS(shared_memory_within_its_limit)
{
    REQUIRE(blocks_of(32, 60000) == 0);
    launch_with_limit(1024, 1024);
    launch_with_limit(60000, 60000);
    REQUIRE(blocks_of(32, 60000) == 1);
}

extern "C" __device__ __noinline__ int sum_to(int last)
{
    volatile int kept = last;
    return last ? sum_to(last - 1) + kept : 0; // <- fault
}

__global__ void recurse(int depth, int *sum)
{
    *sum = sum_to(depth);
}

MISTAKE(recursion_overflows_the_usual_stack, CRASH, "cudaLimitStackSize")
{
    note("sum_to 0 16\n");
    recurse<<<1, 1>>>(100, garbage(1));
}

HARMLESS(recursion_fits_its_stack)
{
    note("sum_to 0 16\nheavy 8 4096\n");
    recurse<<<1, 1>>>(60, garbage(1));
    cudaDeviceSetLimit(cudaLimitStackSize, 2048);
    recurse<<<1, 1>>>(100, garbage(1));
    heavy<<<1, 1>>>(); // which leaves the stack as large as it needs
    recurse<<<1, 1>>>(200, garbage(1));
}

__global__ void take(size_t bytes, int *successes, bool frees)
{
    void *volatile memory = malloc(bytes); // <- fault
    atomicAdd(successes, memory != NULL);
    if (frees)
        free(memory);
}

DOUBTFUL_PROGRAM(heap_cannot_give_all_that_it_has, API_ERROR, "gives NULL")
{
    int *successes = zeros(1);
    take<<<1, 8>>>(1 << 20, successes, false);
    REQUIRE(fetch(successes) == 7);
}

HARMLESS(heap_is_set_first_and_used_again_and_again)
{
    int *successes = zeros(1);
    heavy<<<1, 1>>>();
    REQUIRE(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1024) == cudaSuccess); // gives 4 MiB
    for (int round = 0; round < 4; round++)
        take<<<1, 3>>>(1 << 20, successes, true);
    REQUIRE(fetch(successes) == 12);
    REQUIRE(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20) == cudaSuccess);
}

MISTAKE(heap_is_set_too_late, API_ERROR, "before the first launch")
{
    take<<<1, 1>>>(4, zeros(1), true);
    REQUIRE(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20) == cudaErrorInvalidValue);
}

__global__ void print_lines()
{
    printf("%999d\n", threadIdx.x);
}

static void print_twice(bool waits)
{
    REQUIRE(freopen("/dev/null", "w", stdout));
    cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 512 << 10);
    print_lines<<<1, 300>>>();
    if (waits)
        cudaDeviceSynchronize();
    print_lines<<<1, 300>>>();
    cudaDeviceSynchronize();
}

DOUBTFUL_PROGRAM(printf_overflows_its_buffer, API_ERROR, "cudaLimitPrintfFifoSize")
{
    print_twice(false);
}

HARMLESS_PROGRAM(printf_buffer_is_emptied_in_between)
{
    print_twice(true);
}
