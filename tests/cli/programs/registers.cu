// Each thread keeps 96 sums. With an argument, the block is as large as the kernel says it may be.
#include <cstdio>

#ifndef BOUNDS
#define BOUNDS
#endif

__global__ void BOUNDS moments(float *out, int rounds)
{
    float sums[96] = {};
    for (int i = 0; i < rounds; i++) {
#pragma unroll
        for (int k = 0; k < 96; k++)
            sums[k] = sums[k] * (threadIdx.x + i) + k;
    }
#pragma unroll
    for (int k = 0; k < 96; k++)
        out[k * blockDim.x + threadIdx.x] = sums[k];
}

int main(int count, char **)
{
    float *d_out;
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, moments);
    cudaMalloc(&d_out, 96 * 1024 * sizeof(float));
    moments<<<1, count > 1 ? attributes.maxThreadsPerBlock : 1024>>>(d_out, 4); // launches
    printf("%s 64 registers\n", attributes.numRegs > 64 ? "above" : "within");
    cudaFree(d_out);
}
