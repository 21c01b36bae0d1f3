// An exclusive scan that reads each element once and writes it once, as a copy does.
//
//  - Decoupled look-back (Merrill and Garland, 2016). A block sums its tile and publishes that sum
//    at once. To learn what comes before the tile, it adds the sums of earlier tiles, nearest
//    first, until it meets a tile that has published a total from the very start. Then it publishes
//    its own.
//  - Wide tiles. Looking back takes microseconds however small the tile is, so tiles are as large
//    as the registers allow.
//  - The tile never passes through shared memory. A warp holds rows of 128 neighbouring elements,
//    four in each lane, which it loads and stores as vectors and scans with shuffles.
//  - On Hopper, each block has a later tile fetched into the cache. Memory then stays busy while
//    blocks look back, and no block is held up by a predecessor whose loads happened to be slow.
//
// A block waits only for blocks with lower numbers. That is safe because cards start blocks in
// ascending order, which CUB's scan relies on as well.
#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 128;
constexpr int ROWS = 24; // for each warp
constexpr int BLOCKS_PER_MULTIPROCESSOR = 4;
constexpr int TILES_AHEAD = 128; // about one for each multiprocessor, and 6 MB of the cache
constexpr int WARPS = THREADS / WARP_LANES;
constexpr int ROW = WARP_LANES * 4;
constexpr int TILE = WARPS * ROWS * ROW;

// A tile's status is one word: a sum in the low half, and what it is the sum of in the high half.
// It is 0 while the tile has nothing to tell.
constexpr uint64_t SUM_OF_TILE = 1ull << 32;
constexpr uint64_t SUM_FROM_START = 2ull << 32;

// The sum of all tiles before `tile`. One warp calls it, and looks at 32 tiles at a time.
__device__ unsigned lookBack(const uint64_t *statuses, int tile)
{
    int lane = threadIdx.x % WARP_LANES;
    unsigned sum = 0;
    for (int other = tile - 1 - lane;; other -= WARP_LANES) {
        uint64_t status;
        unsigned complete, needed;
        do {
            status = other >= 0 ? peek(&statuses[other]) : SUM_FROM_START;
            complete = __ballot_sync(WHOLE_WARP, status >= SUM_FROM_START);
            needed = complete ^ (complete - 1); // the lanes up to the first complete one, or all
        } while (__ballot_sync(WHOLE_WARP, status == 0) & needed);

        sum += needed >> lane & 1 ? (unsigned)status : 0;
        if (complete)
            return warpSum(sum);
    }
}

// Given the sum of each warp's rows, returns the sum of all elements before this warp's.
__device__ unsigned sumBeforeWarp(unsigned sumOfWarp, uint64_t *statuses)
{
    __shared__ unsigned sums[WARPS];
    int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    if (lane == 0)
        sums[warp] = sumOfWarp;
    __syncthreads();

    if (warp == 0) {
        unsigned own = lane < WARPS ? sums[lane] : 0;
        unsigned upToOwn = warpInclusiveScan(own);
        bool hasSumOfTile = lane == WARP_LANES - 1;
        if (hasSumOfTile)
            publish(&statuses[blockIdx.x], SUM_OF_TILE | upToOwn);
        upToOwn += lookBack(statuses, blockIdx.x);
        if (hasSumOfTile)
            publish(&statuses[blockIdx.x], SUM_FROM_START | upToOwn);
        if (lane < WARPS)
            sums[lane] = upToOwn - own;
    }
    __syncthreads();
    return sums[warp];
}

// Without VECTORS, these two work at any alignment and up to the end of the array.
template <bool VECTORS> __device__ uint4 loadFour(const unsigned *in, int i, int count)
{
    if (VECTORS)
        return __ldg((const uint4 *)(in + i));
    return make_uint4(i < count ? in[i] : 0, i + 1 < count ? in[i + 1] : 0,
                      i + 2 < count ? in[i + 2] : 0, i + 3 < count ? in[i + 3] : 0);
}

template <bool VECTORS> __device__ void storeFour(unsigned *out, int i, int count, uint4 four)
{
    if (VECTORS) {
        *(uint4 *)(out + i) = four;
        return;
    }
    unsigned values[] = {four.x, four.y, four.z, four.w};
    for (int k = 0; k < 4; k++)
        if (i + k < count)
            out[i + k] = values[k];
}

template <bool VECTORS>
__device__ void scanTile(const unsigned *in, unsigned *out, int count, uint64_t *statuses)
{
    int first = threadIdx.x / WARP_LANES * ROWS * ROW + threadIdx.x % WARP_LANES * 4;
    uint4 rows[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        rows[row] = loadFour<VECTORS>(in, first + row * ROW, count);

    // Other blocks are waiting for the tile's sum, so it comes before the scan.
    unsigned sum = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        sum += rows[row].x + rows[row].y + rows[row].z + rows[row].w;
    unsigned beforeRow = sumBeforeWarp(warpSum(sum), statuses);

#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        uint4 four = rows[row];
        unsigned upToLane = warpInclusiveScan(four.x + four.y + four.z + four.w);
        four.w = beforeRow + upToLane - four.w;
        four.z = four.w - four.z;
        four.y = four.z - four.y;
        four.x = four.y - four.x;
        storeFour<VECTORS>(out, first + row * ROW, count, four);
        beforeRow += __shfl_sync(WHOLE_WARP, upToLane, WARP_LANES - 1);
    }
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR)
    scanTiles(const unsigned *in, unsigned *out, size_t count, uint64_t *statuses)
{
    size_t start = (size_t)blockIdx.x * TILE;
    int inTile = min(count - start, (size_t)TILE);
    bool aligned = ((uintptr_t)in | (uintptr_t)out) % sizeof(uint4) == 0;
    if (threadIdx.x == 0 && aligned && start + (TILES_AHEAD + 1) * TILE <= count)
        prefetchToL2<TILE>(in + start + TILES_AHEAD * TILE);

    if (aligned && inTile == TILE)
        scanTile<true>(in + start, out + start, TILE, statuses);
    else
        scanTile<false>(in + start, out + start, inTile, statuses);
}

void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t numElems)
{
    static Scratch scratch;

    unsigned tiles = piecesOf(numElems, TILE);
    uint64_t *d_statuses = (uint64_t *)scratch.reserve(tiles * sizeof(uint64_t));
    checkCudaErrors(cudaMemsetAsync(d_statuses, 0, tiles * sizeof(uint64_t)));
    scanTiles<<<tiles, THREADS>>>(d_in, d_out, numElems, d_statuses);
    checkCudaErrors(cudaGetLastError());
}
