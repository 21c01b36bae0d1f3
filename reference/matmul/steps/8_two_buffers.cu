// Step 8: double buffering. The next tiles are on their way while these are multiplied, and go into
// a second buffer, so a step needs only one barrier.
#include "vectors.h"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ Tiles tiles[2];
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    Square square = {warp / 2 * 32 + lane / 8 * 4, warp % 2 * 64 + lane % 8 * 4, 16, 32};

    Share next = loadShare(a, b, 0);
    for (unsigned start = 0, turn = 0; start < a.cols; start += DEPTH, turn ^= 1) {
        storeShare(tiles[turn], next);
        __syncthreads();
        if (start + DEPTH < a.cols)
            next = loadShare(a, b, start + DEPTH);
        square.add(tiles[turn]);
    }
    square.store(c);
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    launch(multiply, dim3(TILE, TILE), THREADS, d_a, d_b, d_c, m, n, k);
}
