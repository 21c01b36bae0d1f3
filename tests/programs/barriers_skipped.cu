// expect: pass
// why: threads that skip a barrier and then end hold nobody up, but the code is one edit from a hang
// warns: barrier_divergence
// prints: 1 100
#include <cstdio>

__global__ void reverseInBlocks(int *values, int n)
{
    __shared__ int tile[128];
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
    if (i < n) {
        tile[threadIdx.x] = i + 1;
        __syncthreads();
        values[i] = tile[min(n - first, (int)blockDim.x) - 1 - threadIdx.x] - first;
    }
}

int main()
{
    const int n = 40 * 128 + 100;
    int *values;
    cudaMallocManaged(&values, n * sizeof(int));
    reverseInBlocks<<<41, 128>>>(values, n);
    cudaDeviceSynchronize();
    printf("%d %d\n", values[n - 1], values[n - 100]);
    cudaFree(values);
}
