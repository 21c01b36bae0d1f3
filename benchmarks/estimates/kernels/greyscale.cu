// Turns an RGBA image into its brightness.
#include "measure.h"

template <class T, bool SWAPPED>
__global__ void weighted(const uchar4 *in, unsigned char *out, int w, int h)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int x = SWAPPED ? j : i, y = SWAPPED ? i : j;
    if (x >= w || y >= h)
        return;
    uchar4 p = in[y * w + x];
    out[y * w + x] = T(0.299) * p.x + T(0.587) * p.y + T(0.114) * p.z;
}

__global__ void blockPerPixel(const uchar4 *in, unsigned char *out)
{
    int i = blockIdx.y * gridDim.x + blockIdx.x;
    uchar4 p = in[i];
    out[i] = 0.299f * p.x + 0.587f * p.y + 0.114f * p.z;
}

__device__ unsigned char grey(unsigned p)
{
    return (77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255)) >> 8;
}

__global__ void integerFours(const uint4 *in, uchar4 *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    uint4 p = in[i];
    out[i] = {grey(p.x), grey(p.y), grey(p.z), grey(p.w)};
}

int main(int argc, char **argv)
{
    int w = isLarge(argc, argv) ? 2560 : 640, h = w * 3 / 4, n = w * h;
    uchar4 *in = (uchar4 *)deviceArray<unsigned>(n, randomBits);
    auto *out = deviceZeros<unsigned char>(n);
    dim3 wide(32, 8), square(8, 8);
    measure("blocks_1x1", [&] { blockPerPixel<<<dim3(w, h), 1>>>(in, out); });
    measure("x_down_columns", [&] {
        weighted<float, true><<<dim3(h / 32, w / 8), wide>>>(in, out, w, h);
    });
    measure("float_8x8", [&] {
        weighted<float, false><<<dim3(w / 8, h / 8), square>>>(in, out, w, h);
    });
    measure("double_32x8", [&] {
        weighted<double, false><<<dim3(w / 32, h / 8), wide>>>(in, out, w, h);
    });
    measure("integer_fours", [&] {
        integerFours<<<n / 1024, 256>>>((uint4 *)in, (uchar4 *)out, n / 4);
    });
}
