// Counts bytes in 256 bins.
#include "measure.h"

template <int VERSION> __global__ void globalAtomics(const unsigned char *in, unsigned *bins, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[in[i]], 1);
}

template <int VERSION> __global__ void sharedBins(const unsigned char *in, unsigned *bins, int n)
{
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    if (counts[threadIdx.x] > 0)
        atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// Most of the values fall in four bins, as in a dark photograph.
unsigned char dark(size_t i)
{
    unsigned bits = randomBits(i);
    return (bits >> 8) % 10 < 8 ? bits % 4 : bits;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 8000000 : 800000, blocks = (n + 255) / 256;
    auto *even = deviceArray<unsigned char>(n, randomBits);
    auto *skewed = deviceArray<unsigned char>(n, dark);
    unsigned *bins = deviceZeros<unsigned>(256);
    measure("global", [&] { globalAtomics<0><<<blocks, 256>>>(even, bins, n); });
    measure("global_skewed", [&] { globalAtomics<1><<<blocks, 256>>>(skewed, bins, n); });
    measure("shared", [&] { sharedBins<0><<<blocks, 256>>>(even, bins, n); });
    measure("coarsened", [&] { sharedBins<1><<<528, 256>>>(even, bins, n); });
    measure("coarsened_skewed", [&] { sharedBins<2><<<528, 256>>>(skewed, bins, n); });
}
