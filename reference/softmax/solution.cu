// A warp for each row. One pass finds the row's maximum and its sum together, and a second writes
// the results.
#include "cs344.h"

constexpr int WARP = 32, ROWS_PER_BLOCK = 4;

// Of some values: the largest, and the sum of exp(value - largest).
struct Summary {
    float largest, sum;
};

__device__ Summary combine(Summary a, Summary b)
{
    float largest = fmaxf(a.largest, b.largest);
    return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
}

__global__ void softmaxRows(const float *in, float *out, size_t numRows, size_t numCols)
{
    size_t row = (size_t)blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (row >= numRows) // for a whole warp, or for none of it
        return;
    in += row * numCols;
    out += row * numCols;

    // Not -INFINITY: a value may be that too, and their difference would be NaN.
    Summary all = {-FLT_MAX, 0};
    for (size_t col = threadIdx.x; col < numCols; col += WARP)
        all = combine(all, {in[col], 1});

    for (int distance = WARP / 2; distance > 0; distance /= 2)
        all = combine(all, {__shfl_xor_sync(0xffffffff, all.largest, distance),
                            __shfl_xor_sync(0xffffffff, all.sum, distance)});

    for (size_t col = threadIdx.x; col < numCols; col += WARP)
        out[col] = expf(in[col] - all.largest) / all.sum;
}

void your_softmax(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    size_t blocks = (numRows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    softmaxRows<<<blocks, dim3(WARP, ROWS_PER_BLOCK)>>>(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
