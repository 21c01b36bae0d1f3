// A radix sort in four passes of eight bits, each of which reads and writes the pairs once.
//
//  - A block sorts a tile by the digit in shared memory first. Pairs with equal digits then leave
//    as runs of neighbours, so the scattered writes are coalesced.
//  - A warp ranks 32 keys at once: eight ballots tell each lane which others hold its digit.
//  - Onesweep (Adinets and Merrill, 2022). One kernel counts the digits of all four passes. Within
//    a pass, a tile learns where its runs go by looking back at the counts of earlier tiles, as in
//    scan/tuned.cu, with one thread for each digit. It asks for several tiles' counts at a time.
//  - Between passes a key and its position travel as one 8-byte pair. That halves the number of
//    loads and stores, and doubles the length of each run in memory.
//  - Larger tiles make longer runs, so Hopper gets tiles as large as pay, and largest in the last
//    pass, whose runs are split over two arrays. A block there also prefetches a later tile.
//  - A small array is all latency, so it is sorted in one cooperative launch: every tile has its
//    own block, and grid-wide barriers take the place of launches and of looking back.
#include <cooperative_groups.h>

#include "cs344.h"
#include "tuning.h"

constexpr int BITS = 8;
constexpr int DIGITS = 1 << BITS;
constexpr int PASSES = 32 / BITS;

// Where a pass reads or writes: the caller's two arrays, or one array of (key, position).
struct Apart {
    unsigned *keys, *positions;

    __device__ uint2 load(size_t i) const
    {
        return make_uint2(keys[i], positions[i]);
    }

    template <int COUNT> __device__ void prefetch(size_t i) const
    {
        prefetchToL2<COUNT>(keys + i);
        prefetchToL2<COUNT>(positions + i);
    }

    __device__ void store(unsigned i, uint2 pair) const
    {
        keys[i] = pair.x;
        positions[i] = pair.y;
    }
};

struct Together {
    uint2 *pairs;

    __device__ uint2 load(size_t i) const
    {
        return pairs[i];
    }

    template <int COUNT> __device__ void prefetch(size_t i) const
    {
        prefetchToL2<COUNT>(pairs + i);
    }

    __device__ void store(unsigned i, uint2 pair) const
    {
        pairs[i] = pair;
    }
};

__device__ unsigned digitOf(unsigned key, int pass)
{
    return __byte_perm(key, 0, 0x4440 + pass); // byte number `pass`, in one instruction
}

// The same, spelled differently. If the compiler saw that counting and ranking want the same
// digits, it would keep them all in registers from the one to the other, and there are none to
// spare.
__device__ unsigned digitAgain(unsigned key, int pass)
{
    return __byte_perm(key, 0, 0x5550 + pass);
}

// The lanes of the warp that hold the same digit as this one. In C, each bit would read
// `set = digit & bit; votes = ballot(set); peers &= set ? votes : ~votes`, but from that the
// compiler makes slower code.
__device__ unsigned lanesWithDigit(unsigned digit)
{
    unsigned peers = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        unsigned agreeing;
        asm volatile("{ .reg .pred set;\n"
                     "  setp.ne.u32 set, %1, 0;\n"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                     "  @!set not.b32 %0, %0; }"
                     : "=r"(agreeing)
                     : "r"(digit & 1 << bit));
        peers &= agreeing;
    }
    return peers;
}

// Thread d gives a value for digit d, and gets the sum for the digits below. The whole block calls.
__device__ unsigned sumOfLowerDigits(unsigned value, unsigned *warpSums)
{
    int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    unsigned upToLane = warpInclusiveScan(value);
    if (threadIdx.x < DIGITS && lane == WARP_LANES - 1)
        warpSums[warp] = upToLane;
    __syncthreads();
    return upToLane - value + warpSum(lane < min(warp, DIGITS / WARP_LANES) ? warpSums[lane] : 0);
}

// ---- One tile in one pass ----

