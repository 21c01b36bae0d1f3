// What makes it fast:
//   - Every block has the same work. Entries and ends of rows, in the order in which a CPU would
//     meet them, are cut into equal tiles (the merge path), so neither long nor empty rows matter.
//   - A block first works out all its products, with coalesced loads and many under way at once.
//     Only then does it add them up by rows, in shared memory.
//   - The matrix is read as a stream, so that it does not push x out of the caches.
#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 256, PER_THREAD = 4, TILE = THREADS * PER_THREAD;
constexpr unsigned SHORT_ROW = 32; // one thread adds up so many by itself

// Finds the row in which each tile begins. Two tiles add to such a row, so it is also set to 0.
__global__ void findFirstRows(const unsigned *rowStart, float *y, unsigned numRows,
                              unsigned *firstRows, unsigned tiles)
{
    unsigned tile = blockIdx.x * blockDim.x + threadIdx.x;
    if (tile > tiles)
        return;
    unsigned low = 0, high = numRows;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if ((size_t)rowStart[middle + 1] + middle < (size_t)tile * TILE)
            low = middle + 1;
        else
            high = middle;
    }
    firstRows[tile] = low;
    if (low < numRows)
        y[low] = 0;
}

// Each lane names a stretch of the products, and gets its sum. The whole warp helps with long ones.
__device__ float sumStretches(const float *products, unsigned begin, unsigned end)
{
    unsigned lane = threadIdx.x % WARP_LANES;
    bool isLong = end - begin > SHORT_ROW;
    float sum = 0;
    for (unsigned i = begin; i < end && !isLong; i++)
        sum += products[i];

    for (unsigned waiting = __ballot_sync(WHOLE_WARP, isLong); waiting; waiting &= waiting - 1) {
        unsigned owner = __ffs(waiting) - 1, ownersEnd = __shfl_sync(WHOLE_WARP, end, owner);
        float part = 0;
        for (unsigned i = __shfl_sync(WHOLE_WARP, begin, owner) + lane; i < ownersEnd;
             i += WARP_LANES)
            part += products[i];
        part = warpSum(part);
        sum = lane == owner ? part : sum;
    }
    return sum;
}

__global__ void __launch_bounds__(THREADS)
    multiplyTiles(const unsigned *__restrict__ rowStart, const unsigned *columns,
                  const float *values, const float *__restrict__ x, float *y, unsigned numRows,
                  unsigned numEntries, const unsigned *firstRows)
{
    __shared__ float products[TILE];
    unsigned firstRow = firstRows[blockIdx.x], lastRow = firstRows[blockIdx.x + 1];
    unsigned first = blockIdx.x * TILE - firstRow;
    unsigned end = min((blockIdx.x + 1) * TILE - lastRow, numEntries);

    unsigned column[PER_THREAD];
    float value[PER_THREAD];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        unsigned entry = first + i * THREADS + threadIdx.x;
        column[i] = entry < end ? __ldcs(&columns[entry]) : 0;
        value[i] = entry < end ? __ldcs(&values[entry]) : 0;
    }
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++)
        products[i * THREADS + threadIdx.x] = value[i] * x[column[i]];
    __syncthreads();

    unsigned lane = threadIdx.x % WARP_LANES;
    for (unsigned row = firstRow + threadIdx.x; row - lane <= lastRow; row += THREADS) {
        bool isRow = row <= lastRow && row < numRows;
        float sum = sumStretches(products, isRow ? max(rowStart[row], first) - first : 0,
                                 isRow ? min(rowStart[row + 1], end) - first : 0);
        if (isRow && (row == firstRow || row == lastRow))
            atomicAdd(&y[row], sum);
        else if (isRow)
            y[row] = sum;
    }
}

void your_spmv(const unsigned *d_rowStart, const unsigned *d_columns, const float *d_values,
               const float *d_x, float *d_y, size_t numRows, size_t numEntries)
{
    static Scratch scratch;
    unsigned tiles = piecesOf(numRows + numEntries, TILE);
    unsigned *d_firstRows = (unsigned *)scratch.reserve((tiles + 1) * sizeof(unsigned));
    findFirstRows<<<piecesOf(tiles + 1, 128), 128>>>(d_rowStart, d_y, numRows, d_firstRows, tiles);
    multiplyTiles<<<tiles, THREADS>>>(d_rowStart, d_columns, d_values, d_x, d_y, numRows,
                                      numEntries, d_firstRows);
    checkCudaErrors(cudaGetLastError());
}
