// expect: race
// why: a quick warp loads the next tiles while a slow one still multiplies these
// case: twice
#include "cs344.h"

__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float as[16][16], bs[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int t = 0; t < k; t += 16) {
        as[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0;   // <- fault
        bs[y][x] = t + y < k && col < n ? b[(t + y) * n + col] : 0; // <- fault
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += as[y][i] * bs[i][x]; // <- fault
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    multiply<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(d_a, d_b, d_c, m, n, k);
}