// A block's shared memory. Each warp holds ROWS rows of 32 neighbouring pairs in its registers.
// A multiprocessor is to hold BLOCKS of them.
template <int THREADS_, int ROWS_, int BLOCKS_> struct Tile {
    static constexpr int THREADS = THREADS_, ROWS = ROWS_, BLOCKS = BLOCKS_;
    static constexpr int WARPS = THREADS / WARP_LANES, SIZE = THREADS * ROWS;

    uint2 sorted[SIZE];
    unsigned slots[WARPS][DIGITS]; // a warp's count of a digit, then its next slot in `sorted`
    unsigned slotToIndex[DIGITS];  // what to add to a slot to get the pair's index in the output
    unsigned warpSums[DIGITS / WARP_LANES];
};

// The last tile is filled up with the largest key. The filling sorts to the very end of the very
// last run, so it moves no real pair, and it is never written.
template <typename Tile, typename Source>
__device__ void loadTile(Source source, unsigned count, uint2 (&pairs)[Tile::ROWS])
{
    size_t first = blockIdx.x * Tile::SIZE + threadIdx.x / WARP_LANES * Tile::ROWS * WARP_LANES +
                   threadIdx.x % WARP_LANES;
    if ((blockIdx.x + 1) * Tile::SIZE <= count) {
#pragma unroll
        for (int row = 0; row < Tile::ROWS; row++)
            pairs[row] = source.load(first + row * WARP_LANES);
        return;
    }
#pragma unroll
    for (int row = 0; row < Tile::ROWS; row++) {
        size_t i = first + row * WARP_LANES;
        pairs[row] = i < count ? source.load(i) : make_uint2(UINT_MAX, 0);
    }
}

// Returns to thread d how often digit d occurs in the tile.
template <typename Tile>
__device__ unsigned countTile(Tile &tile, const uint2 (&pairs)[Tile::ROWS], int pass)
{
    unsigned *counts = tile.slots[threadIdx.x / WARP_LANES];
#pragma unroll
    for (int first = 0; first < DIGITS; first += WARP_LANES)
        counts[first + threadIdx.x % WARP_LANES] = 0;
    __syncwarp();
#pragma unroll
    for (int row = 0; row < Tile::ROWS; row++)
        atomicAdd(&counts[digitOf(pairs[row].x, pass)], 1);
    __syncthreads();

    unsigned length = 0;
    if (threadIdx.x < DIGITS)
        for (int warp = 0; warp < Tile::WARPS; warp++)
            length += tile.slots[warp][threadIdx.x];
    return length;
}

// Fills `sorted`, and returns to thread d the first slot of digit d. Within a digit, the order is
// by warp, row and lane, which is the order of the input: that keeps the sort stable.
template <typename Tile>
__device__ unsigned sortTile(Tile &tile, const uint2 (&pairs)[Tile::ROWS], int pass,
                             unsigned length)
{
    unsigned firstSlot = sumOfLowerDigits(length, tile.warpSums);
    if (threadIdx.x < DIGITS) {
        unsigned slot = firstSlot;
        for (int warp = 0; warp < Tile::WARPS; warp++) {
            unsigned count = tile.slots[warp][threadIdx.x];
            tile.slots[warp][threadIdx.x] = slot;
            slot += count;
        }
    }
    __syncthreads();

    unsigned *nextSlots = tile.slots[threadIdx.x / WARP_LANES];
    unsigned lane = threadIdx.x % WARP_LANES;
    unsigned lanesBelow = (1u << lane) - 1, lanesAbove = ~1u << lane;
#pragma unroll
    for (int row = 0; row < Tile::ROWS; row++) {
        // Lanes with one digit take its next slots in order, and the last of them moves it on.
        unsigned digit = digitAgain(pairs[row].x, pass);
        unsigned peers = lanesWithDigit(digit);
        unsigned slot = nextSlots[digit] + __popc(peers & lanesBelow);
        __syncwarp();
        if ((peers & lanesAbove) == 0)
            nextSlots[digit] = slot + 1;
        __syncwarp();
        tile.sorted[slot] = pairs[row];
    }
    return firstSlot;
}

