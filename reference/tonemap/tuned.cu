// Two reads of the values, which is the least: no bin is known before the range is.
//
//  - Both reads use wide loads, from as many blocks as the card holds at once.
//  - Each block of the histogram reduces the blocks' ranges for itself, so the host does not wait
//    between the launches. The range reaches the host through pinned memory, with no copy.
//  - Blocks count in shared memory, if the bins fit there.
#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 1024;
constexpr int LOADS = 4;
constexpr unsigned SHARED_BINS = 8192;

// x is the lowest value and y the highest.
__device__ float2 widen(float2 range, float2 other)
{
    return make_float2(fminf(range.x, other.x), fmaxf(range.y, other.y));
}

__device__ float2 warpRange(float2 range)
{
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        range = widen(range, make_float2(__shfl_xor_sync(WHOLE_WARP, range.x, distance),
                                         __shfl_xor_sync(WHOLE_WARP, range.y, distance)));
    return range;
}

// Every thread gets the result.
__device__ float2 blockRange(float2 range)
{
    static_assert(THREADS == WARP_LANES * WARP_LANES, "a lane for each warp");
    __shared__ float2 ofWarps[WARP_LANES];
    range = warpRange(range);
    if (threadIdx.x % WARP_LANES == 0)
        ofWarps[threadIdx.x / WARP_LANES] = range;
    __syncthreads();
    return warpRange(ofWarps[threadIdx.x % WARP_LANES]);
}

__global__ void __launch_bounds__(THREADS)
    findRanges(const float *values, size_t count, float2 *ranges)
{
    float2 range = make_float2(INFINITY, -INFINITY);
    readFloats<LOADS>(values, count,
                      [&](float value) { range = widen(range, make_float2(value, value)); });
    range = blockRange(range);
    if (threadIdx.x == 0)
        ranges[blockIdx.x] = range;
}

template <bool IN_SHARED>
__global__ void __launch_bounds__(THREADS)
    countBins(const float *values, size_t count, const float2 *ranges, unsigned rangeCount,
              float2 *wholeRange, unsigned *bins, unsigned numBins)
{
    __shared__ unsigned own[IN_SHARED ? SHARED_BINS : 1];
    for (unsigned bin = threadIdx.x; IN_SHARED && bin < numBins; bin += THREADS)
        own[bin] = 0;
    float2 range = make_float2(INFINITY, -INFINITY);
    for (unsigned i = threadIdx.x; i < rangeCount; i += THREADS)
        range = widen(range, ranges[i]);
    range = blockRange(range);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *wholeRange = range;

    float width = range.y > range.x ? range.y - range.x : 1;
    readFloats<LOADS>(values, count, [&](float value) {
        unsigned bin = min((unsigned)((value - range.x) / width * numBins), numBins - 1);
        atomicAdd(IN_SHARED ? &own[bin] : &bins[bin], 1);
    });
    __syncthreads();
    for (unsigned bin = threadIdx.x; IN_SHARED && bin < numBins; bin += THREADS)
        if (own[bin] != 0)
            atomicAdd(&bins[bin], own[bin]);
}

__global__ void __launch_bounds__(THREADS) scanBins(unsigned *bins, unsigned numBins)
{
    __shared__ unsigned ofWarps[WARP_LANES];
    unsigned lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES, carry = 0;
    for (unsigned start = 0; start < numBins; start += THREADS) {
        unsigned bin = start + threadIdx.x, own = bin < numBins ? bins[bin] : 0;
        unsigned upToOwn = warpInclusiveScan(own);
        if (lane == WARP_LANES - 1)
            ofWarps[warp] = upToOwn;
        __syncthreads();
        unsigned total = ofWarps[lane], before = warpSum(lane < warp ? total : 0);
        if (bin < numBins)
            bins[bin] = carry + before + upToOwn - own;
        carry += warpSum(total);
        __syncthreads();
    }
}

void your_histogram_and_prefixsum(const float *d_logLuminance, unsigned *d_cdf, float &min_logLum,
                                  float &max_logLum, size_t numRows, size_t numCols, size_t numBins)
{
    static const unsigned finders = residentBlocks(findRanges, THREADS);
    static const unsigned counters = residentBlocks(countBins<true>, THREADS);
    static Scratch scratch;
    static Mailbox<float2> range(1);
    float2 *d_ranges = (float2 *)scratch.reserve(finders * sizeof(float2));

    size_t count = numRows * numCols;
    unsigned parts = blocksFor(count, THREADS * 4, finders);
    findRanges<<<parts, THREADS>>>(d_logLuminance, count, d_ranges);
    auto counter = numBins <= SHARED_BINS ? countBins<true> : countBins<false>;
    counter<<<blocksFor(count, THREADS * 4, counters), THREADS>>>(
        d_logLuminance, count, d_ranges, parts, range.values, d_cdf, numBins);
    scanBins<<<1, THREADS>>>(d_cdf, numBins);
    checkCudaErrors(cudaGetLastError());
    checkCudaErrors(cudaStreamSynchronize(0));
    min_logLum = range.values->x;
    max_logLum = range.values->y;
}
