// A block turns a tile round in shared memory, so loads and stores both run along rows. One spare
// word in each row of the tile spreads a column over all the banks.
#include "cs344.h"

constexpr int TILE = 32, BLOCK_ROWS = 8;

__global__ void transpose(const float *in, float *out, size_t numRows, size_t numCols)
{
    __shared__ float tile[TILE][TILE + 1];
    size_t top = (size_t)blockIdx.y * TILE, left = (size_t)blockIdx.x * TILE;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (top + y < numRows && left + x < numCols)
            tile[y][x] = in[(top + y) * numCols + left + x];
    __syncthreads();

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (left + y < numCols && top + x < numRows)
            out[(left + y) * numRows + top + x] = tile[x][y];
}

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    dim3 blocks((numCols + TILE - 1) / TILE, (numRows + TILE - 1) / TILE);
    transpose<<<blocks, dim3(TILE, BLOCK_ROWS)>>>(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
