// Transposing a matrix. The lesson is problem_sets/transpose/README.md.
//
// Row r, column c of d_in becomes row c, column r of d_out. Both lie in memory row by row.
#include "cs344.h"

__global__ void transpose(const float *in, float *out, size_t numRows, size_t numCols)
{
    // TODO: read this block's tile into shared memory, and write it out the other way round.
}

// Both arrays are on the device. d_in is numRows x numCols, and d_out is numCols x numRows.
void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    // TODO: launch a block for each tile.
}
