// Mixes the 48 values of each item with their neighbours, in a private array.
#include "measure.h"

constexpr int VALUES = 48, ROUNDS = 4;

__device__ __forceinline__ void mix(const float *in, float *out, int n, int distance)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v[VALUES];
#pragma unroll
    for (int k = 0; k < VALUES; k++)
        v[k] = in[k * n + i];
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++)
#pragma unroll
        for (int k = 0; k < VALUES; k++) {
            int other = k + distance < VALUES ? k + distance : k + distance - VALUES;
            v[k] = 0.75f * v[k] + 0.25f * v[other];
        }
#pragma unroll
    for (int k = 0; k < VALUES; k++)
        out[k * n + i] = v[k];
}

// Indices that are only known at run time put the array in local memory.
__global__ void runTimeIndex(const float *in, float *out, int n, int distance)
{
    mix(in, out, n, distance);
}

// Two blocks of 1024 leave 32 registers for a thread.
__global__ void __launch_bounds__(1024, 2) spilled(const float *in, float *out, int n)
{
    mix(in, out, n, 7);
}

template <int VERSION> __global__ void inRegisters(const float *in, float *out, int n)
{
    mix(in, out, n, 7);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 400 * 1024 : 32 * 1024;
    float *in = deviceArray<float>(VALUES * n, randomUnit), *out = deviceZeros<float>(VALUES * n);
    measure("run_time_index", [&] { runTimeIndex<<<n / 256, 256>>>(in, out, n, 7); });
    measure("spilled", [&] { spilled<<<n / 1024, 1024>>>(in, out, n); });
    // The shared memory that this asks for leaves four warps on an SM.
    measure("low_occupancy", [&] { inRegisters<0><<<n / 32, 32, 48 * 1024>>>(in, out, n); });
    measure("in_registers", [&] { inRegisters<1><<<n / 256, 256>>>(in, out, n); });
}
