// Adds the dot product of two vectors to a total.
#include "measure.h"

__global__ void atomicEach(const float *a, const float *b, float *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, a[i] * b[i]);
}

// Each thread takes a run of neighbours, as it would on a CPU.
__global__ void chunks(const float *a, const float *b, float *total, int n)
{
    int size = (n - 1) / (gridDim.x * blockDim.x) + 1;
    int start = (blockIdx.x * blockDim.x + threadIdx.x) * size;
    float sum = 0;
    for (int i = start; i < min(start + size, n); i++)
        sum += a[i] * b[i];
    atomicAdd(total, sum);
}

__global__ void sharedTree(const float *a, const float *b, float *total, int n)
{
    __shared__ float sums[256];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    sums[threadIdx.x] = sum;
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            sums[threadIdx.x] += sums[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

__global__ void inFours(const float4 *a, const float4 *b, float *total, int n)
{
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float4 u = a[i], v = b[i];
        sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    }
    sum = warpSum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 7000000 : 600000;
    float *a = deviceArray<float>(n, randomUnit), *b = deviceArray<float>(n, randomUnit);
    float *total = deviceZeros<float>(1);
    measure("atomic_each", [&] { atomicEach<<<(n + 255) / 256, 256>>>(a, b, total, n); });
    measure("chunks", [&] { chunks<<<64, 256>>>(a, b, total, n); });
    measure("tree_32_blocks", [&] { sharedTree<<<32, 256>>>(a, b, total, n); });
    measure("float4", [&] { inFours<<<528, 256>>>((float4 *)a, (float4 *)b, total, n / 4); });
}
