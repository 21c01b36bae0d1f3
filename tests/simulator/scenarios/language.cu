// The parts of CUDA C++ that need more of the simulator than arithmetic.
#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <string.h>
#include <unistd.h>

#include "tests/simulator/scenario.h"

namespace cg = cooperative_groups;

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); // <- fault
}

__global__ void recurse(int *out, int scale)
{
    out[threadIdx.x] = fibonacci(scale * (threadIdx.x % 13));
}

HARMLESS(recursion_to_different_depths)
{
    int *out = garbage(40);
    recurse<<<1, 40>>>(out, 1);
    REQUIRE(fetch(out + 12) == 144 && fetch(out + 36) == 55);
}

MISTAKE(recursion_too_deep, CRASH, "overflowed its stack")
{
    recurse<<<1, 2>>>(garbage(2), 100000);
}

__device__ int twice(int x)
{
    return 2 * x;
}

__device__ int square(int x)
{
    return x * x;
}

__device__ int (*operations[])(int) = {twice, square};

struct Shape {
    __device__ virtual int corners() const
    {
        return 0;
    }
};

struct Triangle : Shape {
    __device__ int corners() const override
    {
        return 3;
    }
};

__global__ void callThroughPointers(int *out)
{
    int t = threadIdx.x;
    Shape *shape = t % 2 ? new Triangle : new Shape;
    out[t] = operations[t % 2](t) + shape->corners();
    delete shape;
}

HARMLESS(function_pointers_and_virtual_calls)
{
    int *out = garbage(8);
    callThroughPointers<<<1, 8>>>(out);
    REQUIRE(fetch(out + 6) == 12 && fetch(out + 7) == 52);
}

struct Record {
    char tag;
    double weight;
    short counts[5];
};

__device__ __noinline__ Record bump(Record record, int index, int *callersLocal)
{
    record.counts[index]++;
    *callersLocal += record.tag;
    return record;
}

__global__ void passStructures(Record record, signed char small, int *out)
{
    int local = small;
    Record bumped = bump(record, threadIdx.x, &local);
    out[threadIdx.x] =
        bumped.counts[threadIdx.x] + record.counts[4 - threadIdx.x] + local + (int)bumped.weight;
}

HARMLESS(structures_by_value)
{
    int *out = garbage(5);
    passStructures<<<1, 5>>>({10, 1000.5, {1, 2, 3, 4, 5}}, -3, out);
    REQUIRE(fetch(out + 1) == 3 + 4 + 7 + 1000);
}

__device__ __noinline__ int sumOfBlock(int value)
{
    __shared__ int sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, value);
    __syncthreads();
    int result = sum;
    __syncthreads();
    return result;
}

__global__ void callWithBarriers(int *out)
{
    out[threadIdx.x] = sumOfBlock(1) + sumOfBlock(threadIdx.x);
}

HARMLESS(barriers_and_shared_memory_in_a_function)
{
    int *out = garbage(100);
    callWithBarriers<<<1, 100>>>(out);
    REQUIRE(fetch(out + 99) == 100 + 4950);
}

__global__ void choose(const int *in, int *out)
{
    int t = threadIdx.x;
    switch (in[t]) {
    case 0:
        out[t] = in[3] + 10;
        break;
    case 1:
        out[t] = in[4] * 7;
        break;
    case 2:
        atomicAdd(&out[t], 5);
        break;
    case 3:
        out[t] = in[1] - 9;
        break;
    case 4:
        atomicOr(&out[t], 64);
    case 5:
        atomicAdd(&out[t], in[2]);
        break;
    case 6:
        out[t] = in[7] << 3;
        break;
    default:
        out[t] = -1;
    }
}

HARMLESS(switch_statement)
{
    const int expected[] = {13, 28, 5, -8, 66, 2, 56, -1};
    int *out = zeros(8);
    choose<<<1, 8>>>(counting(8), out);
    for (int i = 0; i < 8; i++)
        REQUIRE(fetch(out + i) == expected[i]);
}

__global__ void whereAmI(int *out)
{
    if (threadIdx.x == 2 && threadIdx.y == 4 && threadIdx.z == 1 && blockIdx.x == 1 &&
        blockIdx.y == 2 && blockIdx.z == 3)
        atomicAdd(out,
                  blockDim.y * 100 + gridDim.z * 10 + cg::this_thread_block().thread_rank() % 10);
}

HARMLESS(three_dimensions)
{
    int *out = zeros(1);
    whereAmI<<<dim3(2, 3, 4), dim3(3, 5, 7)>>>(out);
    REQUIRE(fetch(out) == 549);
}

__global__ void useGroups(int *out)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int t = block.thread_rank();
    out[t] = cg::reduce(tile, t, cg::plus<int>()) * 100 + cg::inclusive_scan(tile, 1);
    block.sync();
    if (t % 3 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        out[64 + t] = active.size() * 100 + active.shfl(t, 1);
    }
}

HARMLESS(cooperative_groups_tiles)
{
    int *out = zeros(128);
    useGroups<<<1, 64>>>(out);
    REQUIRE(fetch(out + 10) == 9203 && fetch(out + 64 + 30) == 1103);
}

__device__ int counter = 5;
__device__ int *toCounter = &counter;
__constant__ float scales[2];
__managed__ int managed = 3;

__global__ void useVariables(void)
{
    *toCounter += (int)scales[1] + managed;
    managed = 40;
}

HARMLESS(variables_of_the_module)
{
    float scale = 20;
    int result;
    managed++;
    cudaMemcpyToSymbol(scales, &scale, sizeof scale, sizeof scale);
    useVariables<<<1, 1>>>();
    cudaMemcpyFromSymbol(&result, counter, sizeof result);
    REQUIRE(result == 29 && managed == 40);
}

__global__ void print(void)
{
    printf("%d|%5.2f|%s|%llu|%c|%#x|%-3hd|100%%\n", -(int)threadIdx.x, 1.5f, "word", 1ull << 40,
           'z', 255, (short)-2);
}

HARMLESS(printf_formats)
{
    char printed[200] = "";
    FILE *file = tmpfile();
    dup2(fileno(file), STDOUT_FILENO);
    print<<<1, 2>>>();
    fflush(stdout);
    rewind(file);
    REQUIRE(fread(printed, 1, sizeof printed - 1, file) > 0);
    REQUIRE(strcmp(printed, "0| 1.50|word|1099511627776|z|0xff|-2 |100%\n"
                            "-1| 1.50|word|1099511627776|z|0xff|-2 |100%\n") == 0);
}

__global__ void insist(int limit)
{
    assert(threadIdx.x < limit); // <- fault
}

HARMLESS(assertion_holds)
{
    insist<<<1, 8>>>(8);
}

MISTAKE(assertion_fails, CRASH, "assertion `threadIdx.x < limit` failed")
{
    insist<<<1, 8>>>(5);
}

__global__ void multiplyMatrices(bool really)
{
    if (really)
        asm volatile("{.reg .b32 a; .reg .b64 b; txq.width.b32 a, [b];}"); // <- fault
}

HARMLESS(unknown_instruction_that_is_not_reached)
{
    multiplyMatrices<<<1, 32>>>(false);
}

MISTAKE(unknown_instruction, UNSUPPORTED, "`txq.width.b32`")
{
    multiplyMatrices<<<1, 32>>>(true);
}
