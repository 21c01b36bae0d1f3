// expect: race
// why: the store has the bounds check of the load, so it runs past the end of a row into the next
// case: tiny
#include "cs344.h"

__global__ void transpose(const float *in, float *out, int rows, int cols)
{
    __shared__ float tile[32][33];
    int top = blockIdx.y * 32, left = blockIdx.x * 32, x = threadIdx.x, y = threadIdx.y;
    bool inside = top + y < rows && left + x < cols;
    if (inside)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (inside)
        out[(left + y) * rows + top + x] = tile[x][y]; // <- fault
}

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    transpose<<<dim3((numCols + 31) / 32, (numRows + 31) / 32), dim3(32, 32)>>>(d_in, d_out, numRows, numCols);
}
