// expect: uninitialized_read
// why: a fragment starts as garbage, like any local variable, and fill_fragment is missing
// case: tiny
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda::wmma;
typedef __nv_bfloat16 bf16;

__global__ void tiles(const bf16 *a, const bf16 *bT, bf16 *c, int n, int k)
{
    __shared__ alignas(32) float tile[256];
    fragment<matrix_a, 16, 16, 16, bf16, row_major> fromA;
    fragment<matrix_b, 16, 16, 16, bf16, col_major> fromB;
    fragment<accumulator, 16, 16, 16, float> sums; // <- fault
    for (int i = 0; i < k; i += 16) {
        load_matrix_sync(fromA, a + blockIdx.y * 16 * k + i, k);
        load_matrix_sync(fromB, bT + blockIdx.x * 16 * k + i, k);
        mma_sync(sums, fromA, fromB, sums); // <- fault
    }
    store_matrix_sync(tile, sums, 16, mem_row_major); // <- fault
    __syncwarp();
    for (int i = threadIdx.x; i < 256; i += 32)
        c[(blockIdx.y * 16 + i / 16) * n + blockIdx.x * 16 + i % 16] = tile[i];
}

void your_tensor_matmul(const bf16 *d_a, const bf16 *d_bT, bf16 *d_c, size_t m, size_t n, size_t k)
{
    tiles<<<dim3(n / 16, m / 16), 32>>>(d_a, d_bT, d_c, n, k);
}
