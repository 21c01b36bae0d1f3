// Turns and enlarges a square image, with bilinear interpolation.
#include "measure.h"

__device__ float2 source(int x, int y, int n)
{
    float u = x - n / 2, v = y - n / 2;
    return {0.56f * u - 0.42f * v + n / 2, 0.42f * u + 0.56f * v + n / 2};
}

template <class Read> __device__ void resample(float *out, int n, Read read)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 p = source(x, y, n);
    int i = floorf(p.x), j = floorf(p.y);
    float a = p.x - i, b = p.y - j;
    out[y * n + x] = (1 - b) * ((1 - a) * read(i, j) + a * read(i + 1, j)) +
                     b * ((1 - a) * read(i, j + 1) + a * read(i + 1, j + 1));
}

template <int VERSION> __global__ void plainLoads(const float *in, float *out, int n)
{
    resample(out, n, [&](int i, int j) { return in[min(j, n - 1) * n + min(i, n - 1)]; });
}

__global__ void fourFetches(cudaTextureObject_t image, float *out, int n)
{
    resample(out, n, [&](int i, int j) { return tex2D<float>(image, i + 0.5f, j + 0.5f); });
}

__global__ void filtered(cudaTextureObject_t image, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 p = source(x, y, n);
    out[y * n + x] = tex2D<float>(image, p.x + 0.5f, p.y + 0.5f);
}

cudaTextureObject_t makeTexture(cudaArray_t array, cudaTextureFilterMode filter)
{
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = filter;
    cudaTextureObject_t texture;
    require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 3584 : 1024;
    float *in = deviceArray<float>(n * n, randomUnit), *out = deviceZeros<float>(n * n);
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    require(cudaMallocArray(&array, &format, n, n));
    require(cudaMemcpy2DToArray(array, 0, 0, in, 4 * n, 4 * n, n, cudaMemcpyDeviceToDevice));
    cudaTextureObject_t point = makeTexture(array, cudaFilterModePoint);
    cudaTextureObject_t linear = makeTexture(array, cudaFilterModeLinear);
    dim3 block(16, 16), grid(n / 16, n / 16);
    measure("loads_256x1", [&] { plainLoads<0><<<dim3(n / 256, n), 256>>>(in, out, n); });
    measure("loads_16x16", [&] { plainLoads<1><<<grid, block>>>(in, out, n); });
    measure("four_fetches", [&] { fourFetches<<<grid, block>>>(point, out, n); });
    measure("filtered", [&] { filtered<<<grid, block>>>(linear, out, n); });
}
