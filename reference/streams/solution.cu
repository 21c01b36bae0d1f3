// The chunks go to several streams in turn. Each stream has a buffer of its own, and its order
// keeps one chunk in that buffer clear of the next.
#include "cs344.h"

constexpr int STREAMS = 4, THREADS = 256;
constexpr size_t CHUNK = 1 << 19;

__global__ void squarePlusOne(float *values, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * values[i] + 1;
}

void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    cudaStream_t streams[STREAMS];
    float *d_buffers[STREAMS];
    for (int s = 0; s < STREAMS; s++) {
        checkCudaErrors(cudaStreamCreate(&streams[s]));
        checkCudaErrors(cudaMalloc(&d_buffers[s], CHUNK * sizeof(float)));
    }

    for (size_t first = 0; first < numElems; first += CHUNK) {
        int s = first / CHUNK % STREAMS;
        size_t count = numElems - first < CHUNK ? numElems - first : CHUNK;
        size_t bytes = count * sizeof(float), blocks = (count + THREADS - 1) / THREADS;
        checkCudaErrors(
            cudaMemcpyAsync(d_buffers[s], h_in + first, bytes, cudaMemcpyHostToDevice, streams[s]));
        squarePlusOne<<<blocks, THREADS, 0, streams[s]>>>(d_buffers[s], count);
        checkCudaErrors(cudaGetLastError());
        checkCudaErrors(cudaMemcpyAsync(h_out + first, d_buffers[s], bytes, cudaMemcpyDeviceToHost,
                                        streams[s]));
    }

    for (int s = 0; s < STREAMS; s++) {
        checkCudaErrors(cudaStreamSynchronize(streams[s]));
        checkCudaErrors(cudaStreamDestroy(streams[s]));
        checkCudaErrors(cudaFree(d_buffers[s]));
    }
}
