// Softmax of each row. The lesson is problem_sets/softmax/README.md.
//
// Each value x becomes exp(x), divided by the sum of those over its row.
#include "cs344.h"

__global__ void softmaxRows(const float *in, float *out, size_t numRows, size_t numCols)
{
    // TODO: let a warp find the largest value of its row and the sum of exp(x - largest), and then
    // write the row.
}

// Both arrays are on the device. Values may be as large as 10,000, and some may be -infinity.
void your_softmax(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    // TODO: launch a warp for each row.
}
