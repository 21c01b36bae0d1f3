// Bitonic sort with a thread for each value. In a step, each thread and its partner look at both of
// their values, and one keeps the smaller and the other the larger.
#include "cs344.h"

__global__ void batcherBitonicMergesort64(float *d_out, const float *d_in)
{
    extern __shared__ float values[];
    unsigned t = threadIdx.x;
    float mine = d_in[t];

    for (unsigned run = 2; run <= 64; run *= 2) {
        bool ascends = (t & run) == 0;
        for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            values[t] = mine;
            __syncthreads();
            float other = values[t ^ distance];
            __syncthreads();
            bool isLeft = (t & distance) == 0;
            mine = isLeft == ascends ? fminf(mine, other) : fmaxf(mine, other);
        }
    }
    d_out[t] = mine;
}
