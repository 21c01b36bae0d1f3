// Undefined values that matter, and garbage that does not.
#include "tests/simulator/scenario.h"

__global__ void branchOn(const int *in, int *out)
{
    if (in[threadIdx.x] > 3) // <- fault
        atomicAdd(out, 1);
}

MISTAKE(branch_on_fresh_memory, UNINITIALIZED_READ, "decides a branch")
{
    branchOn<<<1, 32>>>(garbage(32), zeros(1));
}

MISTAKE(memset_in_elements, UNINITIALIZED_READ, "[8]` is read before")
{
    int *values = garbage(32);
    cudaMemset(values, 0, 32);
    branchOn<<<1, 32>>>(values, zeros(1));
}

MISTAKE(garbage_survives_a_device_copy, UNINITIALIZED_READ, "[0]` is copied before")
{
    int *values = zeros(32);
    cudaMemcpy(values + 16, garbage(16), 16 * sizeof(int), cudaMemcpyDeviceToDevice);
    branchOn<<<1, 32>>>(values, zeros(1));
}

__global__ void gather(const int *index, const int *table, int *out)
{
    int i = index[threadIdx.x]; // <- fault
    out[threadIdx.x] = table[i];
}

MISTAKE(index_is_reported_and_not_where_it_points, UNINITIALIZED_READ, "is used as an index")
{
    gather<<<1, 32>>>(garbage(32), counting(32), zeros(32));
}

__global__ void doubled(const int *in, int *out)
{
    out[threadIdx.x] = 2 * in[threadIdx.x] + 1; // <- fault
}

HARMLESS(garbage_that_is_only_computed_with)
{
    int *partly = garbage(32), *out = garbage(32);
    cudaMemset(partly, 0, 16 * sizeof(int));
    doubled<<<1, 32>>>(partly, out);
    branchOn<<<1, 16>>>(out, zeros(1));
}

MISTAKE(first_read_is_blamed_a_kernel_later, UNINITIALIZED_READ, "decides a branch")
{
    int *out = garbage(32);
    doubled<<<1, 32>>>(garbage(32), out);
    gather<<<1, 1>>>(zeros(1), counting(1), zeros(1));
    branchOn<<<1, 32>>>(out, zeros(1));
}

EXPECT(garbage_copied_to_the_host, FINDING_UNINITIALIZED_READ, SEVERITY_ERROR_IF_WRONG,
       "copied to the host")
{
    int *out = garbage(1);
    doubled<<<1, 1>>>(garbage(1), out);
    fetch(out);
}

// A scan moves values to the right only, so garbage past the end stays there.
__global__ void scanPartOfTile(int *out, int count, int direction)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    if (t < count)
        tile[t] = 1;
    __syncthreads();
    for (int step = 1; step < 64; step *= 2) {
        unsigned from = t - direction * step;
        int other = from < 64 ? tile[from] : 0; // <- fault
        __syncthreads();
        tile[t] += other; // <- fault
        __syncthreads();
    }
    if (t < count && tile[t] == count)
        *out = t;
}

HARMLESS(garbage_past_the_end_of_a_tile)
{
    int *out = zeros(1);
    scanPartOfTile<<<1, 64>>>(out, 40, 1);
    REQUIRE(fetch(out) == 39);
}

MISTAKE(garbage_from_past_the_end_of_a_tile, UNINITIALIZED_READ, "shared `tile[")
{
    scanPartOfTile<<<1, 64>>>(zeros(1), 40, -1);
}

__global__ void clearedInFirstBlockOnly(int *out)
{
    __shared__ int count;
    if (blockIdx.x < 4 && threadIdx.x == 0)
        count = 0;
    __syncthreads();
    atomicAdd(&count, 1); // <- fault
    __syncthreads();
    if (threadIdx.x == 0 && count == 32)
        atomicAdd(out, 1);
}

MISTAKE(shared_memory_is_fresh_in_every_block, UNINITIALIZED_READ, "shared `count[0]`")
{
    clearedInFirstBlockOnly<<<5, 32>>>(zeros(1));
}

__global__ void decided(const int *junk, int zero, int ones, int *out)
{
    int garbage = *junk, chosen, hits = 0;
    asm("{.reg .pred p; setp.ne.s32 p, %3, 0; selp.b32 %0, %1, %2, p;}"
        : "=r"(chosen)
        : "r"(garbage), "r"(5), "r"(zero));
    hits += chosen == 5;
    hits += (garbage & zero) == 0;
    hits += (garbage | ones) == -1;
    hits += garbage * zero == 0;
    hits += ((garbage << (zero + 8)) & 0xff) == 0;
    hits += (garbage | (zero + 1)) != 0;
    if (hits == 6)
        *out = 1;
}

