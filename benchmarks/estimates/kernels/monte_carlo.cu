// Estimates pi by counting the random points of a square that fall in a circle.
#include "measure.h"

__device__ float nextUnit(unsigned &state)
{
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state >> 8) * (1.0f / (1 << 24));
}

__device__ bool hit(unsigned &state)
{
    float x = nextUnit(state), y = nextUnit(state);
    return x * x + y * y < 1;
}

__device__ unsigned seed()
{
    return (blockIdx.x * blockDim.x + threadIdx.x + 1) * 0x9E3779B1u;
}

__global__ void atomicPerSample(unsigned *total, int samples)
{
    unsigned state = seed();
    for (int s = 0; s < samples; s++)
        if (hit(state))
            atomicAdd(total, 1);
}

template <class T> __global__ void atomicPerThread(T *total, int samples)
{
    unsigned state = seed(), hits = 0;
    for (int s = 0; s < samples; s++)
        hits += hit(state);
    atomicAdd(total, (T)hits);
}

__global__ void atomicPerBlock(unsigned *total, int samples)
{
    __shared__ unsigned sums[32];
    unsigned state = seed(), hits = 0;
    for (int s = 0; s < samples; s++)
        hits += hit(state);
    hits = warpSum(hits);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = hits;
    __syncthreads();
    if (threadIdx.x < 32) {
        hits = warpSum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
        if (threadIdx.x == 0)
            atomicAdd(total, hits);
    }
}

int main(int argc, char **argv)
{
    int blocks = isLarge(argc, argv) ? 2400 : 200;
    unsigned *total = deviceZeros<unsigned>(1);
    float *real = deviceZeros<float>(1);
    measure("per_sample", [&] { atomicPerSample<<<blocks, 256>>>(total, 64); });
    measure("per_thread_float", [&] { atomicPerThread<<<blocks, 256>>>(real, 64); });
    measure("per_thread_few", [&] { atomicPerThread<<<blocks / 50, 128>>>(total, 6400); });
    measure("per_block", [&] { atomicPerBlock<<<blocks, 256>>>(total, 64); });
}
