// Counts the steps in which each point of a square escapes from the Mandelbrot set.
#include "measure.h"

constexpr int LIMIT = 200;

template <class T> __device__ int escape(int column, int row, int n)
{
    T cx = T(3) * column / n - 2, cy = T(3) * row / n - T(1.5), x = 0, y = 0;
    int steps = 0;
    for (; steps < LIMIT && x * x + y * y < 4; steps++) {
        T next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return steps;
}

template <class T> __global__ void perPixel(int *out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * n + x] = escape<T>(x, y, n);
}

__global__ void threadPerRow(int *out, int n)
{
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    for (int x = 0; x < n; x++)
        out[y * n + x] = escape<float>(x, y, n);
}

// The blocks in the middle have far more to do than the others.
__global__ void bands(int *out, int n)
{
    for (int y = blockIdx.x * 16; y < blockIdx.x * 16 + 16; y++)
        for (int x = threadIdx.x; x < n; x += blockDim.x)
            out[y * n + x] = escape<float>(x, y, n);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1280 : 384;
    int *out = deviceZeros<int>(n * n);
    dim3 block(16, 16), grid(n / 16, n / 16);
    measure("thread_per_row", [&] { threadPerRow<<<n / 32, 32>>>(out, n); });
    measure("bands", [&] { bands<<<n / 16, 128>>>(out, n); });
    measure("double", [&] { perPixel<double><<<grid, block>>>(out, n); });
    measure("float", [&] { perPixel<float><<<grid, block>>>(out, n); });
}
