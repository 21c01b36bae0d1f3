// expect: race
// why: a thread writes its slot while its partner may still be reading it
// case: tiny
#include "cs344.h"

__global__ void batcherBitonicMergesort64(float *d_out, const float *d_in)
{
    extern __shared__ float slots[];
    int t = threadIdx.x;
    slots[t] = d_in[t];
    __syncthreads();
    for (int run = 2; run <= 64; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            float mine = slots[t], other = slots[t ^ gap]; // <- fault
            bool takesLow = !(t & gap) == !(t & run);
            slots[t] = takesLow ? fminf(mine, other) : fmaxf(mine, other); // <- fault
            __syncthreads();
        }
    }
    d_out[t] = slots[t];
}
