// expect: requirement
// why: the launch names no stream, and the default stream takes turns with all the others
// case: course
#include "cs344.h"

__global__ void squarePlusOne(float *values, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * values[i] + 1;
}

void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    const size_t chunk = 1 << 20;
    cudaStream_t streams[2];
    float *d_both;
    cudaMalloc(&d_both, 2 * chunk * sizeof(float));
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (size_t at = 0, s = 0; at < numElems; at += chunk, s ^= 1) {
        size_t count = min(chunk, numElems - at);
        float *d_chunk = d_both + s * chunk;
        cudaMemcpyAsync(d_chunk, h_in + at, 4 * count, cudaMemcpyDefault, streams[s]); // <- fault
        squarePlusOne<<<(count + 255) / 256, 256>>>(d_chunk, count);                   // <- fault
        cudaMemcpyAsync(h_out + at, d_chunk, 4 * count, cudaMemcpyDefault, streams[s]); // <- fault
    }
    cudaFree(d_both);
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
}
