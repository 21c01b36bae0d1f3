// Mean and deviation in one read of the values, and the median in one more.
//
//  - Sums of x and x² cancel badly when the values lie far from zero. Sums of (x - pivot) and its
//    square, in double and with one of the values as the pivot, do not, and need no second pass.
//  - Each block writes its two sums straight to host memory, where the CPU adds them. So there is
//    one launch, no copy, and the same result on every run.
//  - The median needs no sort. Radix selection counts the values by their top 11 bits, finds the
//    bin with the middle, and repeats inside that bin with the next bits: three reads.
//  - Selection in a sample gives two bounds that almost surely have the median between them. One
//    read counts the values below and keeps the 1% between, and selection goes on among those. If
//    the bounds were wrong, or keep too many equal values, the three reads are made after all.
//  - The search stays on the device, so the host queues all of it without waiting.
#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 1024;
constexpr int LOADS = 4;

// ---- Mean and deviation ----

struct Sums {
    double pivot, offsets, squares;
};

__device__ double warpSum(double value)
{
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

__global__ void __launch_bounds__(THREADS)
    sumOffsets(const float *values, size_t count, Sums *blockSums)
{
    double pivot = values[0], offsets = 0, squares = 0;
    readFloats<LOADS>(values, count, [&](float value) {
        double offset = value - pivot;
        offsets += offset;
        squares += offset * offset;
    });

    __shared__ double2 warpSums[THREADS / WARP_LANES];
    double2 sums = make_double2(warpSum(offsets), warpSum(squares));
    if (threadIdx.x % WARP_LANES == 0)
        warpSums[threadIdx.x / WARP_LANES] = sums;
    __syncthreads();

    if (threadIdx.x < WARP_LANES) {
        sums = threadIdx.x < THREADS / WARP_LANES ? warpSums[threadIdx.x] : make_double2(0, 0);
        Sums block = {pivot, warpSum(sums.x), warpSum(sums.y)};
        if (threadIdx.x == 0)
            blockSums[blockIdx.x] = block;
    }
}

void your_mean_stddev(const float *d_values, size_t numElems, float *mean, float *stddev)
{
    static const unsigned resident = residentBlocks(sumOffsets, THREADS);
    static Mailbox<Sums> blockSums(resident);

    unsigned blocks = blocksFor(numElems, THREADS * LOADS * 4, resident);
    sumOffsets<<<blocks, THREADS>>>(d_values, numElems, blockSums.values);
    checkCudaErrors(cudaGetLastError());
    checkCudaErrors(cudaStreamSynchronize(0));

    double offsets = 0, squares = 0;
    for (unsigned block = 0; block < blocks; block++) {
        offsets += blockSums.values[block].offsets;
        squares += blockSums.values[block].squares;
    }
    double meanOffset = offsets / numElems;
    *mean = blockSums.values[0].pivot + meanOffset;
    double variance = squares / numElems - meanOffset * meanOffset;
    *stddev = variance < 0 ? 0 : sqrt(variance);
}

// ---- Median ----

constexpr int BITS = 11;
constexpr int BINS = 1 << BITS;
constexpr int ROUNDS = 3;

// An even count has two middle values, so two searches run side by side. They nearly always follow
// the same bins; while they do, only the first one counts.
struct Search {
    unsigned prefixes[2];        // the bits of the keys that are known so far
    unsigned long long below[2]; // how many keys lie below all that have this prefix
    unsigned long long counts[2][BINS];
};

// What a read of all values has found between the two bounds, and below them.
struct Sieve {
    float bounds[2];
    unsigned long long below, kept;
};

// Two places in the sorted order. With a sieve, the values are those that it kept, in an array
// with room for `count`, and the ranks are still among all.
struct Wanted {
    const float *values;
    size_t count, ranks[2];
    const Sieve *sieve;

    __device__ size_t present() const
    {
        return !sieve ? count : sieve->kept <= count ? sieve->kept : 0;
    }

    // A rank below the lower bound wraps round, and like one above the upper is never found.
    __device__ size_t rank(int which) const
    {
        return (which ? ranks[1] : ranks[0]) - (sieve ? sieve->below : 0);
    }
};

// The bits of a float, changed so that they sort as unsigned numbers in the order of the floats.
__device__ unsigned keyOf(float value)
{
    int bits = __float_as_int(value);
    return bits ^ (bits >> 31 | 0x80000000u);
}

__device__ float valueOf(unsigned key)
{
    return __uint_as_float(key >> 31 ? key ^ 0x80000000u : ~key);
}

// The rounds look at 11, 11 and 10 bits.
__host__ __device__ constexpr int bitsKnownAfter(int rounds)
{
    return rounds < ROUNDS ? rounds * BITS : 32;
}

template <int ROUND>
__global__ void __launch_bounds__(THREADS)
    countBins(Wanted wanted, const Search *before, Search *search)
{
    constexpr unsigned KNOWN = ~(UINT_MAX >> bitsKnownAfter(ROUND));
    constexpr int SHIFT = 32 - bitsKnownAfter(ROUND + 1);

    __shared__ unsigned counts[2][BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
        counts[0][bin] = counts[1][bin] = 0;
    __syncthreads();

    unsigned first = before->prefixes[0], second = before->prefixes[1];
    readFloats<LOADS>(wanted.values, wanted.present(), [&](float value) {
        unsigned key = keyOf(value), prefix = key & KNOWN;
        if (ROUND == 0 || prefix == first || prefix == second)
            atomicAdd(&counts[prefix != first][(key & ~KNOWN) >> SHIFT], 1);
    });
    __syncthreads();

    for (int middle = 0; middle < 2; middle++)
        for (int bin = threadIdx.x; bin < BINS; bin += THREADS)
            if (counts[middle][bin] != 0)
                atomicAdd(&search->counts[middle][bin], (unsigned long long)counts[middle][bin]);
}

// Block 0 follows the lower middle value and block 1 the upper. Each thread has two bins, and the
// one whose bins hold the middle extends the prefix.
__global__ void __launch_bounds__(BINS / 2)
    chooseBin(Wanted wanted, const Search *before, Search *search, int round, float *middles)
{
    int middle = blockIdx.x, bin = 2 * threadIdx.x;
    bool together = before->prefixes[0] == before->prefixes[1];
    const unsigned long long *counts = search->counts[together ? 0 : middle];
    unsigned long long own = counts[bin] + counts[bin + 1], upToOwn = own;

    __shared__ unsigned long long sums[BINS / 2];
    for (int distance = 1; distance < BINS / 2; distance *= 2) {
        sums[threadIdx.x] = upToOwn;
        __syncthreads();
        if (threadIdx.x >= distance)
            upToOwn += sums[threadIdx.x - distance];
        __syncthreads();
    }

    size_t rank = wanted.rank(middle);
    unsigned long long below = before->below[middle] + upToOwn - own;
    if (rank < below || rank >= below + own)
        return;
    if (rank >= below + counts[bin])
        below += counts[bin++];
    unsigned prefix = before->prefixes[middle] | (unsigned)bin << (32 - bitsKnownAfter(round + 1));
    search->prefixes[middle] = prefix;
    search->below[middle] = below;
    if (round == ROUNDS - 1)
        middles[middle] = valueOf(prefix);
}

// A round reads searches[ROUND] and fills in the next.
template <int ROUND> static void narrow(Wanted wanted, Search *d_searches, float *found)
{
    static const unsigned resident = residentBlocks(countBins<ROUND>, THREADS);
    Search *before = &d_searches[ROUND], *search = before + 1;
    unsigned blocks = blocksFor(wanted.count, THREADS * LOADS * 4, resident);
    countBins<ROUND><<<blocks, THREADS>>>(wanted, before, search);
    chooseBin<<<2, BINS / 2>>>(wanted, before, search, ROUND, found);
    checkCudaErrors(cudaGetLastError());
}

static void selectTwo(Wanted wanted, Search *d_searches, float *found)
{
    narrow<0>(wanted, d_searches, found);
    narrow<1>(wanted, d_searches, found);
    narrow<2>(wanted, d_searches, found);
}

constexpr size_t FEWEST_TO_SAMPLE = 1 << 20;
constexpr size_t MOST_SAMPLES = 1 << 18;
constexpr int STAGED = 8192;

// One value from each stretch, at a place that a hash picks, so that no period in them can mislead.
__global__ void takeSample(const float *values, size_t stretch, float *sample, unsigned samples)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, hash = i * 0x9e3779b9u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    if (i < samples)
        sample[i] = values[i * stretch + (hash * stretch >> 32)];
}

// A block gathers its values in shared memory, and so asks only once for room in `kept`.
__global__ void __launch_bounds__(THREADS)
    sift(const float *values, size_t count, Sieve *sieve, float *kept, size_t room)
{
    __shared__ float staged[STAGED];
    __shared__ unsigned stagedCount, blockBelow;
    __shared__ unsigned long long start;
    if (threadIdx.x == 0)
        stagedCount = blockBelow = 0;
    __syncthreads();

    float low = sieve->bounds[0], high = sieve->bounds[1];
    unsigned below = 0;
    readFloats<LOADS>(values, count, [&](float value) {
        below += value < low;
        if (value < low || value > high)
            return;
        unsigned slot = atomicAdd(&stagedCount, 1);
        if (slot < STAGED)
            staged[slot] = value;
    });
    below = warpSum(below);
    if (threadIdx.x % WARP_LANES == 0)
        atomicAdd(&blockBelow, below);
    __syncthreads();

    // A block that had too many spoils the total, which is then more than the room.
    if (threadIdx.x == 0) {
        atomicAdd(&sieve->below, blockBelow);
        start = atomicAdd(&sieve->kept, stagedCount <= STAGED ? stagedCount : room + 1);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < min(stagedCount, STAGED) && start + i < room; i += THREADS)
        kept[start + i] = staged[i];
}

struct Workspace {
    Search inSample[ROUNDS + 1], inKept[ROUNDS + 1], inAll[ROUNDS + 1];
    Sieve sieve;
};

// Leaves `middles` as they are if the sample has misled.
static void selectThroughSample(Wanted all, Workspace *d_work, float *middles)
{
    static const unsigned resident = residentBlocks(sift, THREADS);
    static Scratch scratch;
    size_t samples = min(all.count / 16, MOST_SAMPLES);
    // The median's rank in the sample has a deviation of half the root. This allows for five.
    size_t margin = 2.5 * sqrt((double)samples);
    size_t expected = all.count / samples * 2 * margin, room = max(2 * expected, samples);
    float *d_few = (float *)scratch.reserve(room * sizeof(float));

    takeSample<<<piecesOf(samples, 256), 256>>>(all.values, all.count / samples, d_few, samples);
    selectTwo({d_few, samples, {samples / 2 - margin, samples / 2 + margin}}, d_work->inSample,
              d_work->sieve.bounds);
    unsigned waves = piecesOf(expected, resident * STAGED * 3 / 4);
    unsigned blocks = blocksFor(all.count, THREADS * LOADS * 4, waves * resident);
    sift<<<blocks, THREADS>>>(all.values, all.count, &d_work->sieve, d_few, room);
    selectTwo({d_few, room, {all.ranks[0], all.ranks[1]}, &d_work->sieve}, d_work->inKept, middles);
    checkCudaErrors(cudaStreamSynchronize(0));
}

float your_median(const float *d_values, size_t numElems)
{
    static Scratch scratch;
    static Mailbox<float> mailbox(2);
    Workspace *d_work = (Workspace *)scratch.reserve(sizeof(Workspace));
    checkCudaErrors(cudaMemsetAsync(d_work, 0, sizeof(Workspace)));

    Wanted all = {d_values, numElems, {(numElems - 1) / 2, numElems / 2}};
    float *middles = mailbox.values;
    middles[0] = middles[1] = NAN;
    if (numElems >= FEWEST_TO_SAMPLE)
        selectThroughSample(all, d_work, middles);
    if (isnan(middles[0]) || isnan(middles[1])) {
        selectTwo(all, d_work->inAll, middles);
        checkCudaErrors(cudaStreamSynchronize(0));
    }
    return ((double)middles[0] + middles[1]) / 2;
}
