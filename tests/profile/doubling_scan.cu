// A right scan that goes over all the elements once for each bit of their number.
#include "cs344.h"

__global__ void shift(const unsigned *in, unsigned *out, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = i ? in[i - 1] : 0;
}

__global__ void addEarlier(const unsigned *in, unsigned *out, size_t count, size_t distance)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t numElems)
{
    unsigned blocks = (numElems + 255) / 256, *d_other, *from = d_out, *to;
    checkCudaErrors(cudaMalloc(&d_other, numElems * sizeof(unsigned)));
    to = d_other;
    shift<<<blocks, 256>>>(d_in, from, numElems);
    for (size_t distance = 1; distance < numElems; distance *= 2) {
        addEarlier<<<blocks, 256>>>(from, to, numElems, distance); // <- slow
        unsigned *written = to;
        to = from;
        from = written;
    }
    if (from != d_out)
        checkCudaErrors(cudaMemcpy(d_out, from, numElems * sizeof(unsigned), cudaMemcpyDeviceToDevice));
    checkCudaErrors(cudaFree(d_other));
}
