// The exclusive prefix sums of each run of 1024 integers.
#include "measure.h"

constexpr int RUN = 1024;

__global__ void hillisSteele(const int *in, int *out)
{
    __shared__ int sums[2][RUN];
    int t = threadIdx.x, i = blockIdx.x * RUN + t, side = 0;
    sums[0][t] = t > 0 ? in[i - 1] : 0;
    for (int step = 1; step < RUN; step *= 2, side = 1 - side) {
        __syncthreads();
        sums[1 - side][t] = sums[side][t] + (t >= step ? sums[side][t - step] : 0);
    }
    out[i] = sums[side][t];
}

template <bool PADDED> __global__ void blelloch(const int *in, int *out)
{
    __shared__ int sums[RUN + RUN / 32];
    auto at = [&](int i) -> int & { return sums[PADDED ? i + (i >> 5) : i]; };
    int t = threadIdx.x, i = blockIdx.x * RUN + t;
    at(t) = in[i];
    at(t + RUN / 2) = in[i + RUN / 2];
    for (int step = 1; step < RUN; step *= 2) {
        __syncthreads();
        int right = 2 * step * (t + 1) - 1;
        if (right < RUN)
            at(right) += at(right - step);
    }
    if (t == 0)
        at(RUN - 1) = 0;
    for (int step = RUN / 2; step > 0; step /= 2) {
        __syncthreads();
        int right = 2 * step * (t + 1) - 1;
        if (right < RUN) {
            int left = at(right - step);
            at(right - step) = at(right);
            at(right) += left;
        }
    }
    __syncthreads();
    out[i] = at(t);
    out[i + RUN / 2] = at(t + RUN / 2);
}

__device__ int warpScan(int value)
{
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(~0u, value, step);
        if (threadIdx.x % 32 >= step)
            value += before;
    }
    return value;
}

__global__ void shuffles(const int *in, int *out)
{
    __shared__ int totals[32];
    int t = threadIdx.x, value = in[blockIdx.x * RUN + t], sum = warpScan(value);
    if (t % 32 == 31)
        totals[t / 32] = sum;
    __syncthreads();
    if (t < 32)
        totals[t] = warpScan(totals[t]);
    __syncthreads();
    out[blockIdx.x * RUN + t] = sum - value + (t >= 32 ? totals[t / 32 - 1] : 0);
}

int main(int argc, char **argv)
{
    int runs = isLarge(argc, argv) ? 7000 : 600;
    int *in = deviceArray<int>(runs * RUN, [](size_t i) { return randomBits(i) % 100; });
    int *out = deviceZeros<int>(runs * RUN);
    measure("hillis_steele", [&] { hillisSteele<<<runs, RUN>>>(in, out); });
    measure("blelloch", [&] { blelloch<false><<<runs, RUN / 2>>>(in, out); });
    measure("blelloch_padded", [&] { blelloch<true><<<runs, RUN / 2>>>(in, out); });
    measure("shuffles", [&] { shuffles<<<runs, RUN>>>(in, out); });
}
