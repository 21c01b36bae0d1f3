// Each kind of advice, beside a look-alike that deserves none. The argument chooses one.
#include <cstring>
#include <vector>

constexpr int N = 1 << 19, BLOCK = 256, BLOCKS = N / BLOCK;

__device__ int thread()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void copyTo(const float *in, float *out, int stride, int shift)
{
    out[((size_t)thread() * stride + shift) % (N - 1)] = in[thread()]; // <- uncoalesced
}

template <int PADDING> __global__ void turn(const float *in, float *out)
{
    __shared__ float tile[32][32 + PADDING];
    int x = threadIdx.x % 32, y = threadIdx.x / 32;
    tile[y][x] = in[thread()];
    __syncthreads();
    out[thread()] = tile[x][y]; // <- bank_conflicts
}

// ptxas makes these four loads one, which has no conflicts.
__global__ void sumFours(const float *in, float *out)
{
    __shared__ float values[4 * BLOCK];
    for (int k = 0; k < 4; k++)
        values[k * BLOCK + threadIdx.x] = in[thread()] + k;
    __syncthreads();
    const float *four = &values[4 * threadIdx.x];
    out[thread()] = four[0] + four[1] + four[2] + four[3];
}

__global__ void addUp(const float *in, float *sums, int count)
{
    atomicAdd(&sums[thread() % count], in[thread()]); // <- atomic_contention
}

__global__ void twoWays(const float *in, float *out, int group)
{
    float x = in[thread()];
#pragma unroll 1
    for (int round = 0; round < 2; round++)
        if (threadIdx.x / group % 2 == round) // <- divergence
#pragma unroll
            for (int k = 0; k < 200; k++)
                x = x * x + k;
    out[thread()] = x;
}

__global__ void twice(const float *in, float *out, int count)
{
    for (int i = thread(); i < count; i += gridDim.x * blockDim.x)
        out[i] = 2 * in[i];
}

__global__ void withShared(const float *in, float *out)
{
    extern __shared__ float values[];
    values[threadIdx.x] = in[thread()];
    out[thread()] = values[threadIdx.x];
}

template <class Weight, class Data> __global__ void weigh(const Data *in, Data *out)
{
    out[thread()] = Weight(0.3) * in[thread()] + Weight(0.7); // <- doubles
}

template <bool IS_INDEXED> __global__ void ownArray(const float *in, float *out, int shift)
{
    float values[16] = {}, x = in[thread()];
    for (int k = 0; k < 32; k++)
        values[(IS_INDEXED ? threadIdx.x * shift + k : k) % 16] += x + k; // <- spills
    out[thread()] = values[0] * values[7];
}

template <int BOUND> __global__ void __launch_bounds__(1024, BOUND) keepMany(const float *in, float *out)
{
    float values[44], sum = 0;
    for (int k = 0; k < 44; k++)
        sum += values[k] = in[k * 1024 + threadIdx.x];
    for (int k = 0; k < 44; k++)
        out[(blockIdx.x * 44 + k) * 1024 + threadIdx.x] = values[k] / 2 + sum;
}

__global__ void addEarlier(const float *in, float *out, int distance, int count)
{
    if (int i = thread(); i < count)
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

// A step of the Walsh-Hadamard transform, which needs all its n log n.
__global__ void butterfly(float *values, int distance)
{
    int i = thread() / distance * 2 * distance + thread() % distance;
    float a = values[i], b = values[i + distance];
    values[i] = a + b;
    values[i + distance] = a - b;
}

static void throughHost(float *device, int parts)
{
    float *host;
    cudaMallocHost(&host, 4 * N * sizeof(float));
    memset(host, 0, 4 * N * sizeof(float));
    for (int part = 0, each = 4 * N / parts; part < parts; part++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        float *there = device + part * each, *here = host + part * each;
        cudaMemcpyAsync(there, here, each * sizeof(float), cudaMemcpyDefault, stream);
        twice<<<each / BLOCK / 4, BLOCK, 0, stream>>>(there, there, each);
        cudaMemcpyAsync(here, there, each * sizeof(float), cudaMemcpyDefault, stream);
    }
}

int main(int, char **argv)
{
    float *in, *out, answer;
    cudaMalloc(&in, 4 * N * sizeof(float));
    cudaMalloc(&out, 16 * N * sizeof(float));
    cudaMemset(in, 0, 2 * N * sizeof(float));
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    if (is("uncoalesced") || is("shifted"))
        copyTo<<<BLOCKS - 1, BLOCK>>>(in, out, is("shifted") ? 1 : 64, 1);
    if (is("bank_conflicts"))
        turn<0><<<N / 1024, 1024>>>(in, out);
    if (is("padded"))
        turn<1><<<N / 1024, 1024>>>(in, out);
    if (is("merged"))
        sumFours<<<BLOCKS, BLOCK>>>(in, out);
    if (is("atomic_contention") || is("own_words"))
        addUp<<<BLOCKS, BLOCK>>>(in, in + N, is("own_words") ? N : 1);
    if (is("divergence") || is("whole_warps"))
        twoWays<<<BLOCKS / 4, BLOCK>>>(in, out, is("divergence") ? 1 : 32);
    if (is("few_threads") || is("last_block"))
        twice<<<is("last_block") ? 1 : 4, BLOCK>>>(in, out, is("last_block") ? 1000 : N);
    if (is("partial_warps"))
        twice<<<N / 32, 4>>>(in, out, N / 8);
    if (is("occupancy") || is("full_occupancy"))
        withShared<<<N / 128, 128, is("occupancy") ? 48 << 10 : 512>>>(in, out);
    if (is("doubles"))
        weigh<double><<<BLOCKS, BLOCK>>>(in, out);
    if (is("double_data"))
        weigh<double><<<BLOCKS, BLOCK>>>((double *)in, (double *)out);
    if (is("spills"))
        ownArray<true><<<BLOCKS / 4, BLOCK>>>(in, out, 1);
    if (is("in_registers"))
        ownArray<false><<<BLOCKS / 4, BLOCK>>>(in, out, 1);
    if (is("spilled"))
        keepMany<2><<<132, 1024>>>(in, out);
    if (is("not_spilled"))
        keepMany<1><<<132, 1024>>>(in, out);
    for (int distance = 1; distance < N / 8 && is("too_much_work"); distance *= 2) {
        addEarlier<<<BLOCKS / 8, BLOCK>>>(in, out, distance, N / 8);
        std::swap(in, out);
    }
    for (int distance = 1; distance < N / 8 && is("many_launches"); distance *= 2)
        butterfly<<<BLOCKS / 16, BLOCK>>>(in, distance);
    for (int i = 0; i < (is("copies") ? 20 : is("one_answer")); i++)
        cudaMemcpy(&answer, in + i, sizeof answer, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 10 && is("allocations"); i++) {
        cudaMalloc(&out, 4 * N);
        cudaFree(out);
    }
    if (is("overlap") || is("pipeline"))
        throughHost(in, is("overlap") ? 1 : 8);
    return cudaDeviceSynchronize();
}
