// Evaluates a polynomial of 64 terms at many points.
#include "measure.h"

constexpr int TERMS = 64;
__constant__ float coefficients[TERMS];

__global__ void withPowf(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i], sum = 0;
    // Eight terms at a time, each group scaled by its own power.
    for (int k = 0; k < TERMS; k += 8) {
        float group = 0;
        for (int j = 7; j >= 0; j--)
            group = group * x + coefficients[k + j];
        sum += group * powf(x, k);
    }
    out[i] = sum;
}

// Each thread has CHAINS points under way, whose multiplications do not wait for each other.
template <int CHAINS, int VERSION> __global__ void horner(const float *in, float *out, int n)
{
    int part = n / CHAINS;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < part; i += gridDim.x * blockDim.x) {
        float x[CHAINS], sum[CHAINS] = {};
        for (int c = 0; c < CHAINS; c++)
            x[c] = in[i + c * part];
#pragma unroll
        for (int k = TERMS - 1; k >= 0; k--)
            for (int c = 0; c < CHAINS; c++)
                sum[c] = sum[c] * x[c] + coefficients[k];
        for (int c = 0; c < CHAINS; c++)
            out[i + c * part] = sum[c];
    }
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 3 << 20 : 1 << 18;
    float *in = deviceArray<float>(n, [](size_t i) { return 0.5f + randomUnit(i) / 2; });
    float *out = deviceZeros<float>(n);
    require(cudaMemcpyToSymbol(coefficients, in, 4 * TERMS, 0, cudaMemcpyDeviceToDevice));
    measure("powf", [&] { withPowf<<<n / 256, 256>>>(in, out); });
    measure("few_warps", [&] { horner<1, 0><<<132, 32>>>(in, out, n); });
    measure("few_warps_4_chains", [&] { horner<4, 0><<<132, 32>>>(in, out, n); });
    measure("many_warps", [&] { horner<1, 1><<<n / 256, 256>>>(in, out, n); });
}
