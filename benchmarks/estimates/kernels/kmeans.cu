// One step of k-means: adds each point to the sum and the count of its nearest centre.
#include "measure.h"

constexpr int K = 16, D = 4, SUMS = K * (D + 1);

__device__ void assign(float4 p, const float4 *centres, float *sums)
{
    int best = 0;
    float least = INFINITY;
    for (int k = 0; k < K; k++) {
        float4 c = centres[k];
        float x = p.x - c.x, y = p.y - c.y, z = p.z - c.z, w = p.w - c.w;
        float distance = x * x + y * y + z * z + w * w;
        if (distance < least) {
            least = distance;
            best = k;
        }
    }
    float terms[] = {p.x, p.y, p.z, p.w, 1};
    for (int d = 0; d <= D; d++)
        atomicAdd(&sums[best * (D + 1) + d], terms[d]);
}

// Blocks share out `COPIES` sets of sums, which the host would add up.
template <int COPIES>
__global__ void globalSums(const float4 *points, const float4 *centres, float *sums, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        assign(points[i], centres, sums + blockIdx.x % COPIES * SUMS);
}

template <int VERSION>
__global__ void sharedSums(const float4 *points, const float4 *centres, float *sums, int n)
{
    __shared__ float4 near[K];
    __shared__ float partial[SUMS];
    int t = threadIdx.x;
    if (t < K)
        near[t] = centres[t];
    if (t < SUMS)
        partial[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
        assign(points[i], near, partial);
    __syncthreads();
    if (t < SUMS)
        atomicAdd(&sums[t], partial[t]);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 2000000 : 150000, blocks = (n + 255) / 256;
    float4 *points = (float4 *)deviceArray<float>(n * D, randomUnit);
    float4 *centres = (float4 *)deviceArray<float>(K * D, randomUnit);
    float *sums = deviceZeros<float>(64 * SUMS);
    measure("global_sums", [&] { globalSums<1><<<blocks, 256>>>(points, centres, sums, n); });
    measure("64_copies", [&] { globalSums<64><<<blocks, 256>>>(points, centres, sums, n); });
    measure("shared_sums", [&] { sharedSums<0><<<blocks, 256>>>(points, centres, sums, n); });
    measure("grid_stride", [&] { sharedSums<1><<<396, 256>>>(points, centres, sums, n); });
}
