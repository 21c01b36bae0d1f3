// What makes it fast:
//   - Both products run on tensor cores, and a warp's queries, scores and sums stay in registers.
//   - V's tile is copied during the first product, and the next tile of K during the second.
//   - The scale is folded into a power of two, and only tiles at an edge or the diagonal are
//   masked.
//   - With `causal`, the blocks with most keys start first.
// On Hopper, on_hopper.h takes over.
#include "on_hopper.h"

constexpr int TILE = 64, THREADS = TILE / 16 * WARP_LANES;

template <int WIDTH>
__global__ void __launch_bounds__(THREADS)
    attend(const Bf16 *q, const Bf16 *k, const Bf16 *v, Bf16 *out, int length, bool causal)
{
    __shared__ SwizzledTile<TILE, WIDTH> keys, values;
    size_t head = (size_t)blockIdx.y * length * WIDTH;
    int top = (gridDim.x - 1 - blockIdx.x) * TILE, y = threadIdx.x / WARP_LANES * 16;
    auto startCopy = [&](SwizzledTile<TILE, WIDTH> &tile, const Bf16 *matrix, int first) {
        tile.template startCopy<THREADS>(matrix + head + first * WIDTH, WIDTH, length - first,
                                         WIDTH);
    };

    // The queries pass through V's tile, before that is needed.
    startCopy(values, q, top);
    startCopy(keys, k, 0);
    awaitCopies<1>();
    Fragment queries[WIDTH / 16];
#pragma unroll
    for (int i = 0; i < WIDTH; i += 16)
        queries[i / 16] = values.asA(y, i);

    RunningSoftmax<TILE, WIDTH> softmax = {top + y, length, causal};
    float sums[WIDTH / 2] = {};
    int end = causal ? min(top + TILE, length) : length;
    for (int start = 0; start < end; start += TILE) {
        awaitCopies<0>();
        startCopy(values, v, start);
        float scores[TILE / 2] = {};
#pragma unroll
        for (int i = 0; i < WIDTH; i += 16)
#pragma unroll
            for (int key = 0; key < TILE; key += 16)
                multiplyAdd(&scores[key / 2], queries[i / 16], keys.asTransposedB(key, i));

        awaitCopies<0>();
        if (start + TILE < end)
            startCopy(keys, k, start + TILE);
        softmax.weigh(scores, start);
        softmax.rescale(sums);
#pragma unroll
        for (int key = 0; key < TILE; key += 16)
#pragma unroll
            for (int i = 0; i < WIDTH; i += 16)
                multiplyAdd(&sums[i / 2], asFragment(&scores[key / 2]), values.asB(key, i));
    }
    softmax.finish(sums);
    storeSums(sums, out + head + (top + y) * WIDTH, WIDTH, length - top - y, WIDTH);
}

void your_attention(const __nv_bfloat16 *d_q, const __nv_bfloat16 *d_k, const __nv_bfloat16 *d_v,
                    __nv_bfloat16 *d_out, size_t numHeads, size_t length, size_t width, bool causal)
{
    dim3 blocks(piecesOf(length, TILE), numHeads);
    if (isHopper())
        (width == 64 ? hopper::launch<64> : hopper::launch<128>)(d_q, d_k, d_v, d_out, numHeads,
                                                                 length, causal);
    else
        (width == 64 ? attend<64> : attend<128>)<<<blocks, THREADS>>>(d_q, d_k, d_v, d_out, length,
                                                                      causal);
    checkCudaErrors(cudaGetLastError());
}
