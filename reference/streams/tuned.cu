// What makes it fast:
//   - Streams and buffers are kept between calls.
//   - Chunks are as large as the device has room for, so that few copies have to be started.
//   - Only the first ones are small, so that the way back is soon in use too.
#include "cs344.h"
#include "tuning.h"

constexpr int STREAMS = 3, THREADS = 256;
constexpr size_t FIRST_CHUNK = 1 << 17, CHUNK = 5 << 18;

// A thread takes four values.
__global__ void squarePlusOne(float *values, unsigned count)
{
    unsigned first = blockIdx.x * 4 * THREADS + threadIdx.x;
    float loaded[4];
    for (int i = 0; i < 4; i++)
        loaded[i] = first + i * THREADS < count ? values[first + i * THREADS] : 0;
    for (int i = 0; i < 4 && first + i * THREADS < count; i++)
        values[first + i * THREADS] = loaded[i] * loaded[i] + 1;
}

void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    static Scratch scratch;
    static cudaStream_t streams[STREAMS];
    float *d_buffers = (float *)scratch.reserve(STREAMS * CHUNK * sizeof(float));
    for (cudaStream_t &stream : streams)
        if (!stream)
            checkCudaErrors(cudaStreamCreate(&stream));

    size_t count = FIRST_CHUNK / 2;
    for (size_t first = 0, s = 0; first < numElems; first += count, s = (s + 1) % STREAMS) {
        count = min(min(2 * count, CHUNK), numElems - first);
        float *d_chunk = d_buffers + s * CHUNK;
        checkCudaErrors(cudaMemcpyAsync(d_chunk, h_in + first, count * sizeof(float),
                                        cudaMemcpyHostToDevice, streams[s]));
        squarePlusOne<<<piecesOf(count, 4 * THREADS), THREADS, 0, streams[s]>>>(d_chunk, count);
        checkCudaErrors(cudaMemcpyAsync(h_out + first, d_chunk, count * sizeof(float),
                                        cudaMemcpyDeviceToHost, streams[s]));
    }
    checkCudaErrors(cudaGetLastError());
    checkCudaErrors(cudaDeviceSynchronize());
}
