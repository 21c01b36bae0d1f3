// expect: unsupported
// why: Not a mistake: the simulator lacks this instruction, says so, and leaves the grading to a GPU.
// case: tiny
#include "cs344.h"

__global__ void count(const unsigned *values, unsigned *histogram, unsigned n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    asm volatile("wgmma.fence.sync.aligned;"); // <- fault
    if (i < n)
        atomicAdd(&histogram[values[i]], 1);
}

void computeHistogram(const unsigned *d_vals, unsigned *d_histo, unsigned numBins, unsigned numElems)
{
    count<<<(numElems + 255) / 256, 256>>>(d_vals, d_histo, numElems);
}
