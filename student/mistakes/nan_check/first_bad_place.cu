// expect: memset_value
// why: cudaMemset sets each byte to the low byte of INT_MAX, so the minimum starts at -1.
// case: tiny
#include <climits>

#include "cs344.h"

__global__ void findFirst(const float *values, int count, int *first)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && !isfinite(values[i]))
        atomicMin(first, i);
}

bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)
{
    int count = numRows * numCols, first, *d_first;
    checkCudaErrors(cudaMalloc(&d_first, sizeof(int)));
    checkCudaErrors(cudaMemset(d_first, INT_MAX, sizeof(int))); // <- fault
    findFirst<<<(count + 255) / 256, 256>>>(d_matrix, count, d_first);
    checkCudaErrors(cudaMemcpy(&first, d_first, sizeof(int), cudaMemcpyDeviceToHost));
    checkCudaErrors(cudaFree(d_first));
    return first < count;
}
