// Step 1: a thread for each element of C. threadIdx.x picks the row, so a warp reads 32 rows of A.
#include "cs344.h"

__global__ void multiply(const float *a, const float *b, float *c, size_t m, size_t n, size_t k)
{
    size_t row = (size_t)blockIdx.x * 32 + threadIdx.x;
    size_t col = (size_t)blockIdx.y * 32 + threadIdx.y;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    dim3 blocks((m + 31) / 32, (n + 31) / 32);
    multiply<<<blocks, dim3(32, 32)>>>(d_a, d_b, d_c, m, n, k);
    checkCudaErrors(cudaGetLastError());
}
