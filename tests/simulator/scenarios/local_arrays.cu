// Each local array has bounds of its own. This is compiled in all three ways; only -G gives names.
#include "tests/simulator/scenario.h"

#ifdef __CUDACC_DEBUG__
#define ELEMENT(name, index) "`" name "[" index "]`"
#else
#define ELEMENT(name, index) "element [" index "] of a local array"
#endif

__global__ void tally(int digit, int other, int *out)
{
    int low[8] = {}, high[8] = {};
    low[digit]++;  // <- fault
    high[other]++; // <- fault
    out[threadIdx.x] = low[threadIdx.x] + 2 * high[threadIdx.x];
}

HARMLESS(both_ends)
{
    int *out = zeros(8);
    tally<<<1, 8>>>(7, 0, out);
    REQUIRE(fetch(out) == 2 && fetch(out + 7) == 1);
}

MISTAKE(into_the_next, OUT_OF_BOUNDS, ELEMENT("low", "8") " is past the end of its 8 elements")
{
    tally<<<1, 8>>>(8, 0, zeros(8));
}

MISTAKE(into_the_one_before, OUT_OF_BOUNDS, ELEMENT("high", "-1") " is before the start")
{
    tally<<<1, 8>>>(0, -1, zeros(8));
}

MISTAKE(far_beyond_both, OUT_OF_BOUNDS, ELEMENT("low", "100000"))
{
    tally<<<1, 8>>>(100000, 0, zeros(8));
}

__global__ void tally_before(unsigned digit, int *out)
{
    int counts[8] = {};
    counts[digit - 1]++; // <- fault
    *out = counts[threadIdx.x];
}

MISTAKE(unsigned_index_wraps_round, OUT_OF_BOUNDS, ELEMENT("counts", "-1"))
{
    tally_before<<<1, 1>>>(0, zeros(1));
}

struct View {
    float *values;
};

__device__ __noinline__ void clear(const View *view, int count)
{
    for (int i = 0; i < count; i++)
        view->values[i] = 0; // <- fault
}

__global__ void clear_through_memory(int count, float *out)
{
    float first[4], second[4], third[4];
    View views[] = {{first}, {second}, {third}};
    for (int i = 0; i < 3; i++)
        clear(&views[i], i == 1 ? count : 4);
    *out = first[threadIdx.x] + second[threadIdx.x] + third[threadIdx.x];
}

HARMLESS(helper_stays_inside)
{
    clear_through_memory<<<1, 1>>>(4, zeros<float>(1));
}

MISTAKE(helper_runs_over, OUT_OF_BOUNDS, ELEMENT("second", "4"))
{
    clear_through_memory<<<1, 1>>>(5, zeros<float>(1));
}

struct Stack {
    char tag;
    short items[5];
    int count;
};

__device__ __noinline__ int sum_backwards(const int *begin, const int *end)
{
    int sum = 0;
    while (end != begin)
        sum += *--end;
    return sum;
}

__device__ int nest(int depth, const int *outer)
{
    int own[3] = {outer[depth % 3] + 1, outer[depth % 3] + 1, outer[depth % 3] + 1};
    return depth ? nest(depth - 1, own) + own[depth % 3] - own[0] : own[0];
}

__global__ void every_correct_way(int n, int *out)
{
    int a[6], b[6], table[2][3], *from = a, *to = b;
    Stack stacks[2] = {};
    for (int i = 1; i <= n; i++)
        a[i - 1] = i;
    for (int round = 0; round < n / 2; round++) {
        for (int i = n; i-- > 0;)
            to[i] = from[n - 1 - i];
        int *spare = from;
        from = to;
        to = spare;
    }
    for (int i = 0; i < n; i++) {
        (&table[0][0])[i] = (threadIdx.x % 2 ? a : b)[i];
        stacks[i % 2].items[stacks[i % 2].count++] = i;
    }
    const int *one_based = a - 1;
    int sum = sum_backwards(a, a + n) + sum_backwards(b, b + n) + one_based[n];
    {
        char small[3];
        for (int i = 0; i < n / 2; i++)
            small[i] = 1;
        sum += small[n / 3];
    }
    {
        double large[9];
        for (int i = 0; i < n + 3; i++)
            large[i] = 1;
        sum += large[n + 2];
    }
    out[threadIdx.x] = sum + table[n / 6][n / 3] + stacks[n / 6].items[n / 3] + nest(n, a);
}

HARMLESS(correct_code)
{
    int *out = zeros(2);
    every_correct_way<<<1, 2>>>(6, out);
    REQUIRE(fetch(out) == 64 && fetch(out + 1) == 69);
}

#ifdef __CUDACC_DEBUG__
__global__ void mark(int at, int *out)
{
    char seen[5] = {};
    double weights[2] = {};
    seen[at] = 1; // <- fault
    *out = seen[threadIdx.x] + weights[threadIdx.x];
}

MISTAKE(into_padding, OUT_OF_BOUNDS, "`seen[5]` is past the end of its 5 elements")
{
    mark<<<1, 1>>>(5, zeros(1));
}
#endif
