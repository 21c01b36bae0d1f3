// What makes it fast:
//   - A block holds its row in registers, so memory is read once and written once.
//   - Loads and stores move 16 bytes, and a thread's loads are all under way at once.
//   - Each value takes one __expf, against its own thread's maximum. One factor for each thread
//   puts
//     that right afterwards, so a block needs a single barrier.
//   - A row that is too long for one block is cut into pieces, and read a second time.
#include "cs344.h"
#include "tuning.h"

constexpr int PER_THREAD = 16, MOST_THREADS = 1024;

enum Pass { WHOLE_ROW, SUMMARISE_PIECE, FINISH_PIECE };

// Of some values: the largest, and the sum of exp(value - largest).
struct Summary {
    float largest = -FLT_MAX, sum = 0;
};

__device__ Summary overWarp(Summary own)
{
    float largest = own.largest;
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(WHOLE_WARP, largest, distance));
    return {largest, warpSum(own.sum * __expf(own.largest - largest))};
}

// Every warp combines them all for itself.
__device__ Summary overArray(const float2 *summaries, unsigned count)
{
    Summary all;
    for (unsigned i = threadIdx.x % WARP_LANES; i < count; i += WARP_LANES) {
        float2 next = summaries[i];
        float largest = fmaxf(all.largest, next.x);
        all = {largest,
               all.sum * __expf(all.largest - largest) + next.y * __expf(next.x - largest)};
    }
    return overWarp(all);
}

__device__ Summary overBlock(Summary own)
{
    __shared__ float2 ofWarps[MOST_THREADS / WARP_LANES];
    Summary warp = overWarp(own);
    if (threadIdx.x % WARP_LANES == 0)
        ofWarps[threadIdx.x / WARP_LANES] = {warp.largest, warp.sum};
    __syncthreads();
    return overArray(ofWarps, blockDim.x / WARP_LANES);
}

// blockIdx.x is the row, and blockIdx.y the piece of it.
template <typename Vector, Pass PASS>
__global__ void __launch_bounds__(MOST_THREADS)
    softmaxPiece(const float *__restrict__ in, float *__restrict__ out, unsigned numCols,
                 float2 *ofPieces)
{
    constexpr int WIDTH = sizeof(Vector) / sizeof(float);
    unsigned first = blockIdx.y * blockDim.x * PER_THREAD + threadIdx.x * WIDTH;
    in += (size_t)blockIdx.x * numCols;
    out += (size_t)blockIdx.x * numCols;

    alignas(16) float values[PER_THREAD];
    for (float &value : values)
        value = -INFINITY;
#pragma unroll
    for (int i = 0; i < PER_THREAD; i += WIDTH)
        if (first + i * blockDim.x < numCols)
            *(Vector *)&values[i] = *(const Vector *)&in[first + i * blockDim.x];

    Summary own;
    for (float value : values)
        own.largest = fmaxf(own.largest, value);
    for (float &value : values)
        own.sum += value = __expf(value - own.largest);

    Summary all = PASS == FINISH_PIECE ? overArray(ofPieces + blockIdx.x * gridDim.y, gridDim.y)
                                       : overBlock(own);
    if (PASS == SUMMARISE_PIECE) {
        if (threadIdx.x == 0)
            ofPieces[blockIdx.x * gridDim.y + blockIdx.y] = {all.largest, all.sum};
        return;
    }

    float factor = __expf(own.largest - all.largest) / all.sum;
    for (float &value : values)
        value *= factor;
#pragma unroll
    for (int i = 0; i < PER_THREAD; i += WIDTH)
        if (first + i * blockDim.x < numCols)
            *(Vector *)&out[first + i * blockDim.x] = *(Vector *)&values[i];
}

template <typename Vector>
void launch(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    unsigned threads = piecesOf(numCols, PER_THREAD * WARP_LANES) * WARP_LANES;
    if (threads <= MOST_THREADS) {
        softmaxPiece<Vector, WHOLE_ROW><<<numRows, threads>>>(d_in, d_out, numCols, nullptr);
        return;
    }
    static Scratch scratch;
    dim3 blocks(numRows, piecesOf(threads, MOST_THREADS));
    float2 *d_ofPieces = (float2 *)scratch.reserve(numRows * blocks.y * sizeof(float2));
    softmaxPiece<Vector, SUMMARISE_PIECE>
        <<<blocks, MOST_THREADS>>>(d_in, d_out, numCols, d_ofPieces);
    softmaxPiece<Vector, FINISH_PIECE><<<blocks, MOST_THREADS>>>(d_in, d_out, numCols, d_ofPieces);
}

void your_softmax(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    (numCols % 4 == 0 ? launch<float4> : launch<float>)(d_in, d_out, numRows, numCols);
    checkCudaErrors(cudaGetLastError());
}
