// Filters a square image with 7 by 7 weights, taking zeros outside it.
#include "measure.h"

constexpr int R = 3, WIDTH = 2 * R + 1;
__constant__ float constantWeights[WIDTH * WIDTH];

__device__ float pixel(const float *in, int x, int y, int n)
{
    return x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
}

__global__ void globalWeights(const float *in, const float *weights, float *out, int n, int r)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j <= 2 * r; j++)
        for (int i = 0; i <= 2 * r; i++)
            sum += pixel(in, x + i - r, y + j - r, n) * weights[j * (2 * r + 1) + i];
    out[y * n + x] = sum;
}

__global__ void fromConstant(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < WIDTH; j++)
        for (int i = 0; i < WIDTH; i++)
            sum += pixel(in, x + i - R, y + j - R, n) * constantWeights[j * WIDTH + i];
    out[y * n + x] = sum;
}

// A block of 32 by 8 threads, each with ROWS outputs one under another.
template <int ROWS> __global__ void sharedTile(const float *in, float *out, int n)
{
    __shared__ float tile[8 * ROWS + 2 * R][32 + 2 * R];
    int left = blockIdx.x * 32, top = blockIdx.y * 8 * ROWS;
    for (int j = threadIdx.y; j < 8 * ROWS + 2 * R; j += 8)
        for (int i = threadIdx.x; i < 32 + 2 * R; i += 32)
            tile[j][i] = pixel(in, left + i - R, top + j - R, n);
    __syncthreads();
    int x = threadIdx.x, y = threadIdx.y * ROWS;
    float sum[ROWS] = {};
#pragma unroll
    for (int k = 0; k < ROWS; k++)
        for (int j = 0; j < WIDTH; j++)
            for (int i = 0; i < WIDTH; i++)
                sum[k] += tile[y + k + j][x + i] * constantWeights[j * WIDTH + i];
    for (int k = 0; k < ROWS; k++)
        out[(top + y + k) * n + left + x] = sum[k];
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1760 : 512;
    float *in = deviceArray<float>(n * n, randomUnit), *out = deviceZeros<float>(n * n);
    float *w = deviceArray<float>(WIDTH * WIDTH, randomUnit);
    require(cudaMemcpyToSymbol(constantWeights, w, 4 * WIDTH * WIDTH, 0, cudaMemcpyDeviceToDevice));
    dim3 block(32, 8), grid(n / 32, n / 8);
    measure("global_weights", [&] { globalWeights<<<grid, block>>>(in, w, out, n, R); });
    measure("constant", [&] { fromConstant<<<grid, block>>>(in, out, n); });
    measure("shared_tile", [&] { sharedTile<1><<<grid, block>>>(in, out, n); });
    measure("four_rows", [&] { sharedTile<4><<<dim3(n / 32, n / 32), block>>>(in, out, n); });
}
