// Sums each line of a square matrix: its rows, or its columns.
#include "measure.h"

__global__ void threadPerRow(const float *a, float *sums, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[row * n + j];
    sums[row] = sum;
}

__global__ void threadPerColumn(const float *a, float *sums, int n)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[j * n + column];
    sums[column] = sum;
}

template <bool COLUMNS> __global__ void warpPerLine(const float *a, float *sums, int n)
{
    int line = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int j = lane; j < n; j += 32)
        sum += COLUMNS ? a[j * n + line] : a[line * n + j];
    sum = warpSum(sum);
    if (lane == 0)
        sums[line] = sum;
}

// A thread sums 64 values of a column, and adds them to its total.
__global__ void columnPieces(const float *a, float *sums, int n)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < 64; j++)
        sum += a[(blockIdx.y * 64 + j) * n + column];
    atomicAdd(&sums[column], sum);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 5120 : 1536;
    float *a = deviceArray<float>(n * n, randomUnit), *sums = deviceZeros<float>(n);
    measure("thread_per_row", [&] { threadPerRow<<<n / 256, 256>>>(a, sums, n); });
    measure("thread_per_column", [&] { threadPerColumn<<<n / 256, 256>>>(a, sums, n); });
    measure("warp_per_column", [&] { warpPerLine<true><<<n / 8, 256>>>(a, sums, n); });
    measure("warp_per_row", [&] { warpPerLine<false><<<n / 8, 256>>>(a, sums, n); });
    measure("column_pieces", [&] { columnPieces<<<dim3(n / 256, n / 64), 256>>>(a, sums, n); });
}
