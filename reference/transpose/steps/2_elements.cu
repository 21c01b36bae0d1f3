// Step 2: a thread for each element. The loads are coalesced, and the stores go down a column.
#include "cs344.h"

__global__ void transpose(const float *in, float *out, size_t numRows, size_t numCols)
{
    size_t row = (size_t)blockIdx.y * blockDim.y + threadIdx.y;
    size_t col = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row < numRows && col < numCols)
        out[col * numRows + row] = in[row * numCols + col];
}

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    dim3 blocks((numCols + 31) / 32, (numRows + 7) / 8);
    transpose<<<blocks, dim3(32, 8)>>>(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
