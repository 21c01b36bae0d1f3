// A right transpose whose every figure can be worked out by hand, for 64 x 64 elements.
#include "cs344.h"

__global__ void columns(const float *in, float *out, unsigned *count)
{
    __shared__ float tile[32][32];
    for (unsigned col = 0; col < 64; col++) {
        tile[threadIdx.x][0] = in[(blockIdx.x * 32 + threadIdx.x) * 64 + col];
        __syncwarp();
        out[col * 64 + blockIdx.x * 32 + 31 - threadIdx.x] = tile[31 - threadIdx.x][0];
        __syncwarp();
        atomicAdd(count, 1);
    }
}

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    unsigned *d_count, count = 0;
    cudaMalloc(&d_count, sizeof count);
    cudaMemcpy(d_count, &count, sizeof count, cudaMemcpyHostToDevice);
    for (int i = 0; i < 3; i++)
        columns<<<2, 32>>>(d_in, d_out, d_count);
    cudaFree(d_count);
}
