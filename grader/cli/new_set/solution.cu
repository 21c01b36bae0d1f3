// The answer. No handout, report or autograder holds this file.
#include "cs344.h"

__global__ void scaleAndAdd(float a, const float *x, const float *y, float *out, size_t n)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a * x[i] + y[i];
}

void your_ENTRY(float a, const float *d_x, const float *d_y, float *d_out, size_t n)
{
    scaleAndAdd<<<(n + 255) / 256, 256>>>(a, d_x, d_y, d_out, n);
    checkCudaErrors(cudaGetLastError());
}
