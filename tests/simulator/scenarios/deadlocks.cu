// Kernels of a program that never end, and kernels that only take their time.
#include <assert.h>

#include "tests/simulator/scenario.h"

__global__ void add_under_lock(int *lock, int *sum, bool releases)
{
    while (atomicCAS(lock, 0, 1)) { // <- fault
    }
    __threadfence();
    ++*(volatile int *)sum;
    __threadfence();
    if (releases)
        atomicExch(lock, 0);
}

MISTAKEN_PROGRAM(lock_never_released, TIMEOUT, "is never released")
{
    add_under_lock<<<8, 64>>>(zeros(1), zeros(1), false);
}

HARMLESS_PROGRAM(lock_released)
{
    int *sum = zeros(1);
    add_under_lock<<<8, 64>>>(zeros(1), sum, true);
    REQUIRE(fetch(sum) == 512);
}

__global__ void wait_for_flag(volatile int *flag, int setter, int delay, unsigned *out)
{
    if (blockIdx.x * blockDim.x + threadIdx.x == setter) {
        unsigned state = 1;
        for (int i = 0; i < delay; i++)
            state = state * state + i;
        *out = state;
        *flag = 1;
    }
    if (threadIdx.x == 0)
        while (!*flag) { // <- fault
        }
    __syncthreads();
}

MISTAKEN_PROGRAM(flag_never_set, TIMEOUT, "no thread is left")
{
    wait_for_flag<<<2, 64>>>(zeros(1), -1, 0, zeros<unsigned>(1));
}

// The loop touches no memory for longer than it takes to find a deadlock.
HARMLESS_PROGRAM(flag_set_after_a_long_loop)
{
    wait_for_flag<<<2, 64>>>(zeros(1), 97, 3000000, zeros<unsigned>(1));
}

MISTAKEN_PROGRAM(flag_from_the_host, UNSUPPORTED, "cannot run the host")
{
    int *flag;
    REQUIRE(cudaMallocHost(&flag, sizeof *flag) == cudaSuccess);
    *flag = 0;
    wait_for_flag<<<1, 1>>>(flag, -1, 0, zeros<unsigned>(1));
}

MISTAKEN_PROGRAM(flag_from_another_stream, UNSUPPORTED, "another stream")
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    wait_for_flag<<<1, 1, 0, stream>>>(zeros(1), -1, 0, zeros<unsigned>(1));
}

__global__ void halve_down_to(int end, int *out)
{
    int gap = 64;
    while (gap != end) { // <- fault
        __syncthreads(); // <- fault
        gap /= 2;        // <- fault
    }
    *out = gap;
}

MISTAKEN_PROGRAM(loop_that_stands_still, TIMEOUT, "changes nothing")
{
    halve_down_to<<<1, 96>>>(-1, zeros(1));
}

__global__ void meet_all_blocks(unsigned *arrived)
{
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) { // <- fault
        }
    }
    __syncthreads();
}

MISTAKEN_PROGRAM(grid_barrier_too_large, TIMEOUT, "cannot start until")
{
    meet_all_blocks<<<5000, 256>>>(zeros<unsigned>(1));
}

HARMLESS_PROGRAM(grid_barrier_that_fits)
{
    meet_all_blocks<<<32, 256>>>(zeros<unsigned>(1));
}

__global__ void delay(long long cycles, long long *taken)
{
    long long start = clock64(), now;
    while ((now = clock64()) - start < cycles) {
    }
    taken[blockIdx.x * blockDim.x + threadIdx.x] = now - start;
}

HARMLESS_PROGRAM(delay_of_a_second)
{
    int kilohertz;
    float milliseconds;
    cudaEvent_t start, stop;
    long long *taken = garbage<long long>(256);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    delay<<<4, 64>>>(1000LL * kilohertz, taken);
    cudaEventRecord(stop);
    REQUIRE(fetch(taken + 200) / kilohertz < 1020);
    cudaEventElapsedTime(&milliseconds, start, stop);
}

__global__ void delay_often(long long cycles, long long *taken)
{
    long long first = clock64();
#pragma unroll 1
    for (int i = 0; i < 50; i++) {
        long long start = clock64();
        while (clock64() - start < cycles) {
        }
        __nanosleep(1000000);
    }
    *taken = clock64() - first;
}

HARMLESS_PROGRAM(delays_and_sleeps_add_up)
{
    int kilohertz;
    long long *taken = garbage<long long>(1);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
    delay_often<<<1, 1>>>(kilohertz, taken);
    REQUIRE(fetch(taken) / kilohertz >= 100 && fetch(taken) / kilohertz <= 102);
}

__global__ void insist(int value)
{
    assert(value > 0); // <- fault
}

MISTAKEN_PROGRAM(program_goes_on_after_assertion, CRASH, "value > 0")
{
    insist<<<1, 1>>>(0);
    REQUIRE(cudaDeviceSynchronize() == cudaErrorAssert);
    REQUIRE(cudaDeviceSynchronize() == cudaErrorAssert);
}

__global__ void greet(void)
{
    printf("%s", "");
}

extern "C" void backend_finish(bool completed);

DOUBTFUL_PROGRAM(output_that_nobody_waits_for, RACE, "its output may be lost")
{
    greet<<<1, 1>>>();
    backend_finish(true);
}

HARMLESS_PROGRAM(output_that_is_waited_for)
{
    greet<<<1, 1>>>();
    cudaDeviceSynchronize();
    backend_finish(true);
}

__global__ void take_megabytes(int *taken, bool frees)
{
    void *memory = malloc(1 << 20); // <- fault
    *taken += memory != NULL;
    if (frees)
        free(memory);
}

DOUBTFUL_PROGRAM(heap_that_runs_out, API_ERROR, "cudaLimitMallocHeapSize")
{
    int *taken = zeros(1);
    for (int i = 0; i < 20; i++)
        take_megabytes<<<1, 1>>>(taken, false);
    // Each takes a little more than its megabyte.
    REQUIRE(fetch(taken) == 7);
}

HARMLESS_PROGRAM(heap_that_is_given_back)
{
    int *taken = zeros(1);
    for (int i = 0; i < 20; i++)
        take_megabytes<<<1, 1>>>(taken, true);
    REQUIRE(fetch(taken) == 20);
}
