// Transposes a square matrix.
#include "measure.h"

constexpr int TILE = 32;

__global__ void readRows(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

__global__ void writeRows(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * n + x] = in[x * n + y];
}

// A block is TILE by ROWS threads. With PAD, a column of the tile lies in 32 different banks.
template <int PAD, int ROWS> __global__ void tiled(const float *in, float *out, int n)
{
    __shared__ float tile[TILE][TILE + PAD];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        tile[y + j][x] = in[(top + y + j) * n + left + x];
    __syncthreads();
    for (int j = 0; j < TILE; j += ROWS)
        out[(left + y + j) * n + top + x] = tile[x][y + j];
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 4000 : 1024;
    float *in = deviceArray<float>(n * n, randomUnit), *out = deviceZeros<float>(n * n);
    dim3 grid(n / TILE, n / TILE), full(TILE, TILE), flat(TILE, 8);
    measure("read_rows", [&] { readRows<<<grid, full>>>(in, out, n); });
    measure("write_rows", [&] { writeRows<<<grid, full>>>(in, out, n); });
    measure("shared", [&] { tiled<0, TILE><<<grid, full>>>(in, out, n); });
    measure("padded", [&] { tiled<1, TILE><<<grid, full>>>(in, out, n); });
    measure("four_rows", [&] { tiled<1, 8><<<grid, flat>>>(in, out, n); });
}
