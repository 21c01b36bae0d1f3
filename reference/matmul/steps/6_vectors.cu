// Step 6: loads and stores move a float4 at a time, which takes a quarter of the instructions.
// vectors.h has the details.
#include "vectors.h"

__global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ Tiles tiles;
    Square square = {threadIdx.x / 16 * 8, threadIdx.x % 16 * 8, 4, 4};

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
