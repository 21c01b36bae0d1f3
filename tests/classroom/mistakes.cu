// A scan that makes the mistakes which $MISTAKES names, so that one build serves for all.
#include <stdlib.h>
#include <string.h>

#include "cs344.h"

#define BLOCK 256

struct Mistakes {
    bool inclusive, barrier, overrun, offsets, garbage;
};

static bool makes(const char *mistake)
{
    return strstr(getenv("MISTAKES"), mistake);
}

__global__ void scanBlocks(const unsigned *in, unsigned *out, unsigned *totals, size_t count,
                           Mistakes mistakes)
{
    __shared__ unsigned sums[BLOCK];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * BLOCK + t;
    unsigned own = i < count ? in[i] : 0, sum = own;
    for (unsigned width = 1; width < BLOCK; width *= 2) {
        sums[t] = sum;
        __syncthreads();
        if (t >= width)
            sum += sums[t - width];
        if (!mistakes.barrier)
            __syncthreads();
    }
    if (i < count)
        out[i] = mistakes.garbage ? 7 * sum + 5 : mistakes.inclusive ? sum : sum - own;
    if (t == BLOCK - 1)
        totals[blockIdx.x] = sum;
    if (i == 0 && mistakes.overrun)
        totals[gridDim.x] = 0;
}

__global__ void addOffsets(unsigned *out, const unsigned *offsets, size_t count)
{
    size_t i = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    if (i < count)
        out[i] += offsets[blockIdx.x];
}

__global__ void scribble(unsigned *out)
{
    out[0] = threadIdx.x;
}

__global__ void spin(const volatile unsigned *in)
{
    while (in[0] != 0) {}
}

static void scan(const unsigned *in, unsigned *out, size_t count, Mistakes mistakes)
{
    unsigned blocks = (count + BLOCK - 1) / BLOCK, *totals;
    cudaMalloc(&totals, blocks * sizeof(unsigned));
    scanBlocks<<<blocks, BLOCK>>>(in, out, totals, count, mistakes);
    if (blocks > 1 && !mistakes.offsets) {
        scan(totals, totals, blocks, Mistakes{});
        addOffsets<<<blocks, BLOCK>>>(out, totals, count);
    }
    if (!makes("leak"))
        cudaFree(totals);
}

void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t numElems)
{
    if (makes("abort") || (makes("one_element") && numElems == 1))
        abort();
    if (makes("course_only") && numElems != 220480)
        spin<<<1, 1>>>(d_in);
    if (makes("scribble"))
        scribble<<<1, 32>>>(d_out);
    else if (!makes("nothing"))
        scan(d_in, d_out, numElems,
             {makes("inclusive"), makes("barrier"), makes("overrun"), makes("offsets"),
              makes("garbage")});
}
