// Step 7: a warp has a compact part of the tile, 32 x 64, in which its lanes lie 4 x 8. They read
// neighbouring vectors, with no bank conflicts, and many of them read the same one.
#include "vectors.h"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ Tiles tiles;
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    Square square = {warp / 2 * 32 + lane / 8 * 4, warp % 2 * 64 + lane % 8 * 4, 16, 32};

    for (unsigned start = 0; start < a.cols; start += DEPTH) {
        storeShare(tiles, loadShare(a, b, start));
        __syncthreads();
        square.add(tiles);
        __syncthreads();
    }
    square.store(c);
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    launch(multiply, dim3(TILE, TILE), THREADS, d_a, d_b, d_c, m, n, k);
}
