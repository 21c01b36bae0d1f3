// Step 2: threadIdx.x picks the column. A warp now shares one value of A, and reads neighbouring
// values of B. Step 3 is solution.cu.
#include "cs344.h"

__global__ void multiply(const float *a, const float *b, float *c, size_t m, size_t n, size_t k)
{
    size_t row = (size_t)blockIdx.y * 32 + threadIdx.y;
    size_t col = (size_t)blockIdx.x * 32 + threadIdx.x;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    dim3 blocks((n + 31) / 32, (m + 31) / 32);
    multiply<<<blocks, dim3(32, 32)>>>(d_a, d_b, d_c, m, n, k);
    checkCudaErrors(cudaGetLastError());
}
