// Step 1: a thread for each row. The stores are coalesced, and the loads go down a column.
#include "cs344.h"

__global__ void transpose(const float *in, float *out, size_t numRows, size_t numCols)
{
    size_t row = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row < numRows)
        for (size_t col = 0; col < numCols; col++)
            out[col * numRows + row] = in[row * numCols + col];
}

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    transpose<<<(numRows + 127) / 128, 128>>>(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