template <typename Tile, typename Target>
__device__ void storeTile(const Tile &tile, Target target, unsigned count, int pass)
{
    unsigned inTile = count - blockIdx.x * Tile::SIZE;
    auto store = [&](unsigned slot) {
        uint2 pair = tile.sorted[slot];
        target.store(slot + tile.slotToIndex[digitOf(pair.x, pass)], pair);
    };
    if (inTile >= Tile::SIZE) {
#pragma unroll
        for (int row = 0; row < Tile::ROWS; row++)
            store(row * Tile::THREADS + threadIdx.x);
    } else {
        for (unsigned slot = threadIdx.x; slot < inTile; slot += Tile::THREADS)
            store(slot);
    }
}

// ---- Large arrays: a launch for each pass ----

using LargeTile = Tile<256, 24, 3>; // 57 KB, of the 64 KB that the oldest cards give a block
using HopperTile = Tile<256, 40, 2>;
using HopperLastTile = Tile<512, 44, 1>;
constexpr int TILES_AHEAD = 64;
constexpr int LOOK_BACK_TILES = 4;
constexpr int COUNT_THREADS = 1024;

// A tile's status for a digit is 0 while it has nothing to tell, then the length of its run plus 1,
// and at last RUN_END plus the index in the output at which the run ends.
constexpr unsigned RUN_END = 1u << 31;

// Adds up totals[pass][digit]. Lanes count in different copies of the counters, which lie in
// different banks of shared memory: with 32 copies, no two atomics of a warp collide.
__global__ void __launch_bounds__(COUNT_THREADS)
    countDigits(const unsigned *keys, unsigned count, unsigned *totals, unsigned copies)
{
    extern __shared__ unsigned counters[];
    for (unsigned i = threadIdx.x; i < PASSES * DIGITS * copies; i += COUNT_THREADS)
        counters[i] = 0;
    __syncthreads();

    unsigned *own = counters + threadIdx.x % copies;
    auto tally = [&](unsigned key, size_t) {
        for (int pass = 0; pass < PASSES; pass++)
            atomicAdd(&own[(pass * DIGITS + digitOf(key, pass)) * copies], 1);
    };
    readWide<uint4, 4>(keys, count, wholeGrid(), tally, [&](uint4 four, size_t index) {
        tally(four.x, index);
        tally(four.y, index);
        tally(four.z, index);
        tally(four.w, index);
    });
    __syncthreads();

    for (unsigned i = threadIdx.x; i < PASSES * DIGITS; i += COUNT_THREADS) {
        unsigned total = 0;
        for (unsigned copy = 0; copy < copies; copy++)
            total += counters[i * copies + ((copy + i) & (copies - 1))];
        atomicAdd(&totals[i], total);
    }
}

// Where this tile's run of digit threadIdx.x begins in the output. The first tile never asks, and
// only ever tells a RUN_END, so the search stops there at the latest.
__device__ unsigned lookBack(const unsigned *statuses)
{
    unsigned index = 0;
    for (int nearest = blockIdx.x - 1;;) {
        unsigned seen[LOOK_BACK_TILES];
#pragma unroll
        for (int k = 0; k < LOOK_BACK_TILES; k++)
            seen[k] = peek(&statuses[max(nearest - k, 0) * DIGITS + threadIdx.x]);
#pragma unroll
        for (int k = 0; k < LOOK_BACK_TILES; k++) {
            if (seen[k] >= RUN_END)
                return index + seen[k] - RUN_END;
            if (seen[k] == 0)
                break;
            index += seen[k] - 1;
            nearest--;
        }
    }
}

