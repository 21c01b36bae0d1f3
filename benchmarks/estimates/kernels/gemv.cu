// y = A x, for a square matrix stored by rows.
#include "measure.h"

__global__ void threadPerRow(const float *a, const float *x, float *y, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[row * n + j] * x[j];
    y[row] = sum;
}

__global__ void warpPerRow(const float *a, const float *x, float *y, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = threadIdx.x; j < n; j += 32)
        sum += a[row * n + j] * x[j];
    sum = warpSum(sum);
    if (threadIdx.x == 0)
        y[row] = sum;
}

__global__ void blockPerRow(const float *a, const float *x, float *y, int n)
{
    __shared__ float sums[256];
    int t = threadIdx.x;
    float sum = 0;
    for (int j = t; j < n; j += 256)
        sum += a[blockIdx.x * n + j] * x[j];
    sums[t] = sum;
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (t < step)
            sums[t] += sums[t + step];
    }
    if (t == 0)
        y[blockIdx.x] = sums[0];
}

__global__ void inFours(const float4 *a, const float4 *x, float *y, int fours)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = threadIdx.x; j < fours; j += 32) {
        float4 u = a[row * fours + j], v = x[j];
        sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    }
    sum = warpSum(sum);
    if (threadIdx.x == 0)
        y[row] = sum;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 6000 : 1600;
    float *a = deviceArray<float>(n * n, randomUnit), *x = deviceArray<float>(n, randomUnit);
    float *y = deviceZeros<float>(n);
    dim3 grid(1, n / 4), block(32, 4);
    measure("thread_per_row", [&] { threadPerRow<<<(n + 127) / 128, 128>>>(a, x, y, n); });
    measure("warp_per_row", [&] { warpPerRow<<<grid, block>>>(a, x, y, n); });
    measure("block_per_row", [&] { blockPerRow<<<n, 256>>>(a, x, y, n); });
    measure("float4", [&] { inFours<<<grid, block>>>((float4 *)a, (float4 *)x, y, n / 4); });
}
