// Gives each row of 768 values a mean of 0 and a variance of 1, then scales it.
#include "measure.h"

constexpr int C = 768;

// THREADS is 1 or 32 to a row.
template <int THREADS> __global__ void threePasses(const float *in, const float *gain, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, base = i / THREADS * C, lane = i % THREADS;
    float mean = 0, variance = 0;
    for (int j = lane; j < C; j += THREADS)
        mean += in[base + j];
    mean = (THREADS > 1 ? warpSum(mean) : mean) / C;
    for (int j = lane; j < C; j += THREADS)
        variance += (in[base + j] - mean) * (in[base + j] - mean);
    variance = (THREADS > 1 ? warpSum(variance) : variance) / C;
    float scale = 1 / sqrtf(variance + 1e-5f);
    for (int j = lane; j < C; j += THREADS)
        out[base + j] = (in[base + j] - mean) * scale * gain[j];
}

__global__ void threadPerValue(const float *in, const float *gain, float *out)
{
    __shared__ float sums[C], squares[C];
    int t = threadIdx.x;
    float x = in[blockIdx.x * C + t];
    sums[t] = x;
    squares[t] = x * x;
    __syncthreads();
    for (int step = 512; step > 0; step /= 2) {
        if (t < step && t + step < C) {
            sums[t] += sums[t + step];
            squares[t] += squares[t + step];
        }
        __syncthreads();
    }
    float mean = sums[0] / C;
    out[blockIdx.x * C + t] = (x - mean) * rsqrtf(squares[0] / C - mean * mean + 1e-5f) * gain[t];
}

// A warp reads its row once.
__global__ void inRegisters(const float *in, const float *gain, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32, base = i / 32 * C + lane;
    float x[C / 32], sum = 0, squares = 0;
    for (int j = 0; j < C / 32; j++) {
        x[j] = in[base + 32 * j];
        sum += x[j];
        squares += x[j] * x[j];
    }
    float mean = warpSum(sum) / C, scale = rsqrtf(warpSum(squares) / C - mean * mean + 1e-5f);
    for (int j = 0; j < C / 32; j++)
        out[base + 32 * j] = (x[j] - mean) * scale * gain[lane + 32 * j];
}

int main(int argc, char **argv)
{
    int rows = isLarge(argc, argv) ? 16384 : 1024;
    float *in = deviceArray<float>(rows * C, randomUnit), *out = deviceZeros<float>(rows * C);
    float *gain = deviceArray<float>(C, randomUnit);
    measure("thread_per_row", [&] { threePasses<1><<<rows / 128, 128>>>(in, gain, out); });
    measure("thread_per_value", [&] { threadPerValue<<<rows, C>>>(in, gain, out); });
    measure("warp_per_row", [&] { threePasses<32><<<rows / 4, 128>>>(in, gain, out); });
    measure("in_registers", [&] { inRegisters<<<rows / 4, 128>>>(in, gain, out); });
}