template <typename Tile, typename Source, typename Target>
__device__ __forceinline__ void sweepTile(Source source, Target target, unsigned count, int pass,
                                          const unsigned *totals, unsigned *statuses)
{
    extern __shared__ uint2 sharedMemory[];
    Tile &tile = *(Tile *)sharedMemory;
    bool hasDigit = threadIdx.x < DIGITS;
    unsigned *status = &statuses[blockIdx.x * DIGITS + threadIdx.x];

    uint2 pairs[Tile::ROWS];
    loadTile<Tile>(source, count, pairs);
    size_t ahead = (size_t)(blockIdx.x + TILES_AHEAD) * Tile::SIZE;
    if (threadIdx.x == 0 && ahead + Tile::SIZE <= count)
        source.template prefetch<Tile::SIZE>(ahead);
    unsigned index = 0;
    if (blockIdx.x == 0)
        index = sumOfLowerDigits(hasDigit ? totals[pass * DIGITS + threadIdx.x] : 0, tile.warpSums);

    // The counts go out before the slow part, so that later tiles seldom have to wait for them.
    unsigned length = countTile(tile, pairs, pass);
    if (hasDigit)
        publish(status, blockIdx.x == 0 ? RUN_END + index + length : length + 1);
    unsigned firstSlot = sortTile(tile, pairs, pass, length);

    if (hasDigit) {
        if (blockIdx.x > 0) {
            index = lookBack(statuses);
            publish(status, RUN_END + index + length);
        }
        tile.slotToIndex[threadIdx.x] = index - firstSlot;
    }
    __syncthreads();
    storeTile(tile, target, count, pass);
}

template <typename Tile, typename Source, typename Target>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    sweep(Source source, Target target, unsigned count, int pass, const unsigned *totals,
          unsigned *statuses)
{
#if __CUDA_ARCH__ < 900
    if constexpr (sizeof(Tile) == sizeof(LargeTile))
#endif
        sweepTile<Tile>(source, target, count, pass, totals, statuses);
}

static bool takesHopperTiles()
{
    cudaFuncAttributes compiled;
    checkCudaErrors(cudaFuncGetAttributes(&compiled, sweep<HopperTile, Apart, Together>));
    return compiled.ptxVersion >= 90 &&
           deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >= (int)sizeof(HopperLastTile);
}

template <typename Tile, typename Source, typename Target>
static void launchSweep(Source source, Target target, unsigned count, int pass,
                        const unsigned *d_totals, unsigned *d_statuses)
{
    auto kernel = sweep<Tile, Source, Target>;
    checkCudaErrors(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Tile)));
    unsigned tiles = piecesOf(count, Tile::SIZE);
    kernel<<<tiles, Tile::THREADS, sizeof(Tile)>>>(source, target, count, pass, d_totals,
                                                   d_statuses);
    checkCudaErrors(cudaGetLastError());
}

template <typename Tile, typename LastTile>
static void sortLarge(Apart input, Apart output, unsigned count, Together even, Together odd)
{
    constexpr int COPY_BYTES = PASSES * DIGITS * sizeof(unsigned);
    static const int copies =
        deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >= 32 * COPY_BYTES ? 32 : 16;
    static const unsigned resident =
        residentBlocks(countDigits, COUNT_THREADS, copies * COPY_BYTES);
    static Scratch scratch;

    size_t tiles = piecesOf(count, Tile::SIZE), bytes = (1 + tiles) * COPY_BYTES;
    unsigned *d_totals = (unsigned *)scratch.reserve(bytes);
    unsigned *d_statuses = d_totals + PASSES * DIGITS;
    checkCudaErrors(cudaMemsetAsync(d_totals, 0, bytes));

    unsigned blocks = blocksFor(count, COUNT_THREADS * 16, resident);
    countDigits<<<blocks, COUNT_THREADS, copies * COPY_BYTES>>>(input.keys, count, d_totals,
                                                                copies);
    checkCudaErrors(cudaGetLastError());
    launchSweep<Tile>(input, even, count, 0, d_totals, d_statuses);
    launchSweep<Tile>(even, odd, count, 1, d_totals, d_statuses + tiles * DIGITS);
    launchSweep<Tile>(odd, even, count, 2, d_totals, d_statuses + 2 * tiles * DIGITS);
    launchSweep<LastTile>(even, output, count, 3, d_totals, d_statuses + 3 * tiles * DIGITS);
}

// ---- Small arrays: one launch ----

using SmallTile = Tile<512, 4, 1>;

// Every block reads the counts of all, so more blocks than this would spend their time on that.
constexpr unsigned MAX_SMALL_TILES = 256;

