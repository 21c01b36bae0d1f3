// A block's values go into shared memory, between the two values of its halo.
#include "cs344.h"

__global__ void smooth_shared(float *v_new, const float *v)
{
    extern __shared__ float tile[];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned last = gridDim.x * blockDim.x - 1;
    unsigned slot = threadIdx.x + 1;

    tile[slot] = v[i];
    if (threadIdx.x == 0)
        tile[slot - 1] = v[i == 0 ? i : i - 1];
    if (threadIdx.x == blockDim.x - 1)
        tile[slot + 1] = v[i == last ? i : i + 1];
    __syncthreads();

    v_new[i] = 0.25f * tile[slot - 1] + 0.5f * tile[slot] + 0.25f * tile[slot + 1];
}
