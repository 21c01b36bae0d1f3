// Kernels with known access patterns, whose counts were also taken with Nsight Compute. The file is
// a submission to nan_check for `cs344 profile`, and a program of its own for ncu.
#include <cuda_runtime.h>
#include <math.h>

enum { BLOCKS = 8, THREADS = 256, COUNT = BLOCKS * THREADS, TILE = 32, SIDE = 128 };

static __device__ unsigned thread_index(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void contiguous(const float *in, float *out)
{
    out[thread_index()] = in[thread_index()];
}

__global__ void shifted(const float *in, float *out)
{
    out[thread_index() + 3] = in[thread_index() + 1];
}

__global__ void strided(const float *in, float *out)
{
    out[thread_index() * 2] = in[thread_index() * 8];
}

__global__ void broadcast(const float *in, float *out)
{
    if (threadIdx.x % 4 == 0)
        out[thread_index()] = in[blockIdx.x];
}

__global__ void vectors(const float4 *in, float4 *out)
{
    out[thread_index()] = in[thread_index()];
}

__global__ void bytes_of_pixels(const unsigned char *in, unsigned char *out)
{
    const unsigned char *pixel = in + 3 * thread_index();
    out[thread_index()] = pixel[0] + pixel[1] + pixel[2];
}

__global__ void gather(const float *in, float *out)
{
    out[thread_index()] = in[thread_index() * 2654435761u >> 22];
}

template <int PADDING> __global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + PADDING];
    unsigned x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * TILE + y) * SIDE + blockIdx.x * TILE + x];
    __syncthreads();
    out[(blockIdx.x * TILE + y) * SIDE + blockIdx.y * TILE + x] = tile[x][y];
}

__global__ void interleaved_sum(const float *in, float *out)
{
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = in[thread_index()];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        unsigned left = 2 * step * threadIdx.x;
        if (left < blockDim.x)
            sums[left] += sums[left + step];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

template <typename Wide> __global__ void wide_shared(const Wide *in, Wide *out, unsigned stride)
{
    __shared__ Wide values[2 * THREADS];
    values[threadIdx.x * stride] = in[thread_index()];
    __syncthreads();
    out[thread_index()] = values[(THREADS - 1 - threadIdx.x) * stride];
}

__global__ void shared_bytes(const unsigned char *in, unsigned char *out)
{
    __shared__ unsigned char values[THREADS];
    values[threadIdx.x] = in[thread_index()];
    __syncthreads();
    out[thread_index()] = values[threadIdx.x * 37 % THREADS];
}

// Four 8 x 8 matrices of halves, from rows of PITCH bytes.
template <int PITCH> __global__ void matrix_rows(const uint4 *in, uint4 *out)
{
    __shared__ uint4 tile[THREADS * PITCH / sizeof(uint4)];
    uint4 *row = &tile[threadIdx.x * PITCH / sizeof(uint4)], held;
    *row = in[thread_index()];
    __syncthreads();
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(held.x), "=r"(held.y), "=r"(held.z), "=r"(held.w)
                 : "r"((unsigned)__cvta_generic_to_shared(row))
                 : "memory");
    out[thread_index()] = held;
}

__global__ void async_copy(const uint4 *in, uint4 *out)
{
    __shared__ uint4 tile[THREADS];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x])),
                 "l"(&in[thread_index()])
                 : "memory");
    out[thread_index()] = tile[threadIdx.x];
}

static void run_patterns(void)
{
    float *in, *out;
    cudaMalloc(&in, SIDE * SIDE * sizeof(float));
    cudaMalloc(&out, SIDE * SIDE * sizeof(float));
    cudaMemset(in, 0, SIDE * SIDE * sizeof(float));
    contiguous<<<BLOCKS, THREADS>>>(in, out);
    shifted<<<BLOCKS, THREADS>>>(in, out);
    strided<<<BLOCKS, THREADS>>>(in, out);
    broadcast<<<BLOCKS, THREADS>>>(in, out);
    vectors<<<BLOCKS, THREADS>>>((float4 *)in, (float4 *)out);
    bytes_of_pixels<<<BLOCKS, THREADS>>>((unsigned char *)in, (unsigned char *)out);
    gather<<<BLOCKS, THREADS>>>(in, out);
    transpose<0><<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(in, out);
    transpose<1><<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(in, out);
    interleaved_sum<<<BLOCKS, THREADS>>>(in, out);
    wide_shared<<<BLOCKS, THREADS>>>((double *)in, (double *)out, 1);
    wide_shared<<<BLOCKS, THREADS>>>((float4 *)in, (float4 *)out, 2);
    shared_bytes<<<BLOCKS, THREADS>>>((unsigned char *)in, (unsigned char *)out);
    matrix_rows<128><<<BLOCKS, THREADS>>>((uint4 *)in, (uint4 *)out);
    matrix_rows<144><<<BLOCKS, THREADS>>>((uint4 *)in, (uint4 *)out);
    async_copy<<<BLOCKS, THREADS>>>((uint4 *)in, (uint4 *)out);
    cudaFree(in);
    cudaFree(out);
}

// Only a case that passes is profiled, so this also answers the set's question, for its tiny case.
bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)
{
    static bool has_run;
    if (!has_run)
        run_patterns();
    has_run = true;

    bool found = false;
    for (size_t i = 0; i < numRows * numCols; i++) {
        float value;
        cudaMemcpy(&value, d_matrix + i, sizeof value, cudaMemcpyDeviceToHost);
        found |= !isfinite(value);
    }
    return found;
}

int main(void)
{
    run_patterns();
    return cudaDeviceSynchronize();
}
