#include "cs344.h"

__global__ void throughTile(const float *in, float *out, size_t rows, size_t cols)
{
    __shared__ float tile[32][33];
    size_t top = blockIdx.y * 32, left = blockIdx.x * 32;
    unsigned x = threadIdx.x, y = threadIdx.y;
    if (top + y < rows && left + x < cols)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (left + y < cols && top + x < rows)
        out[(left + y) * rows + top + x] = tile[x][y];
}

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    dim3 grid((cols + 31) / 32, (rows + 31) / 32);
    throughTile<<<grid, dim3(32, 32)>>>(d_in, d_out, rows, cols);
}
