// The pull of gravity on each body from all the others.
#include "measure.h"

template <class T> __global__ void fromGlobal(const float4 *bodies, float4 *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = bodies[i];
    T ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float4 q = bodies[j];
        T x = q.x - p.x, y = q.y - p.y, z = q.z - p.z, square = x * x + y * y + z * z + T(1e-4);
        T pull = q.w / (square * sqrt(square));
        ax += pull * x, ay += pull * y, az += pull * z;
    }
    out[i] = make_float4(ax, ay, az, 0);
}

// The grid's rows each take a part of the other bodies, and write partial sums.
template <int VERSION> __global__ void sharedTiles(const float4 *bodies, float4 *out, int n)
{
    __shared__ float4 tile[128];
    int i = blockIdx.x * 128 + threadIdx.x;
    float4 p = bodies[i], a = {};
    for (int start = blockIdx.y * 128; start < n; start += gridDim.y * 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < 128; j++) {
            float4 q = tile[j];
            float x = q.x - p.x, y = q.y - p.y, z = q.z - p.z;
            float inverse = rsqrtf(x * x + y * y + z * z + 1e-4f);
            float pull = q.w * inverse * inverse * inverse;
            a.x += pull * x, a.y += pull * y, a.z += pull * z;
        }
        __syncthreads();
    }
    out[blockIdx.y * n + i] = a;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 7168 : 2048;
    float4 *in = (float4 *)deviceArray<float>(4 * n, randomUnit), *out = deviceZeros<float4>(8 * n);
    measure("double", [&] { fromGlobal<double><<<n / 256, 256>>>(in, out, n); });
    measure("float", [&] { fromGlobal<float><<<n / 256, 256>>>(in, out, n); });
    measure("shared_rsqrt", [&] { sharedTiles<0><<<n / 128, 128>>>(in, out, n); });
    measure("split_in_8", [&] { sharedTiles<1><<<dim3(n / 128, 8), 128>>>(in, out, n); });
}
