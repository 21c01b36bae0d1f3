// expect: wrong_free
// why: The flag lies in device memory, which free() knows nothing of. What cudaMalloc gives goes back through cudaFree.
// case: tiny
#include <stdlib.h>

#include "cs344.h"

__global__ void search(const float *matrix, size_t n, int *found)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && !isfinite(matrix[i]))
        atomicOr(found, 1);
}

bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)
{
    size_t n = numRows * numCols;
    int *d_found, *h_found = (int *)calloc(1, sizeof(int));
    checkCudaErrors(cudaMalloc(&d_found, sizeof(int)));
    checkCudaErrors(cudaMemcpy(d_found, h_found, sizeof(int), cudaMemcpyHostToDevice));
    search<<<(n + 255) / 256, 256>>>(d_matrix, n, d_found);
    checkCudaErrors(cudaMemcpy(h_found, d_found, sizeof(int), cudaMemcpyDeviceToHost));
    bool found = *h_found;
    free(h_found);
    free(d_found); // <- fault
    return found;
}
