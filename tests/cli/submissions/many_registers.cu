// A nan_check whose threads keep 96 sums each, in blocks of 1024.
#include "cs344.h"

__global__ void sumInTurns(const float *values, int count, int *found)
{
    float sums[96] = {};
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
#pragma unroll
        for (int k = 0; k < 96; k++)
            sums[k] = sums[k] * (values[i] * 0) + k;
    }
#pragma unroll
    for (int k = 0; k < 96; k++)
        if (isnan(sums[k]))
            atomicOr(found, 1 << k % 31);
}

bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)
{
    int found, *d_found;
    cudaMalloc(&d_found, sizeof(int));
    cudaMemset(d_found, 0, sizeof(int));
    sumInTurns<<<1, 1024>>>(d_matrix, numRows * numCols, d_found); // launches
    cudaMemcpy(&found, d_found, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(d_found);
    return found;
}
