// Reads a stride from standard input, never frees its memory, and returns its argument.
#include <stdio.h>
#include <stdlib.h>

const int COUNT = 4096, MAX_STRIDE = 32;

__global__ void gather(const float *in, float *out, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * stride]; // <- slow
}

__global__ void halve(float *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = values[i];
    for (int step = 0; step < 20; step++)
        value = value * 0.51 + 0.1; // <- doubles
    values[i] = value;
}

int main(int argc, char **argv)
{
    int stride;
    if (argc < 2 || scanf("%d", &stride) != 1)
        return 2;
    float *in, *out;
    cudaMalloc(&in, COUNT * MAX_STRIDE * sizeof(float));
    cudaMalloc(&out, COUNT * sizeof(float));
    cudaMemset(in, 0, COUNT * MAX_STRIDE * sizeof(float));
    gather<<<COUNT / 256, 256>>>(in, out, stride);
    halve<<<COUNT / 256, 256>>>(out);
    cudaDeviceSynchronize();
    printf("stride %d\n", stride);
    return atoi(argv[1]);
}
