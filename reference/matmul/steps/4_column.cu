// Step 4: a thread has a column of 8 results. It reads a value of B from shared memory once, and
// uses it for all of them.
#include "matrix.h"

constexpr int TILE = 64, DEPTH = 8, HEIGHT = 8, THREADS = TILE * TILE / HEIGHT;

__global__ void __launch_bounds__(THREADS) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ float aTile[TILE][DEPTH], bTile[DEPTH][TILE];
    unsigned top = blockIdx.y * TILE, left = blockIdx.x * TILE, t = threadIdx.x;
    unsigned x = t % TILE, y = t / TILE * HEIGHT;

    float sums[HEIGHT] = {};
    for (unsigned start = 0; start < a.cols; start += DEPTH) {
        aTile[t / DEPTH][t % DEPTH] = a.load(top + t / DEPTH, start + t % DEPTH);
        bTile[t / TILE][x] = b.load(start + t / TILE, left + x);
        __syncthreads();

        for (int i = 0; i < DEPTH; i++) {
            float fromB = bTile[i][x];
            for (int row = 0; row < HEIGHT; row++)
                sums[row] += aTile[y + row][i] * fromB;
        }
        __syncthreads();
    }
    for (int row = 0; row < HEIGHT; row++)
        c.store(top + y + row, left + x, sums[row]);
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    launch(multiply, dim3(TILE, TILE), THREADS, d_a, d_b, d_c, m, n, k);
}
