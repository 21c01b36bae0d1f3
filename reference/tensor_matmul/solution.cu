// A warp works out one tile of C. It walks along k, and the tensor cores add each pair of tiles to
// its sums.
#include <cuda_bf16.h>
#include <mma.h>

#include "cs344.h"

using namespace nvcuda;

constexpr int TILE = 16, WARP = 32, WARPS = 4;

__global__ void multiply(const __nv_bfloat16 *a, const __nv_bfloat16 *bT, __nv_bfloat16 *c,
                         size_t m, size_t n, size_t k)
{
    size_t top = ((size_t)blockIdx.y * WARPS + threadIdx.y) * TILE,
           left = (size_t)blockIdx.x * TILE;
    if (top >= m) // for a whole warp, or for none of it
        return;

    wmma::fragment<wmma::matrix_a, TILE, TILE, TILE, __nv_bfloat16, wmma::row_major> aTile;
    wmma::fragment<wmma::matrix_b, TILE, TILE, TILE, __nv_bfloat16, wmma::col_major> bTile;
    wmma::fragment<wmma::accumulator, TILE, TILE, TILE, float> sums;
    wmma::fill_fragment(sums, 0);
    for (size_t start = 0; start < k; start += TILE) {
        wmma::load_matrix_sync(aTile, a + top * k + start, k);
        wmma::load_matrix_sync(bTile, bT + left * k + start, k);
        wmma::mma_sync(sums, aTile, bTile, sums);
    }

    // Only in memory do the sums have known places, from which to round them.
    __shared__ alignas(32) float tiles[WARPS][TILE * TILE];
    float *tile = tiles[threadIdx.y];
    wmma::store_matrix_sync(tile, sums, TILE, wmma::mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x; i < TILE * TILE; i += WARP)
        c[(top + i / TILE) * n + left + i % TILE] = __float2bfloat16(tile[i]);
}

void your_tensor_matmul(const __nv_bfloat16 *d_a, const __nv_bfloat16 *d_bT, __nv_bfloat16 *d_c,
                        size_t m, size_t n, size_t k)
{
    dim3 blocks(n / TILE, (m / TILE + WARPS - 1) / WARPS);
    multiply<<<blocks, dim3(WARP, WARPS)>>>(d_a, d_bT, d_c, m, n, k);
    checkCudaErrors(cudaGetLastError());
}
