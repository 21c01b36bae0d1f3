// Multiplying matrices. The lesson is problem_sets/matmul/README.md.
//
// Set C[row][col] to the sum over i of A[row][i] * B[i][col]. All three lie in memory row by row.
#include "cs344.h"

__global__ void multiply(const float *a, const float *b, float *c, size_t m, size_t n, size_t k)
{
    // TODO: walk along k a tile at a time. Load a tile of A and one of B into shared memory, and
    // add their product to this block's tile of C.
}

// All three arrays are on the device. A is m x k, B is k x n, and C is m x n.
void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    // TODO: launch a block for each tile of C.
}
