// C = A B on tensor cores, for square matrices of halves, with sums in single precision.
#include "measure.h"

#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

using namespace nvcuda::wmma;
using Left = fragment<matrix_a, 16, 16, 16, half, row_major>;
using Right = fragment<matrix_b, 16, 16, 16, half, row_major>;
using Sum = fragment<accumulator, 16, 16, 16, float>;

__global__ void fromGlobal(const half *a, const half *b, float *c, int n)
{
    int row = (blockIdx.y * 2 + threadIdx.x / 64) * 16;
    int column = (blockIdx.x * 2 + threadIdx.x / 32 % 2) * 16;
    Left left;
    Right right;
    Sum sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + k * n + column, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}

template <bool ASYNC> __device__ void copyEight(half *to, const half *from)
{
    if (ASYNC)
        __pipeline_memcpy_async(to, from, 16);
    else
        *(uint4 *)to = *(const uint4 *)from;
}

// Four warps, each with F by F fragments. With ASYNC, the next tiles load while these are used.
template <int F, int PAD, bool ASYNC>
__global__ void viaShared(const half *a, const half *b, float *c, int n)
{
    constexpr int T = 32 * F;
    __shared__ __align__(32) half as[1 + ASYNC][T][32 + PAD], bs[1 + ASYNC][32][T + PAD];
    int top = blockIdx.y * T, side = blockIdx.x * T;
    int y = threadIdx.x / 64 * 16 * F, x = threadIdx.x / 32 % 2 * 16 * F;
    auto load = [&](int stage, int start) {
        for (int part = 0; part < F; part++) {
            int i = 8 * (128 * part + threadIdx.x);
            copyEight<ASYNC>(&as[stage][i / 32][i % 32], a + (top + i / 32) * n + start + i % 32);
            copyEight<ASYNC>(&bs[stage][i / T][i % T], b + (start + i / T) * n + side + i % T);
        }
        if (ASYNC)
            __pipeline_commit();
    };
    Sum sum[F * F];
#pragma unroll
    for (int i = 0; i < F * F; i++)
        fill_fragment(sum[i], 0);
    if (ASYNC)
        load(0, 0);
    for (int start = 0; start < n; start += 32) {
        int stage = ASYNC ? start / 32 % 2 : 0;
        if (ASYNC)
            __pipeline_wait_prior(0);
        else
            load(0, start);
        __syncthreads();
        if (ASYNC && start + 32 < n)
            load(1 - stage, start + 32);
#pragma unroll
        for (int k = 0; k < 32; k += 16) {
            Left left[F];
            Right right[F];
#pragma unroll
            for (int i = 0; i < F; i++) {
                load_matrix_sync(left[i], &as[stage][y + 16 * i][k], 32 + PAD);
                load_matrix_sync(right[i], &bs[stage][k][x + 16 * i], T + PAD);
            }
#pragma unroll
            for (int i = 0; i < F * F; i++)
                mma_sync(sum[i], left[i / F], right[i % F], sum[i]);
        }
        if (!ASYNC)
            __syncthreads();
    }
    float *corner = c + (top + y) * n + side + x;
#pragma unroll
    for (int i = 0; i < F * F; i++)
        store_matrix_sync(corner + 16 * (i / F * n + i % F), sum[i], n, mem_row_major);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1536 : 640;
    half *a = deviceArray<half>(2 * n * n, [](size_t i) { return __float2half(randomUnit(i)); });
    half *b = a + n * n;
    float *c = deviceZeros<float>(n * n);
    auto tiles = [&](int side) { return dim3(n / side, n / side); };
    measure("from_global", [&] { fromGlobal<<<tiles(32), 128>>>(a, b, c, n); });
    measure("shared", [&] { viaShared<2, 0, false><<<tiles(64), 128>>>(a, b, c, n); });
    measure("padded", [&] { viaShared<2, 8, false><<<tiles(64), 128>>>(a, b, c, n); });
    measure("warp_tiles_64", [&] { viaShared<4, 8, false><<<tiles(128), 128>>>(a, b, c, n); });
    measure("async_copies", [&] { viaShared<4, 8, true><<<tiles(128), 128>>>(a, b, c, n); });
}
