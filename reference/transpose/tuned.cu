// What makes it fast:
//   - Every access moves 16 bytes. A thread loads 4 x 4 values, and turns them round in registers.
//   - A tile is 64 x 64, so memory is read and written in runs of 256 bytes.
//   - The tile is swizzled, not padded: vector v of row r lies at v ^ (r / 4), which keeps vectors
//     aligned and the banks apart.
//   - Blocks that run together go down the input, so that they write whole rows of the output.
#include "cs344.h"
#include "tuning.h"

constexpr int TILE = 64, VECTORS = TILE / 4;

// For sides that are multiples of 4.
__global__ void __launch_bounds__(VECTORS *VECTORS)
    transposeVectors(const float *__restrict__ in, float *__restrict__ out, size_t numRows,
                     size_t numCols)
{
    __shared__ float4 tile[TILE][VECTORS];
    size_t top = (size_t)blockIdx.x * TILE, left = (size_t)blockIdx.y * TILE;
    int x = threadIdx.x, y = threadIdx.y;

    if (top + 4 * y < numRows && left + 4 * x < numCols) {
        float4 rows[4];
        for (int i = 0; i < 4; i++)
            rows[i] = __ldg((const float4 *)&in[(top + 4 * y + i) * numCols + left + 4 * x]);
        tile[4 * x + 0][y ^ x] = {rows[0].x, rows[1].x, rows[2].x, rows[3].x};
        tile[4 * x + 1][y ^ x] = {rows[0].y, rows[1].y, rows[2].y, rows[3].y};
        tile[4 * x + 2][y ^ x] = {rows[0].z, rows[1].z, rows[2].z, rows[3].z};
        tile[4 * x + 3][y ^ x] = {rows[0].w, rows[1].w, rows[2].w, rows[3].w};
    }
    __syncthreads();

    for (int i = 0; i < 4; i++) {
        int row = y + i * VECTORS;
        if (left + row < numCols && top + 4 * x < numRows)
            *(float4 *)&out[(left + row) * numRows + top + 4 * x] = tile[row][x ^ row / 4];
    }
}

// Rows of other lengths do not start at multiples of 16 bytes.
__global__ void transposeFloats(const float *__restrict__ in, float *__restrict__ out,
                                size_t numRows, size_t numCols)
{
    __shared__ float tile[TILE][TILE + 1];
    size_t top = (size_t)blockIdx.x * TILE, left = (size_t)blockIdx.y * TILE;
    int x = threadIdx.x;
#pragma unroll
    for (int band = 0; band < TILE; band += 4) {
        int y = band + threadIdx.y;
        if (top + y < numRows && left + x < numCols)
            tile[x][y] = in[(top + y) * numCols + left + x];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < TILE && left + y < numCols && top + x < numRows; y += 4)
        out[(left + y) * numRows + top + x] = tile[y][x];
}

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    dim3 blocks(piecesOf(numRows, TILE), piecesOf(numCols, TILE));
    if (numRows % 4 == 0 && numCols % 4 == 0)
        transposeVectors<<<blocks, dim3(VECTORS, VECTORS)>>>(d_in, d_out, numRows, numCols);
    else
        transposeFloats<<<blocks, dim3(TILE, 4)>>>(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
