// A warp for each query. The block walks through the keys 32 at a time, and each warp uses a tile's
// scores up at once, with a running maximum. So no score ever leaves its register.
#include <cuda_bf16.h>

#include "cs344.h"

constexpr int WARP = 32, QUERIES = 16;
constexpr unsigned ALL_LANES = 0xffffffff;

// The whole block loads ROWS rows from `first` on, with zeros for those past the end.
template <int ROWS, int WIDTH>
__device__ void loadRows(float (*tile)[WIDTH + 1], const __nv_bfloat16 *matrix, int first,
                         int length)
{
    for (int row = threadIdx.y; row < ROWS; row += QUERIES)
        for (int i = threadIdx.x; i < WIDTH; i += WARP)
            tile[row][i] = first + row < length ? (float)matrix[(first + row) * WIDTH + i] : 0;
}

template <int WIDTH>
__global__ void attend(const __nv_bfloat16 *q, const __nv_bfloat16 *k, const __nv_bfloat16 *v,
                       __nv_bfloat16 *out, int length, bool causal)
{
    // The spare word keeps the lanes, which read different keys, in different banks.
    __shared__ float queries[QUERIES][WIDTH + 1], keys[WARP][WIDTH + 1], values[WARP][WIDTH + 1];
    size_t head = (size_t)blockIdx.y * length * WIDTH;
    int lane = threadIdx.x, firstQuery = blockIdx.x * QUERIES, query = firstQuery + threadIdx.y;
    loadRows<QUERIES, WIDTH>(queries, q + head, firstQuery, length);

    float largest = -FLT_MAX, total = 0, sums[WIDTH / WARP] = {};
    int end = causal ? min(firstQuery + QUERIES, length) : length;
    for (int start = 0; start < end; start += WARP) {
        loadRows<WARP, WIDTH>(keys, k + head, start, length);
        loadRows<WARP, WIDTH>(values, v + head, start, length);
        __syncthreads();

        // Here a lane has a key.
        float score = 0;
        for (int i = 0; i < WIDTH; i++)
            score += queries[threadIdx.y][i] * keys[lane][i];
        bool isSeen = start + lane < length && (!causal || start + lane <= query);
        score = isSeen ? score / sqrtf(WIDTH) : -INFINITY;

        float newLargest = fmaxf(largest, score);
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            newLargest = fmaxf(newLargest, __shfl_xor_sync(ALL_LANES, newLargest, distance));
        float weight = expf(score - newLargest), shrink = expf(largest - newLargest);
        largest = newLargest;

        // Here it has every 32nd column of the result.
        total *= shrink;
        for (float &sum : sums)
            sum *= shrink;
        for (int key = 0; key < WARP; key++) {
            float keysWeight = __shfl_sync(ALL_LANES, weight, key);
            total += keysWeight;
            for (int i = 0; i < WIDTH / WARP; i++)
                sums[i] += keysWeight * values[key][i * WARP + lane];
        }
        __syncthreads();
    }

    if (query < length)
        for (int i = 0; i < WIDTH / WARP; i++)
            out[head + query * WIDTH + i * WARP + lane] = __float2bfloat16(sums[i] / total);
}

void your_attention(const __nv_bfloat16 *d_q, const __nv_bfloat16 *d_k, const __nv_bfloat16 *d_v,
                    __nv_bfloat16 *d_out, size_t numHeads, size_t length, size_t width, bool causal)
{
    dim3 blocks((length + QUERIES - 1) / QUERIES, numHeads), threads(WARP, QUERIES);
    if (width == 64)
        attend<64><<<blocks, threads>>>(d_q, d_k, d_v, d_out, length, causal);
    else
        attend<128><<<blocks, threads>>>(d_q, d_k, d_v, d_out, length, causal);
    checkCudaErrors(cudaGetLastError());
}
