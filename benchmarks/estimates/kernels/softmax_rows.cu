// The softmax of each row of a matrix.
#include "measure.h"

__global__ void threadPerRow(const float *in, float *out, int width)
{
    int base = (blockIdx.x * blockDim.x + threadIdx.x) * width;
    float top = -INFINITY, total = 0;
    for (int j = 0; j < width; j++)
        top = fmaxf(top, in[base + j]);
    for (int j = 0; j < width; j++)
        total += expf(in[base + j] - top);
    for (int j = 0; j < width; j++)
        out[base + j] = expf(in[base + j] - top) / total;
}

template <bool MAX> __device__ float overBlock(float value)
{
    __shared__ float parts[256];
    int t = threadIdx.x;
    parts[t] = value;
    __syncthreads();
    for (int step = 128; step > 0; step /= 2) {
        if (t < step)
            parts[t] = MAX ? fmaxf(parts[t], parts[t + step]) : parts[t] + parts[t + step];
        __syncthreads();
    }
    return parts[0];
}

__global__ void blockPerRow(const float *in, float *out, int width)
{
    int base = blockIdx.x * width;
    float top = -INFINITY, total = 0;
    for (int j = threadIdx.x; j < width; j += 256)
        top = fmaxf(top, in[base + j]);
    top = overBlock<true>(top);
    for (int j = threadIdx.x; j < width; j += 256)
        total += out[base + j] = expf(in[base + j] - top);
    total = overBlock<false>(total);
    for (int j = threadIdx.x; j < width; j += 256)
        out[base + j] /= total;
}

// One pass finds both the maximum and the total, which it rescales when the maximum grows.
__global__ void warpOnline(const float *in, float *out, int width)
{
    int base = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * width, lane = threadIdx.x % 32;
    float mine = -INFINITY, total = 0;
    for (int j = lane; j < width; j += 32) {
        float x = in[base + j], next = fmaxf(mine, x);
        total = total * __expf(mine - next) + __expf(x - next);
        mine = next;
    }
    float top = mine;
    for (int distance = 16; distance > 0; distance /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, distance));
    float scale = 1 / warpSum(total * __expf(mine - top));
    for (int j = lane; j < width; j += 32)
        out[base + j] = __expf(in[base + j] - top) * scale;
}

int main(int argc, char **argv)
{
    int rows = isLarge(argc, argv) ? 8192 : 1536, width = isLarge(argc, argv) ? 2000 : 1000;
    float *in = deviceArray<float>(rows * width, [](size_t i) { return 8 * randomUnit(i); });
    float *out = deviceZeros<float>(rows * width);
    measure("thread_per_row", [&] { threadPerRow<<<rows / 64, 64>>>(in, out, width); });
    measure("block_per_row", [&] { blockPerRow<<<rows, 256>>>(in, out, width); });
    measure("warp_online", [&] { warpOnline<<<rows / 4, 128>>>(in, out, width); });
}
