// expect: requirement
// why: the results are right, but a head's length x length weights pass through global memory
// case: course
#include <cuda_bf16.h>

typedef __nv_bfloat16 bf16;

__global__ void weigh(const bf16 *q, const bf16 *k, bf16 *weights, int length, int width, bool causal)
{
    for (int key = threadIdx.x; key < length; key += blockDim.x) {
        float score = 0;
        for (int i = 0; i < width; i++)
            score += (float)q[blockIdx.x * width + i] * (float)k[key * width + i];
        float weight = causal && key > blockIdx.x ? 0 : expf(score / sqrtf(width));
        weights[blockIdx.x * length + key] = weight; // <- fault
    }
}

__global__ void average(const bf16 *weights, const bf16 *v, bf16 *out, int length)
{
    float total = 0, sum = 0;
    for (int key = 0; key < length; key++) {
        float weight = weights[blockIdx.x * length + key];
        total += weight;
        sum += weight * (float)v[key * blockDim.x + threadIdx.x];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum / total;
}

void your_attention(const bf16 *d_q, const bf16 *d_k, const bf16 *d_v, bf16 *d_out, size_t numHeads,
                    size_t length, size_t width, bool causal)
{
    bf16 *d_weights;
    cudaMalloc(&d_weights, length * length * sizeof(bf16));
    for (size_t at = 0; at < numHeads * length * width; at += length * width) {
        weigh<<<length, 128>>>(d_q + at, d_k + at, d_weights, length, width, causal);
        average<<<length, width>>>(d_weights, d_v + at, d_out + at, length);
    }
    cudaFree(d_weights);
}
