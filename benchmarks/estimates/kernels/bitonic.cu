// Sorts each run of 512 keys with a bitonic network, a block to a run.
#include "measure.h"

constexpr int RUN = 512;

__device__ void order(unsigned *keys, int low, int high, bool up)
{
    unsigned a = keys[low], b = keys[high];
    if ((a > b) == up) {
        keys[low] = b;
        keys[high] = a;
    }
}

template <bool SHARED> __global__ void threadPerKey(const unsigned *in, unsigned *out)
{
    __shared__ unsigned tile[RUN];
    int t = threadIdx.x, base = blockIdx.x * RUN;
    unsigned *keys = SHARED ? tile : out + base;
    keys[t] = in[base + t];
    __syncthreads();
    for (int size = 2; size <= RUN; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
            if ((t ^ step) > t)
                order(keys, t, t ^ step, (t & size) == 0);
            __syncthreads();
        }
    if (SHARED)
        out[base + t] = keys[t];
}

__global__ void threadPerPair(const unsigned *in, unsigned *out)
{
    __shared__ unsigned keys[RUN];
    int t = threadIdx.x, i = blockIdx.x * RUN + t;
    keys[t] = in[i];
    keys[t + RUN / 2] = in[i + RUN / 2];
    __syncthreads();
    for (int size = 2; size <= RUN; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
            int low = 2 * t - (t & (step - 1));
            order(keys, low, low + step, (low & size) == 0);
            __syncthreads();
        }
    out[i] = keys[t];
    out[i + RUN / 2] = keys[t + RUN / 2];
}

// Keys stay in registers, and only steps between warps use shared memory.
__global__ void shuffles(const unsigned *in, unsigned *out)
{
    __shared__ unsigned keys[RUN];
    int t = threadIdx.x;
    unsigned key = in[blockIdx.x * RUN + t], other;
#pragma unroll
    for (int size = 2; size <= RUN; size *= 2)
#pragma unroll
        for (int step = size / 2; step > 0; step /= 2) {
            if (step >= 32) {
                keys[t] = key;
                __syncthreads();
                other = keys[t ^ step];
                __syncthreads();
            } else {
                other = __shfl_xor_sync(~0u, key, step);
            }
            key = ((t & size) == 0) == ((t & step) == 0) ? min(key, other) : max(key, other);
        }
    out[blockIdx.x * RUN + t] = key;
}

int main(int argc, char **argv)
{
    int runs = isLarge(argc, argv) ? 3500 : 300;
    unsigned *in = deviceArray<unsigned>(runs * RUN, randomBits);
    unsigned *out = deviceZeros<unsigned>(runs * RUN);
    measure("global", [&] { threadPerKey<false><<<runs, RUN>>>(in, out); });
    measure("shared", [&] { threadPerKey<true><<<runs, RUN>>>(in, out); });
    measure("thread_per_pair", [&] { threadPerPair<<<runs, RUN / 2>>>(in, out); });
    measure("shuffles", [&] { shuffles<<<runs, RUN>>>(in, out); });
}
