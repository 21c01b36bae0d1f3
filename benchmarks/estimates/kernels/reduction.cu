// Sums an array of integers, to one partial sum for each block.
#include "measure.h"

constexpr int BLOCK = 256;

__global__ void interleaved(const int *in, int *out)
{
    __shared__ int sums[BLOCK];
    unsigned t = threadIdx.x;
    sums[t] = in[blockIdx.x * blockDim.x + t];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (t % (2 * step) == 0)
            sums[t] += sums[t + step];
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

// The busy threads are neighbours, but their words share banks.
__global__ void strided(const int *in, int *out)
{
    __shared__ int sums[BLOCK];
    unsigned t = threadIdx.x;
    sums[t] = in[blockIdx.x * blockDim.x + t];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        unsigned i = 2 * step * t;
        if (i < blockDim.x)
            sums[i] += sums[i + step];
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

template <int LOADS> __global__ void sequential(const int *in, int *out)
{
    __shared__ int sums[BLOCK];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x * LOADS + t;
    sums[t] = LOADS == 2 ? in[i] + in[i + blockDim.x] : in[i];
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t < step)
            sums[t] += sums[t + step];
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void shuffles(const int *in, int *out, int n)
{
    __shared__ int sums[BLOCK / 32];
    int t = threadIdx.x, sum = 0;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        sum += in[i];
    sum = warpSum(sum);
    if (t % 32 == 0)
        sums[t / 32] = sum;
    __syncthreads();
    if (t < 32)
        sum = warpSum(t < BLOCK / 32 ? sums[t] : 0);
    if (t == 0)
        out[blockIdx.x] = sum;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1 << 23 : 1 << 20, blocks = n / BLOCK;
    int *in = deviceArray<int>(n, [](size_t i) { return randomBits(i) % 100; });
    int *out = deviceZeros<int>(blocks);
    measure("interleaved", [&] { interleaved<<<blocks, BLOCK>>>(in, out); });
    measure("strided", [&] { strided<<<blocks, BLOCK>>>(in, out); });
    measure("sequential", [&] { sequential<1><<<blocks, BLOCK>>>(in, out); });
    measure("add_on_load", [&] { sequential<2><<<blocks / 2, BLOCK>>>(in, out); });
    measure("shuffles", [&] { shuffles<<<1024, BLOCK>>>(in, out, n); });
}
