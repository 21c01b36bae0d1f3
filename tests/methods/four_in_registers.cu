// A product with no shared memory, and the least reuse that counts: four results for each thread.
__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    int top = 4 * (blockIdx.y * 8 + threadIdx.y), col = blockIdx.x * 32 + threadIdx.x;
    float sums[4] = {};
    for (int i = 0; i < k && col < n; i++) {
        float fromB = b[i * n + col];
        for (int row = 0; row < 4; row++)
            sums[row] += a[min(top + row, m - 1) * k + i] * fromB;
    }
    for (int row = 0; row < 4; row++)
        if (top + row < m && col < n)
            c[(top + row) * n + col] = sums[row];
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    multiply<<<dim3((n + 31) / 32, (m + 31) / 32), dim3(32, 8)>>>(d_a, d_b, d_c, m, n, k);
}
