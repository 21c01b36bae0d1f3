// One step of heat flow in a cube, by a 7-point stencil.
#include "measure.h"

__device__ bool inside(int i, int n)
{
    return i > 0 && i < n - 1;
}

template <bool SWAPPED> __global__ void perCell(const float *in, float *out, int n)
{
    int a = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int b = blockIdx.z * blockDim.z + threadIdx.z, x = SWAPPED ? b : a, z = SWAPPED ? a : b;
    if (!inside(x, n) || !inside(y, n) || !inside(z, n))
        return;
    int i = (z * n + y) * n + x;
    float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
    out[i] = 0.4f * in[i] + 0.1f * around;
}

// The outer threads of a block only load.
__global__ void sharedCube(const float *in, float *out, int n)
{
    __shared__ float tile[8][8][8];
    int a = threadIdx.x, b = threadIdx.y, c = threadIdx.z;
    int x = blockIdx.x * 6 + a, y = blockIdx.y * 6 + b, z = blockIdx.z * 6 + c;
    int i = (z * n + y) * n + x;
    tile[c][b][a] = in[i];
    __syncthreads();
    if (inside(a, 8) && inside(b, 8) && inside(c, 8))
        out[i] = 0.4f * tile[c][b][a] +
                 0.1f * (tile[c][b][a - 1] + tile[c][b][a + 1] + tile[c][b - 1][a] +
                         tile[c][b + 1][a] + tile[c - 1][b][a] + tile[c + 1][b][a]);
}

// A thread climbs through the cube, with its column's three values in registers.
__global__ void marching(const float *in, float *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!inside(x, n) || !inside(y, n))
        return;
    int i = (n + y) * n + x;
    float below = in[i - n * n], here = in[i];
    for (int z = 1; z < n - 1; z++, i += n * n) {
        float above = in[i + n * n];
        float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above;
        out[i] = 0.4f * here + 0.1f * around;
        below = here;
        here = above;
    }
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 224 : 104, cubes = (n - 2) / 6, across = (n + 31) / 32;
    float *in = deviceArray<float>(n * n * n, randomUnit), *out = deviceZeros<float>(n * n * n);
    dim3 block(32, 8), grid(across, n / 8, n), cube(8, 8, 8);
    measure("x_along_z", [&] { perCell<true><<<grid, block>>>(in, out, n); });
    measure("per_cell", [&] { perCell<false><<<grid, block>>>(in, out, n); });
    measure("shared_cube", [&] { sharedCube<<<dim3(cubes, cubes, cubes), cube>>>(in, out, n); });
    measure("marching", [&] { marching<<<dim3(across, n / 8), block>>>(in, out, n); });
}
