// A warp for each row: its lanes take the entries in turn, and shuffles add up their sums.
#include "cs344.h"

constexpr int WARP = 32, ROWS_PER_BLOCK = 8;

__global__ void multiplyRows(const unsigned *rowStart, const unsigned *columns, const float *values,
                             const float *x, float *y, size_t numRows)
{
    size_t row = (size_t)blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    unsigned lane = threadIdx.x;
    if (row >= numRows) // for a whole warp, or for none of it
        return;

    float sum = 0;
    for (unsigned entry = rowStart[row] + lane; entry < rowStart[row + 1]; entry += WARP)
        sum += values[entry] * x[columns[entry]];

    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (lane == 0)
        y[row] = sum;
}

void your_spmv(const unsigned *d_rowStart, const unsigned *d_columns, const float *d_values,
               const float *d_x, float *d_y, size_t numRows, size_t numEntries)
{
    size_t blocks = (numRows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    multiplyRows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(d_rowStart, d_columns, d_values, d_x, d_y,
                                                         numRows);
    checkCudaErrors(cudaGetLastError());
}