// Adds up, for each digit, the lengths of its runs in all tiles and in the tiles before this one. A
// thread reads four digits at once, and the threads with the same four share out the tiles.
__device__ void addLengths(const unsigned *lengths, unsigned *inAll, unsigned *inEarlier)
{
    constexpr int GROUPS = DIGITS / 4;
    unsigned group = threadIdx.x % GROUPS;
    unsigned all[4] = {}, earlier[4] = {};
#pragma unroll 8
    for (unsigned other = threadIdx.x / GROUPS; other < gridDim.x;
         other += SmallTile::THREADS / GROUPS) {
        uint4 loaded = ((const uint4 *)lengths)[other * GROUPS + group];
        unsigned four[] = {loaded.x, loaded.y, loaded.z, loaded.w};
        for (int k = 0; k < 4; k++) {
            all[k] += four[k];
            earlier[k] += other < blockIdx.x ? four[k] : 0;
        }
    }
    for (int k = 0; k < 4; k++) {
        atomicAdd(&inAll[group * 4 + k], all[k]);
        atomicAdd(&inEarlier[group * 4 + k], earlier[k]);
    }
}

// The tiles are all in shared memory before any is stored, so one buffer serves every pass.
__global__ void __launch_bounds__(SmallTile::THREADS, 1)
    sortSmall(Apart input, Apart output, unsigned count, Together buffer, unsigned *lengths)
{
    __shared__ SmallTile tile;
    __shared__ unsigned inAll[DIGITS], inEarlier[DIGITS];
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    bool hasDigit = threadIdx.x < DIGITS;

    uint2 pairs[SmallTile::ROWS];
    loadTile<SmallTile>(input, count, pairs);
    for (int pass = 0;; pass++) {
        unsigned length = countTile(tile, pairs, pass);
        if (hasDigit) {
            lengths[blockIdx.x * DIGITS + threadIdx.x] = length;
            inAll[threadIdx.x] = inEarlier[threadIdx.x] = 0;
        }
        unsigned firstSlot = sortTile(tile, pairs, pass, length);
        grid.sync();

        addLengths(lengths, inAll, inEarlier);
        __syncthreads();
        unsigned index = sumOfLowerDigits(hasDigit ? inAll[threadIdx.x] : 0, tile.warpSums);
        if (hasDigit)
            tile.slotToIndex[threadIdx.x] = index + inEarlier[threadIdx.x] - firstSlot;
        __syncthreads();

        if (pass == PASSES - 1)
            break;
        storeTile(tile, buffer, count, pass);
        grid.sync();
        loadTile<SmallTile>(buffer, count, pairs);
    }
    storeTile(tile, output, count, PASSES - 1);
}

void your_sort(unsigned *d_inputVals, unsigned *d_inputPos, unsigned *d_outputVals,
               unsigned *d_outputPos, size_t numElems)
{
    static const unsigned resident = residentBlocks(sortSmall, SmallTile::THREADS);
    static Scratch pairScratch, lengthScratch;

    if (numElems > RUN_END - HopperLastTile::SIZE) {
        fprintf(stderr, "your_sort: %zu pairs do not fit the 31 bits of an index\n", numElems);
        exit(EXIT_FAILURE);
    }
    unsigned count = numElems;
    Apart input = {d_inputVals, d_inputPos}, output = {d_outputVals, d_outputPos};
    Together even = {(uint2 *)pairScratch.reserve(2 * numElems * sizeof(uint2))};
    Together odd = {even.pairs + count};

    unsigned tiles = piecesOf(count, SmallTile::SIZE);
    if (tiles > resident || tiles > MAX_SMALL_TILES) {
        static const auto sort = takesHopperTiles() ? sortLarge<HopperTile, HopperLastTile>
                                                    : sortLarge<LargeTile, LargeTile>;
        sort(input, output, count, even, odd);
        return;
    }
    void *d_lengths = lengthScratch.reserve(tiles * DIGITS * sizeof(unsigned));
    void *arguments[] = {&input, &output, &count, &even, &d_lengths};
    checkCudaErrors(
        cudaLaunchCooperativeKernel((void *)sortSmall, tiles, SmallTile::THREADS, arguments));
}
