#include "cs344.h"

__global__ void reverse(const unsigned *in, unsigned *out, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[count - 1 - i];
}

void your_reverse(const unsigned *d_in, unsigned *d_out, size_t numElems)
{
    reverse<<<(numElems + 255) / 256, 256>>>(d_in, d_out, numElems);
    checkCudaErrors(cudaGetLastError());
}