HARMLESS(defined_operands_decide)
{
    int *out = zeros(1);
    decided<<<1, 1>>>(garbage(1), 0, -1, out);
    REQUIRE(fetch(out) == 1);
}

__global__ void setColour(uchar4 *pixels)
{
    pixels[threadIdx.x].x = 1;
    pixels[threadIdx.x].z = 3;
}

__global__ void testChannel(const unsigned *pixels, int shift, int *out)
{
    unsigned pixel = pixels[threadIdx.x]; // <- fault
    if ((pixel >> shift & 0xff) == 3)
        atomicAdd(out, 1);
}

static int countChannel(int shift)
{
    uchar4 *pixels = garbage<uchar4>(32);
    int *out = zeros(1);
    setColour<<<1, 32>>>(pixels);
    testChannel<<<1, 32>>>((unsigned *)pixels, shift, out);
    return fetch(out);
}

HARMLESS(defined_bytes_of_a_word)
{
    REQUIRE(countChannel(16) == 32);
}

MISTAKE(undefined_byte_of_a_word, UNINITIALIZED_READ, "decides a branch")
{
    countChannel(8);
}

__global__ void countLocally(const int *in, int cleared, int *out)
{
    int counts[16];
    for (int i = 0; i < cleared; i++)
        counts[i] = 0;
    counts[in[threadIdx.x]]++; // <- fault
    if (counts[in[threadIdx.x]] == 1)
        atomicAdd(out, 1);
}

HARMLESS(local_array_cleared)
{
    countLocally<<<1, 16>>>(counting(16), 16, zeros(1));
}

MISTAKE(local_array_half_cleared, UNINITIALIZED_READ, "element [8] of a local array")
{
    countLocally<<<1, 16>>>(counting(16), 8, zeros(1));
}

__global__ void voteOn(const int *in, bool oneIsSure, int *out)
{
    bool yes = in[threadIdx.x] > 0; // <- fault
    if (__syncthreads_or(yes || (oneIsSure && threadIdx.x == 0)) &&
        __any_sync(0xffffffff, threadIdx.x == 0 || yes))
        *out = 1;
}

MISTAKE(vote_on_garbage, UNINITIALIZED_READ, "decides a branch")
{
    voteOn<<<1, 32>>>(garbage(32), false, zeros(1));
}

HARMLESS(vote_that_one_defined_lane_decides)
{
    voteOn<<<1, 32>>>(garbage(32), true, zeros(1));
}

__device__ int startsAtZero;

__global__ void branchOnVariable(int *out)
{
    if (startsAtZero == 0)
        *out = 1;
}

HARMLESS(device_variables_start_at_zero)
{
    int *out = garbage(1);
    branchOnVariable<<<1, 1>>>(out);
    REQUIRE(fetch(out) == 1);
}

// The lane that holds the last value also adds up garbage, and takes it off again.
__global__ void inclusiveMinusOwn(const int *in, int *out, int lane)
{
    int t = threadIdx.x, own = in[2 * t] + in[2 * t + 1], sum = own; // <- fault
    for (int step = 1; step < 32; step *= 2) {
        int below = __shfl_up_sync(0xffffffff, sum, step);
        sum += t >= step ? below : 0;
    }
    if (t == lane)
        out[sum - own] = 1; // <- fault
}

static int *nine_zeros_then_garbage(void)
{
    int *values = garbage(64);
    cudaMemset(values, 0, 9 * sizeof(int));
    return values;
}

HARMLESS(garbage_that_cancels)
{
    inclusiveMinusOwn<<<1, 32>>>(nine_zeros_then_garbage(), zeros(1), 4);
}

MISTAKE(other_garbage_does_not_cancel, UNINITIALIZED_READ, "is used as an index")
{
    inclusiveMinusOwn<<<1, 32>>>(nine_zeros_then_garbage(), zeros(1), 5);
}

// Stands for the kernel behind thrust::max_element, which would take long to compile.
namespace thrust
{
struct Best {
    int value;
    long index;
};

__global__ void findBest(Best *best)
{
    best->value = 7;
    best->index = 2;
}
} // namespace thrust

HARMLESS(padding_in_the_result_of_a_library)
{
    thrust::Best *best = garbage<thrust::Best>(1);
    thrust::findBest<<<1, 1>>>(best);
    REQUIRE(fetch(best).index == 2);
}
