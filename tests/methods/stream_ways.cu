// A stream for each of the three stages, with events between them, and chunks that are sized to
// take all the room that there is. The last digit of the size chooses a mistake.
#include "cs344.h"

enum Way { SOUND, WAITS_FOR_EACH_CHUNK, REFILLS_TOO_SOON, TAKES_TOO_MUCH };
enum { IN, KERNEL, OUT, STAGES, BUFFERS = 4 };

__global__ void map(float *values, size_t count)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * values[i] + 1;
}

void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    Way way = Way(numElems % 10);
    size_t room, all;
    cudaMemGetInfo(&room, &all);
    size_t chunk = way == TAKES_TOO_MUCH ? numElems : room / BUFFERS / sizeof(float);
    float *d_buffers;
    checkCudaErrors(cudaMalloc(&d_buffers, BUFFERS * chunk * sizeof(float)));
    cudaStream_t streams[STAGES];
    cudaEvent_t done[BUFFERS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (cudaEvent_t &event : done)
        cudaEventCreate(&event);

    for (size_t first = 0, b = 0; first < numElems; first += chunk, b = (b + 1) % BUFFERS) {
        size_t count = min(chunk, numElems - first), bytes = count * sizeof(float);
        float *d_chunk = d_buffers + b * chunk;
        for (int stage = IN; stage < STAGES; stage++) {
            if (stage != IN || way != REFILLS_TOO_SOON)
                cudaStreamWaitEvent(streams[stage], done[b]);
            if (stage == IN)
                cudaMemcpyAsync(d_chunk, h_in + first, bytes, cudaMemcpyDefault, streams[stage]);
            else if (stage == KERNEL)
                map<<<(count + 255) / 256, 256, 0, streams[stage]>>>(d_chunk, count);
            else
                cudaMemcpyAsync(h_out + first, d_chunk, bytes, cudaMemcpyDefault, streams[stage]);
            cudaEventRecord(done[b], streams[stage]);
        }
        if (way == WAITS_FOR_EACH_CHUNK)
            cudaStreamSynchronize(streams[OUT]);
    }
    cudaFree(d_buffers);
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    for (cudaEvent_t event : done)
        cudaEventDestroy(event);
}
