// A block works out one tile of C. It walks along k, and in each step multiplies a tile of A by a
// tile of B in shared memory, so that each value that it loads serves TILE products.
#include "cs344.h"

constexpr int TILE = 32;

__global__ void multiply(const float *a, const float *b, float *c, size_t m, size_t n, size_t k)
{
    __shared__ float aTile[TILE][TILE], bTile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    size_t row = (size_t)blockIdx.y * TILE + y, col = (size_t)blockIdx.x * TILE + x;

    float sum = 0;
    for (size_t start = 0; start < k; start += TILE) {
        // Zeros stand in for what lies past an edge, and add nothing.
        aTile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        bTile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
        __syncthreads();

        for (int i = 0; i < TILE; i++)
            sum += aTile[y][i] * bTile[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    dim3 blocks((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    multiply<<<blocks, dim3(TILE, TILE)>>>(d_a, d_b, d_c, m, n, k);
    checkCudaErrors(cudaGetLastError());
}
