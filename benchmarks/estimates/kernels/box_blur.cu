// Averages the 5 by 5 pixels around each pixel of an RGBA image.
#include "measure.h"

constexpr int R = 2, AREA = 25, TILE = 16;

__device__ int clampTo(int i, int size)
{
    return min(max(i, 0), size - 1);
}

__global__ void byChannel(const unsigned char *in, unsigned char *out, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    for (int c = 0; c < 4; c++) {
        int sum = 0;
        for (int dy = -R; dy <= R; dy++)
            for (int dx = -R; dx <= R; dx++)
                sum += in[4 * (clampTo(y + dy, h) * w + clampTo(x + dx, w)) + c];
        out[4 * (y * w + x) + c] = sum / AREA;
    }
}

template <class Read> __device__ uchar4 average(Read read)
{
    int4 sum = {};
    for (int dy = -R; dy <= R; dy++)
        for (int dx = -R; dx <= R; dx++) {
            uchar4 p = read(dx, dy);
            sum = {sum.x + p.x, sum.y + p.y, sum.z + p.z, sum.w + p.w};
        }
    return make_uchar4(sum.x / AREA, sum.y / AREA, sum.z / AREA, sum.w / AREA);
}

template <bool SWAPPED> __global__ void byPixel(const uchar4 *in, uchar4 *out, int w, int h)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int x = SWAPPED ? j : i, y = SWAPPED ? i : j;
    out[y * w + x] =
        average([&](int dx, int dy) { return in[clampTo(y + dy, h) * w + clampTo(x + dx, w)]; });
}

__global__ void sharedTile(const uchar4 *in, uchar4 *out, int w, int h)
{
    __shared__ uchar4 tile[TILE + 2 * R][TILE + 2 * R];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int j = y; j < TILE + 2 * R; j += TILE)
        for (int i = x; i < TILE + 2 * R; i += TILE)
            tile[j][i] = in[clampTo(top + j - R, h) * w + clampTo(left + i - R, w)];
    __syncthreads();
    out[(top + y) * w + left + x] =
        average([&](int dx, int dy) { return tile[y + R + dy][x + R + dx]; });
}

int main(int argc, char **argv)
{
    int w = isLarge(argc, argv) ? 2048 : 640, h = w * 3 / 4;
    auto *in = deviceArray<unsigned char>(4 * w * h, randomBits);
    auto *out = deviceZeros<unsigned char>(4 * w * h);
    uchar4 *in4 = (uchar4 *)in, *out4 = (uchar4 *)out;
    dim3 block(TILE, TILE), grid(w / TILE, h / TILE), swapped(grid.y, grid.x);
    measure("by_channel", [&] { byChannel<<<grid, block>>>(in, out, w, h); });
    measure("x_down_columns", [&] { byPixel<true><<<swapped, block>>>(in4, out4, w, h); });
    measure("uchar4", [&] { byPixel<false><<<grid, block>>>(in4, out4, w, h); });
    measure("shared_tile", [&] { sharedTile<<<grid, block>>>(in4, out4, w, h); });
}
