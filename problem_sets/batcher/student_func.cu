// Bitonic sort of 64 values in one block. The lesson is problem_sets/batcher/README.md.
//
// Write the values of d_in to d_out, from small to large.
#include "cs344.h"

// The grader launches it as <<<1, 64, 64 * sizeof(float)>>>.
__global__ void batcherBitonicMergesort64(float *d_out, const float *d_in)
{
    extern __shared__ float values[];
    unsigned t = threadIdx.x;
    values[t] = d_in[t];
    __syncthreads();

    // TODO: merge runs of 1 into runs of 2, those into runs of 4, and so on up to 64.

    d_out[t] = values[t];
}
