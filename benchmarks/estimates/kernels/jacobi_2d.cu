// One Jacobi sweep over a square grid with a fixed border, in double precision.
#include "measure.h"

__device__ void relax(const double *in, double *out, int x, int y, int n)
{
    int i = (y + 1) * (n + 2) + x + 1;
    out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - n - 2] + in[i + n + 2]);
}

__global__ void threadPerRow(const double *in, double *out, int n)
{
    for (int x = 0; x < n; x++)
        relax(in, out, x, blockIdx.x * blockDim.x + threadIdx.x, n);
}

__global__ void flatIndex(const double *in, double *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    relax(in, out, i % n, i / n, n);
}

__global__ void perCell(const double *in, double *out, int n)
{
    relax(in, out, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, n);
}

__global__ void sharedTile(const double *in, double *out, int n)
{
    __shared__ double tile[18][18];
    int x = threadIdx.x + 1, y = threadIdx.y + 1, pitch = n + 2;
    int i = (blockIdx.y * 16 + y) * pitch + blockIdx.x * 16 + x;
    tile[y][x] = in[i];
    if (x == 1) {
        tile[y][0] = in[i - 1];
        tile[y][17] = in[i + 16];
    }
    if (y == 1) {
        tile[0][x] = in[i - pitch];
        tile[17][x] = in[i + 16 * pitch];
    }
    __syncthreads();
    out[i] = 0.25 * (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x]);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 3200 : 896, cells = (n + 2) * (n + 2);
    double *in = deviceArray<double>(cells, randomUnit), *out = deviceZeros<double>(cells);
    measure("thread_per_row", [&] { threadPerRow<<<n / 64, 64>>>(in, out, n); });
    measure("flat_index", [&] { flatIndex<<<n * n / 1024, 1024>>>(in, out, n); });
    measure("blocks_8x4", [&] { perCell<<<dim3(n / 8, n / 4), dim3(8, 4)>>>(in, out, n); });
    measure("shared_tile", [&] { sharedTile<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, out, n); });
}
