// y = a * x + y
#include "measure.h"

__global__ void onePerThread(const float *x, float *y, float a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

template <int VERSION> __global__ void gridStride(const float *x, float *y, float a, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a * x[i] + y[i];
}

__global__ void inFours(const float4 *x, float4 *y, float a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 u = x[i], v = y[i];
    y[i] = {a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w};
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1 << 24 : 1 << 21;
    float *x = deviceArray<float>(n, randomUnit), *y = deviceArray<float>(n, randomUnit);
    measure("8_blocks", [&] { gridStride<0><<<8, 256>>>(x, y, 0.5f, n); });
    measure("grid_stride", [&] { gridStride<1><<<1024, 256>>>(x, y, 0.5f, n); });
    measure("one_per_thread", [&] { onePerThread<<<n / 256, 256>>>(x, y, 0.5f, n); });
    measure("float4", [&] { inFours<<<n / 1024, 256>>>((float4 *)x, (float4 *)y, 0.5f); });
}
