#include "cs344.h"

__global__ void oneEach(const float *in, float *out, size_t rows, size_t cols)
{
    size_t col = blockIdx.x * 256 + threadIdx.x, row = blockIdx.y;
    if (col < cols)
        out[col * rows + row] = in[row * cols + col];
}

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    oneEach<<<dim3((cols + 255) / 256, rows), 256>>>(d_in, d_out, rows, cols);
}
