// C = A B, for square matrices in single precision.
#include "measure.h"

template <bool SWAPPED> __global__ void naive(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int row = SWAPPED ? i : j, column = SWAPPED ? j : i;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

template <int T> __global__ void tiled(const float *a, const float *b, float *c, int n)
{
    __shared__ float left[T][T], right[T][T];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * T + y, column = blockIdx.x * T + x;
    float sum = 0;
    for (int start = 0; start < n; start += T) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < T; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// A block of 16 by 16 threads makes 64 by 64 results, 4 by 4 in each thread.
__global__ void registerTiles(const float *a, const float *b, float *c, int n)
{
    __shared__ float left[64][16], right[16][64];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, side = blockIdx.x * 64;
    float sum[4][4] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 64; i += 16) {
            left[y + i][x] = a[(top + y + i) * n + start + x];
            right[y][x + i] = b[(start + y) * n + side + x + i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] += left[4 * y + i][k] * right[k][4 * x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(top + 4 * y + i) * n + side + 4 * x + j] = sum[i][j];
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 640 : 256;
    float *a = deviceArray<float>(2 * n * n, randomUnit), *b = a + n * n;
    float *c = deviceZeros<float>(n * n);
    auto square = [](int side) { return dim3(side, side); };
    measure("x_down_columns", [&] { naive<true><<<square(n / 32), square(32)>>>(a, b, c, n); });
    measure("naive", [&] { naive<false><<<square(n / 16), square(16)>>>(a, b, c, n); });
    measure("tiles_16", [&] { tiled<16><<<square(n / 16), square(16)>>>(a, b, c, n); });
    measure("tiles_32", [&] { tiled<32><<<square(n / 32), square(32)>>>(a, b, c, n); });
    measure("register_tiles", [&] { registerTiles<<<square(n / 64), square(16)>>>(a, b, c, n); });
}
