// Attention in three steps: cuBLAS's products around a softmax that reads and writes each score
// once. The scores are floats, as the contract has them, and the weights bfloat16.
#include <cublas_v2.h>

#include "baselines.h"
#include "tensor_tiles.h"

constexpr int PER_THREAD = 16;

template <bool IS_MAXIMUM> __device__ float overBlock(float value)
{
    __shared__ float ofWarps[WARP_LANES];
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
        float other = __shfl_xor_sync(WHOLE_WARP, value, distance);
        value = IS_MAXIMUM ? fmaxf(value, other) : value + other;
    }
    if (threadIdx.x % WARP_LANES == 0)
        ofWarps[threadIdx.x / WARP_LANES] = value;
    __syncthreads();
    value = ofWarps[0];
    for (int warp = 1; warp < blockDim.x / WARP_LANES; warp++)
        value = IS_MAXIMUM ? fmaxf(value, ofWarps[warp]) : value + ofWarps[warp];
    return value;
}

// A block holds a row in its registers.
__global__ void __launch_bounds__(1024)
    weighRows(const float *scores, Bf16 *weights, int length, int stride, bool causal)
{
    size_t row = (size_t)blockIdx.x * stride;
    int seen = causal ? blockIdx.x % length + 1 : length;
    alignas(16) float own[PER_THREAD] = {};
    float largest = -INFINITY, sum = 0;
#pragma unroll
    for (int i = 0; i < PER_THREAD; i += 4)
        if (int col = i * blockDim.x + 4 * threadIdx.x; col < stride)
            *(float4 *)&own[i] = *(const float4 *)&scores[row + col];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        own[i] = i / 4 * 4 * blockDim.x + 4 * threadIdx.x + i % 4 < seen ? own[i] : -INFINITY;
        largest = fmaxf(largest, own[i]);
    }
    largest = overBlock<true>(largest);
    for (float &value : own)
        sum += value = __expf(value - largest);
    float factor = 1 / overBlock<false>(sum);
#pragma unroll
    for (int i = 0; i < PER_THREAD; i += 4)
        if (int col = i * blockDim.x + 4 * threadIdx.x; col < stride)
            *(uint2 *)&weights[row + col] = {packPair(own[i] * factor, own[i + 1] * factor),
                                             packPair(own[i + 2] * factor, own[i + 3] * factor)};
}

void your_attention(const __nv_bfloat16 *d_q, const __nv_bfloat16 *d_k, const __nv_bfloat16 *d_v,
                    __nv_bfloat16 *d_out, size_t numHeads, size_t length, size_t width, bool causal)
{
    static Scratch forScores, forWeights;
    size_t stride = piecesOf(length, 8) * 8, square = length * stride, head = length * width;
    float *d_scores = (float *)forScores.reserve(numHeads * square * sizeof(float));
    Bf16 *d_weights = (Bf16 *)forWeights.reserve(numHeads * square * sizeof(Bf16));
    cublasHandle_t handle = keptHandle(cublasCreate);
    const float scale = 1 / sqrtf(width), one = 1, zero = 0;

    checkLibrary(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_T, CUBLAS_OP_N, length, length, width, &scale, d_k, CUDA_R_16BF, width,
        head, d_q, CUDA_R_16BF, width, head, &zero, d_scores, CUDA_R_32F, stride, square, numHeads,
        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    unsigned threads = piecesOf(stride, PER_THREAD * WARP_LANES) * WARP_LANES;
    weighRows<<<numHeads * length, threads>>>(d_scores, d_weights, length, stride, causal);
    checkLibrary(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, width, length, length, &one, d_v, CUDA_R_16BF, width,
        head, d_weights, CUDA_R_16BF, stride, square, &zero, d_out, CUDA_R_16BF, width, head,
        numHeads, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}
