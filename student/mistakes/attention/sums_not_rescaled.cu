// expect: mismatch
// why: when the maximum grows, the sum of the weights is scaled down, and the weighted sums are not
// case: many_heads
#include <cuda_bf16.h>

typedef __nv_bfloat16 bf16;

// A block for each query, and a thread for each column of its result.
__global__ void attend(const bf16 *q, const bf16 *k, const bf16 *v, bf16 *out, int length,
                       bool causal)
{
    int width = blockDim.x, head = blockIdx.y * length, query = blockIdx.x;
    float largest = -1e30f, total = 0, sum = 0;
    for (int key = 0; key < (causal ? query + 1 : length); key++) {
        float score = 0;
        for (int i = 0; i < width; i++)
            score += (float)q[(head + query) * width + i] * (float)k[(head + key) * width + i];
        score /= sqrtf(width);
        float next = fmaxf(largest, score), weight = expf(score - next);
        total = total * expf(largest - next) + weight;
        sum += weight * (float)v[(head + key) * width + threadIdx.x];
        largest = next;
    }
    out[(head + query) * width + threadIdx.x] = sum / total;
}

void your_attention(const bf16 *d_q, const bf16 *d_k, const bf16 *d_v, bf16 *d_out, size_t numHeads,
                    size_t length, size_t width, bool causal)
{
    attend<<<dim3(length, numHeads), width>>>(d_q, d_k, d_v, d_out, length, causal);
}
