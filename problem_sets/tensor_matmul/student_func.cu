// Multiplying on tensor cores. The lesson is problem_sets/tensor_matmul/README.md.
//
// Set C[row][col] to the sum over i of A[row][i] * bT[col][i], added up in floats.
#include <cuda_bf16.h>
#include <mma.h>

#include "cs344.h"

using namespace nvcuda;

__global__ void multiply(const __nv_bfloat16 *a, const __nv_bfloat16 *bT, __nv_bfloat16 *c,
                         size_t m, size_t n, size_t k)
{
    // TODO: let each warp add up a tile of 16 x 16 with wmma::mma_sync, and round it to bfloat16.
}

// All three arrays are on the device. A is m x k, bT is n x k and C is m x n, all multiples of 16.
void your_tensor_matmul(const __nv_bfloat16 *d_a, const __nv_bfloat16 *d_bT, __nv_bfloat16 *d_c,
                        size_t m, size_t n, size_t k)
{
    // TODO: launch a warp for each tile of C.
}
