// expect: requirement
// why: the results are right, but the thread with the longest row works on alone
// case: course
#include "cs344.h"

__global__ void rows(const unsigned *start, const unsigned *columns, const float *values,
                     const float *x, float *y, size_t count)
{
    size_t row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count)
        return;
    float sum = 0;
    for (unsigned e = start[row]; e < start[row + 1]; e++)
        sum += values[e] * x[columns[e]]; // <- fault
    y[row] = sum;
}

void your_spmv(const unsigned *d_rowStart, const unsigned *d_columns, const float *d_values,
               const float *d_x, float *d_y, size_t numRows, size_t numEntries)
{
    rows<<<(numRows + 255) / 256, 256>>>(d_rowStart, d_columns, d_values, d_x, d_y, numRows);
}
