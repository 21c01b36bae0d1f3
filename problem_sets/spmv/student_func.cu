// A sparse matrix times a vector. The lesson is problem_sets/spmv/README.md.
//
// Row r has the entries e from d_rowStart[r] up to, but not including, d_rowStart[r + 1]. Set
// d_y[r] to the sum of their d_values[e] * d_x[d_columns[e]].
#include "cs344.h"

__global__ void multiplyRows(const unsigned *rowStart, const unsigned *columns, const float *values,
                             const float *x, float *y, size_t numRows)
{
    // TODO: let the lanes of a warp share the entries of a row, and add up their sums.
}

// All arrays are on the device. A row may be empty, or hold most of the entries.
void your_spmv(const unsigned *d_rowStart, const unsigned *d_columns, const float *d_values,
               const float *d_x, float *d_y, size_t numRows, size_t numEntries)
{
    // TODO: launch a warp for each row.
}
