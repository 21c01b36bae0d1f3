// Attention in one kernel. The lesson is problem_sets/attention/README.md.
//
// For each head, out = softmax(Q K^T / sqrt(width)) V. With `causal`, query i sees only keys 0 to
// i.
#include <cuda_bf16.h>

#include "cs344.h"

template <int WIDTH>
__global__ void attend(const __nv_bfloat16 *q, const __nv_bfloat16 *k, const __nv_bfloat16 *v,
                       __nv_bfloat16 *out, int length, bool causal)
{
    // TODO: walk through the keys a tile at a time. Keep for each query its largest score, the sum
    // of its weights and its weighted sum of values.
}

// All arrays are on the device, and numHeads x length x width. The width is 64 or 128.
void your_attention(const __nv_bfloat16 *d_q, const __nv_bfloat16 *d_k, const __nv_bfloat16 *d_v,
                    __nv_bfloat16 *d_out, size_t numHeads, size_t length, size_t width, bool causal)
{
    // TODO: launch attend<64> or attend<128>, with a warp for each query of each head.
}
