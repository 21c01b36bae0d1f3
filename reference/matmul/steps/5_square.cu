// Step 5: a thread has a square of 8 x 8 results, so 16 reads of shared memory give 64 products.
#include "matrix.h"

constexpr int TILE = 128, DEPTH = 8, SIDE = 8, ACROSS = TILE / SIDE, THREADS = ACROSS * ACROSS;

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ float aTile[TILE][DEPTH], bTile[DEPTH][TILE];
    unsigned top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    unsigned x = threadIdx.x % ACROSS * SIDE, y = threadIdx.x / ACROSS * SIDE;

    float sums[SIDE][SIDE] = {};
    for (unsigned start = 0; start < a.cols; start += DEPTH) {
        for (unsigned t = threadIdx.x; t < TILE * DEPTH; t += THREADS) {
            aTile[t / DEPTH][t % DEPTH] = a.load(top + t / DEPTH, start + t % DEPTH);
            bTile[t / TILE][t % TILE] = b.load(start + t / TILE, left + t % TILE);
        }
        __syncthreads();

        // Once these loops are unrolled, the compiler reads each value only once.
        for (int i = 0; i < DEPTH; i++)
#pragma unroll
            for (int row = 0; row < SIDE; row++)
                for (int col = 0; col < SIDE; col++)
                    sums[row][col] += aTile[y + row][i] * bTile[i][x + col];
        __syncthreads();
    }
#pragma unroll
    for (int row = 0; row < SIDE; row++)
        for (int col = 0; col < SIDE; col++)
            c.store(top + y + row, left + x + col, sums[row][col]);
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    launch(multiply, dim3(TILE, TILE), THREADS, d_a, d_b, d_c, m, n, k);
}
