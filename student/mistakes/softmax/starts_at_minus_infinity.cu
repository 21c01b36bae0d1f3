// expect: mismatch
// why: the running maximum starts at -infinity, and a masked value minus that is NaN
// case: masked_40
#include "cs344.h"

__global__ void softmax(const float *in, float *out, int cols)
{
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32) {
        float next = fmaxf(top, in[i]);
        sum = sum * expf(top - next) + expf(in[i] - next);
        top = next;
    }
    float rowTop = top;
    for (int d = 16; d > 0; d /= 2)
        rowTop = fmaxf(rowTop, __shfl_xor_sync(0xffffffff, rowTop, d));
    sum *= expf(top - rowTop);
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, d);
    for (int i = threadIdx.x; i < cols; i += 32)
        out[i] = expf(in[i] - rowTop) / sum;
}

void your_softmax(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    softmax<<<numRows, 32>>>(d_in, d_out, numCols);
}
