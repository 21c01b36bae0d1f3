// One program with something for every picture. The test finds a line by the word in its comment.
// </code></summary><script>document.title = "taken"</script> <img src="x">
#include <cstdlib>
#include <mma.h>

#include "pictures.cuh"

constexpr int COUNT = 1 << 15, BLOCK = 256;

__global__ void columns(const float *in, float *out)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = in[i % 32 * (COUNT / 32) + i / 32]; // strided
    out[i] = value;                                   // contiguous
}

__global__ void patterns(const int *in, int *out)
{
    __shared__ __align__(16) int words[32 * 33];
    int lane = threadIdx.x, sum = 0;
    for (int i = lane; i < 32 * 33; i += 32)
        words[i] = i;
    __syncwarp();
    sum += in[lane + 1];                           // shifted
    sum += in[100];                                // uniform
    sum += ((const char *)in)[3 * lane];           // pixels
    sum += words[lane * 32];                       // column
    sum += words[lane * 33];                       // padded
    sum += words[7];                               // broadcast
    sum += ((char *)words)[lane];                  // bytes
    sum += ((short *)words)[lane * 4];             // shorts
    sum += __popcll(((long long *)words)[lane]);   // wide
    sum += __popcll(((long long *)words)[lane / 2]); // pairs
    int4 four = ((int4 *)words)[lane * 2];         // quads
    sum += four.x * four.y + four.z * four.w;
    __syncwarp();
    atomicAdd(&words[lane % 4], sum); // turns
    __syncwarp();
    if (lane < 5)
        out[lane] = words[lane]; // both
}

// All instances come to nearly the same point.
template <int INSTANCE> __global__ void scale(const float *in, float *out)
{
    out[threadIdx.x] = in[threadIdx.x] * (INSTANCE + 3);
}

template <int INSTANCE> void scaleAll(const float *in, float *out)
{
    scale<INSTANCE><<<1, BLOCK>>>(in, out);
    if constexpr (INSTANCE > 1)
        scaleAll<INSTANCE - 1>(in, out);
}

__global__ void tensors(const half *in, float *out)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
    load_matrix_sync(a, in, 16);
    load_matrix_sync(b, in, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major);
}

// It needs more registers than it may have.
__global__ void __maxnreg__(24) spills(unsigned *words)
{
    unsigned kept[40];
#pragma unroll
    for (int i = 0; i < 40; i++)
        kept[i] = words[32 * i + threadIdx.x];
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 40; i++)
        words[32 * i + threadIdx.x] = kept[39 - i] * kept[i * 7 % 40];
}

// With an argument, it uses a second device, and makes so many copies on 100 streams.
int main(int argc, char **argv)
{
    float *host, *in, *out, *spare;
    size_t bytes = COUNT * sizeof(float);
    cudaMallocHost(&host, 32 * bytes);
    memset(host, 0, 32 * bytes);
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMalloc(&spare, 32 * bytes);
    cudaMemset(in, 0, bytes);

    cudaStream_t streams[100];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    if (argc > 1) {
        cudaSetDevice(1);
        float *far;
        cudaMalloc(&far, bytes);
        cudaMemset(far, 0, bytes);
        cudaFree(far);
        cudaSetDevice(0);
        for (int i = 0; i < atoi(argv[1]); i++)
            cudaMemcpyAsync(spare + i, host, 4, cudaMemcpyHostToDevice, streams[i % 100]);
    } else {
        cudaMemcpyAsync(spare, host, 32 * bytes, cudaMemcpyHostToDevice, streams[0]); // copy
        columns<<<COUNT / BLOCK, BLOCK, 0, streams[1]>>>(in, out);
        patterns<<<1, 32>>>((int *)in, (int *)out);
        scaleAll<12>(in, out);
        spills<<<1, 32>>>((unsigned *)in);
        iterate<<<4, BLOCK>>>((double *)out);
        tensors<<<1, 32>>>((half *)in, out);
        cudaMemcpy(host, out, bytes, cudaMemcpyDeviceToHost);
    }

    cudaDeviceSynchronize();
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFree(spare);
    cudaFree(out);
    cudaFree(in);
    cudaFreeHost(host);
}
