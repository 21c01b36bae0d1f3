// Copies an array, with threads laid over it in different ways.
#include "measure.h"

// Neighbouring threads are STRIDE words apart, and later blocks fill the gaps.
template <int STRIDE> __global__ void strided(const float *in, float *out, int n)
{
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * STRIDE + blockIdx.y;
    if (i < n)
        out[i] = in[i];
}

template <class T> __global__ void plain(const T *in, T *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i];
}

// Warps straddle sectors.
__global__ void shifted(const float *in, float *out, int n, int offset)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i + offset] = in[i + offset];
}

template <int STRIDE> void copyStrided(const float *in, float *out, int n)
{
    strided<STRIDE><<<dim3(n / STRIDE / 256, STRIDE), 256>>>(in, out, n);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 3 << 22 : 1 << 20;
    float *in = deviceArray<float>(n + 3, randomUnit), *out = deviceZeros<float>(n + 3);
    measure("stride_32", [&] { copyStrided<32>(in, out, n); });
    measure("stride_8", [&] { copyStrided<8>(in, out, n); });
    measure("stride_2", [&] { copyStrided<2>(in, out, n); });
    measure("bytes", [&] { plain<<<n / 64, 256>>>((char *)in, (char *)out, 4 * n); });
    measure("offset_3", [&] { shifted<<<n / 256, 256>>>(in, out, n, 3); });
    measure("16_bytes", [&] { plain<<<n / 1024, 256>>>((float4 *)in, (float4 *)out, n / 4); });
}
