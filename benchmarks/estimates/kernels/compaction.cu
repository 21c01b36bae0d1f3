// Copies the values under a limit to a dense array, in any order.
#include "measure.h"

// The counter is never reset, so positions wrap around the output with `mask`.
__global__ void atomicEach(const float *in, float *out, unsigned *count, unsigned mask)
{
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (value < 0.3f)
        out[atomicAdd(count, 1) & mask] = value;
}

__global__ void atomicPerWarp(const float *in, float *out, unsigned *count, unsigned mask)
{
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    unsigned lane = threadIdx.x % 32, kept = __ballot_sync(~0u, value < 0.3f), base = 0;
    if (lane == 0)
        base = atomicAdd(count, __popc(kept));
    base = __shfl_sync(~0u, base, 0);
    if (value < 0.3f)
        out[(base + __popc(kept & ((1u << lane) - 1))) & mask] = value;
}

__global__ void sharedCounter(const float *in, float *out, unsigned *count, unsigned mask)
{
    __shared__ unsigned kept, base;
    if (threadIdx.x == 0)
        kept = 0;
    __syncthreads();
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    unsigned place = value < 0.3f ? atomicAdd(&kept, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        base = atomicAdd(count, kept);
    __syncthreads();
    if (value < 0.3f)
        out[(base + place) & mask] = value;
}

__global__ void blockScan(const float *in, float *out, unsigned *count, unsigned mask)
{
    __shared__ unsigned sums[256], base;
    int t = threadIdx.x;
    float value = in[blockIdx.x * 256 + t];
    sums[t] = value < 0.3f;
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        unsigned before = t >= step ? sums[t - step] : 0;
        __syncthreads();
        sums[t] += before;
    }
    if (t == 255)
        base = atomicAdd(count, sums[t]);
    __syncthreads();
    if (value < 0.3f)
        out[(base + sums[t] - 1) & mask] = value;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1 << 23 : 1 << 19;
    float *in = deviceArray<float>(n, randomUnit), *out = deviceZeros<float>(n);
    unsigned *count = deviceZeros<unsigned>(1);
    measure("atomic_each", [&] { atomicEach<<<n / 256, 256>>>(in, out, count, n - 1); });
    measure("atomic_per_warp", [&] { atomicPerWarp<<<n / 256, 256>>>(in, out, count, n - 1); });
    measure("shared_counter", [&] { sharedCounter<<<n / 512, 512>>>(in, out, count, n - 1); });
    measure("block_scan", [&] { blockScan<<<n / 256, 256>>>(in, out, count, n - 1); });
}
