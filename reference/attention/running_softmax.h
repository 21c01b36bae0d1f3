// The softmax of a warp's 16 queries, on scores as the tensor cores leave them: a lane has parts of
// two rows, and shares each with three neighbours. See tensor_tiles.h.
#pragma once

#include "tensor_tiles.h"

__device__ inline float powerOfTwo(float exponent)
{
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

template <int KEYS, int WIDTH> struct RunningSoftmax {
    int firstQuery, length;
    bool causal;
    float largest[2] = {-INFINITY, -INFINITY}; // scaled, for powers of two
    float total[2] = {};                       // of this lane's weights alone
    float shrink[2];                           // by which the latest tile has scaled the sums

    __device__ __forceinline__ void mask(float (&scores)[KEYS / 2], int firstKey) const
    {
        if (firstKey + KEYS <= (causal ? min(firstQuery, length) : length))
            return;
        int lane = threadIdx.x % WARP_LANES;
#pragma unroll
        for (int i = 0; i < KEYS / 2; i++) {
            int query = firstQuery + lane / 4 + i / 2 % 2 * 8;
            int seen = (causal ? min(query + 1, length) : length) - firstKey - lane % 4 * 2;
            scores[i] = i / 4 * 8 + i % 2 < seen ? scores[i] : -INFINITY;
        }
    }

    // Turns a tile's scores into weights. Every query sees key 0, so no maximum stays -infinity.
    __device__ __forceinline__ void weigh(float (&scores)[KEYS / 2], int firstKey)
    {
        const float scale = (float)(M_LOG2E * (WIDTH == 64 ? 0.125 : 0.125 * M_SQRT1_2));
        mask(scores, firstKey);
#pragma unroll
        for (int row = 0; row < 2; row++) {
            float top = -INFINITY;
#pragma unroll
            for (int i = 2 * row; i < KEYS / 2; i += 4)
                top = fmaxf(top, fmaxf(scores[i], scores[i + 1]));
            top = fmaxf(top, __shfl_xor_sync(WHOLE_WARP, top, 1));
            top = fmaxf(top, __shfl_xor_sync(WHOLE_WARP, top, 2));
            top = fmaxf(top * scale, largest[row]);
            shrink[row] = powerOfTwo(largest[row] - top);
            largest[row] = top;
            total[row] *= shrink[row];
        }
#pragma unroll
        for (int i = 0; i < KEYS / 2; i++) {
            scores[i] = powerOfTwo(scores[i] * scale - largest[i / 2 % 2]);
            total[i / 2 % 2] += scores[i];
        }
    }

    __device__ __forceinline__ void rescale(float (&sums)[WIDTH / 2]) const
    {
#pragma unroll
        for (int i = 0; i < WIDTH / 2; i++)
            sums[i] *= shrink[i / 2 % 2];
    }

    __device__ __forceinline__ void finish(float (&sums)[WIDTH / 2])
    {
#pragma unroll
        for (int row = 0; row < 2; row++) {
            total[row] += __shfl_xor_sync(WHOLE_WARP, total[row], 1);
            shrink[row] = 1 / (total[row] + __shfl_xor_sync(WHOLE_WARP, total[row], 2));
        }
        rescale(sums);
    }
};

// The weights of 16 keys are already in the lanes where the next product wants its A.
__device__ inline Fragment asFragment(const float *weights)
{
    return {{packPair(weights[0], weights[1]), packPair(weights[2], weights[3]),
             packPair(weights[4], weights[5]), packPair(weights[6], weights[7])}};
}
