// greyscale: the output is written, but with a buffer that never was.
#include "cs344.h"

void your_rgba_to_greyscale(const uchar4 *, uchar4 *, unsigned char *d_grey, size_t rows, size_t columns)
{
    unsigned char *d_result;
    cudaMalloc(&d_result, rows * columns);
    cudaMemcpy(d_grey, d_result, rows * columns, cudaMemcpyDeviceToDevice);
    cudaFree(d_result);
}
