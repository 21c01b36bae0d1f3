// Filters a signal with 15 taps. The input has 14 more samples than the output.
#include "measure.h"

constexpr int TAPS = 15, BLOCK = 256;
__constant__ float constantTaps[TAPS];

__global__ void sumInMemory(const float *in, const float *taps, float *out, int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 0;
    for (int j = 0; j < width; j++)
        out[i] += in[i + j] * taps[j];
}

__global__ void constantWeights(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        sum += in[i + j] * constantTaps[j];
    out[i] = sum;
}

__global__ void sharedTile(const float *in, float *out)
{
    __shared__ float tile[BLOCK + TAPS - 1];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    tile[t] = in[i];
    if (t < TAPS - 1)
        tile[BLOCK + t] = in[BLOCK + i];
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        sum += tile[t + j] * constantTaps[j];
    out[i] = sum;
}

// Four outputs from one window in registers.
__global__ void fourOutputs(const float4 *in, float4 *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float window[20], sum[4] = {};
    for (int j = 0; j < 5; j++) {
        float4 v = in[i + j];
        window[4 * j] = v.x, window[4 * j + 1] = v.y;
        window[4 * j + 2] = v.z, window[4 * j + 3] = v.w;
    }
    for (int k = 0; k < 4; k++)
        for (int j = 0; j < TAPS; j++)
            sum[k] += window[k + j] * constantTaps[j];
    out[i] = {sum[0], sum[1], sum[2], sum[3]};
}

int main(int argc, char **argv)
{
    int blocks = isLarge(argc, argv) ? 48000 : 4000, n = blocks * BLOCK;
    float *in = deviceArray<float>(n + 16, randomUnit), *out = deviceZeros<float>(n);
    float *taps = deviceArray<float>(TAPS, randomUnit);
    require(cudaMemcpyToSymbol(constantTaps, taps, 4 * TAPS, 0, cudaMemcpyDeviceToDevice));
    measure("sum_in_memory", [&] { sumInMemory<<<blocks, BLOCK>>>(in, taps, out, TAPS); });
    measure("constant", [&] { constantWeights<<<blocks, BLOCK>>>(in, out); });
    measure("shared_tile", [&] { sharedTile<<<blocks, BLOCK>>>(in, out); });
    measure("four_outputs", [&] {
        fourOutputs<<<blocks / 4, BLOCK>>>((float4 *)in, (float4 *)out);
    });
}
