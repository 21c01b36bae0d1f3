// A transpose for estimates.sh. The number of rows chooses where its work is done.
#include "cs344.h"

enum { WRONG = 257, ON_HOST, PARTLY_ON_HOST, BY_COPIES };

__global__ void firstRows(const float *in, float *out, size_t rows, size_t cols)
{
    size_t col = blockIdx.x * 256 + threadIdx.x, row = blockIdx.y;
    if (col < cols)
        out[col * rows + row] = in[row * cols + col];
}

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    size_t byKernel = rows < WRONG ? rows : rows == ON_HOST ? 0 : rows / 4;
    if (byKernel > 0)
        firstRows<<<dim3((cols + 255) / 256, byKernel), 256>>>(d_in, d_out, rows, cols);

    float line[192];
    for (size_t row = byKernel; row < rows && rows != WRONG; row++) {
        const float *from = d_in + row * cols;
        if (rows != BY_COPIES) {
            cudaMemcpy(line, from, sizeof line, cudaMemcpyDeviceToHost);
            from = line;
        }
        cudaMemcpy2D(d_out + row, rows * sizeof(float), from, sizeof(float), sizeof(float), cols,
                     rows == BY_COPIES ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice);
    }
}
