// What makes it fast:
//   - A warp has 32 x 64 sums in registers, so each fragment that it reads serves several products.
//   - cp.async keeps the next two pairs of tiles on their way while one is multiplied.
//   - Tiles are swizzled, so ldmatrix meets no bank conflicts.
// On Hopper, on_hopper.h takes over.
#include "on_hopper.h"

constexpr int TILE = 128, DEPTH = 64, STAGES = 3, THREADS = 256;
constexpr int WARP_ROWS = 32, WARP_COLS = 64;

struct Stage {
    SwizzledTile<TILE, DEPTH> a, b;
};

__global__ void __launch_bounds__(THREADS)
    multiply(const Bf16 *a, const Bf16 *bT, Bf16 *c, int m, int n, int k)
{
    extern __shared__ Stage stages[];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, steps = piecesOf(k, DEPTH);
    int warp = threadIdx.x / WARP_LANES, y = warp / 2 * WARP_ROWS, x = warp % 2 * WARP_COLS;

    // Past the last step it copies nothing, but the groups still count.
    auto startCopies = [&](int step) {
        int start = step * DEPTH;
        stages[step % STAGES].a.startCopy<THREADS>(a + (size_t)top * k + start, k, m - top,
                                                   k - start);
        stages[step % STAGES].b.startCopy<THREADS>(bT + (size_t)left * k + start, k, n - left,
                                                   k - start);
    };
    for (int step = 0; step < STAGES - 1; step++)
        startCopies(step);

    float sums[WARP_ROWS / 16][WARP_COLS / 2] = {};
    for (int step = 0; step < steps; step++) {
        awaitCopies<2 * (STAGES - 2)>();
        startCopies(step + STAGES - 1);
        const Stage &stage = stages[step % STAGES];
#pragma unroll
        for (int i = 0; i < DEPTH; i += 16) {
            Fragment upper = stage.a.asA(y, i), lower = stage.a.asA(y + 16, i);
#pragma unroll
            for (int col = 0; col < WARP_COLS; col += 16) {
                Fragment fromB = stage.b.asTransposedB(x + col, i);
                multiplyAdd(&sums[0][col / 2], upper, fromB);
                multiplyAdd(&sums[1][col / 2], lower, fromB);
            }
        }
    }
    awaitCopies<0>();

#pragma unroll
    for (int row = 0; row < WARP_ROWS; row += 16)
        storeSums(sums[row / 16], c + (size_t)(top + y + row) * n + left + x, n, m - top - y - row,
                  n - left - x);
}

void your_tensor_matmul(const __nv_bfloat16 *d_a, const __nv_bfloat16 *d_bT, __nv_bfloat16 *d_c,
                        size_t m, size_t n, size_t k)
{
    if (isHopper()) {
        hopper::launch(d_a, d_bT, d_c, m, n, k);
        return;
    }
    checkCudaErrors(cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         STAGES * sizeof(Stage)));
    dim3 blocks(piecesOf(n, TILE), piecesOf(m, TILE));
    multiply<<<blocks, THREADS, STAGES * sizeof(Stage)>>>(d_a, d_bT, d_c, m, n, k);
    checkCudaErrors(cudaGetLastError());
}
