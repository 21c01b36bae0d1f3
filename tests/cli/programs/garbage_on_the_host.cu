// What the host does with garbage, in a way that the argument chooses: see undefined.sh.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

enum { COUNT = 64, FILLED = 50 };

struct Tagged {
    char tag;
    double value;
};

__global__ void fill(float *values) { values[threadIdx.x] = 2; }
__global__ void add_one(float *values) { values[threadIdx.x] += 1; }
__global__ void mark_large(float *values) { values[threadIdx.x] = values[threadIdx.x] > 1; }
__global__ void total(const float *values, float *sum) { atomicAdd(sum, values[threadIdx.x]); }

__global__ void tag(Tagged *all)
{
    all[threadIdx.x].tag = 'a';
    all[threadIdx.x].value = 1;
}

#ifdef UNSET_VARIABLE
// The optimiser stores 1 in any event.
__global__ void find_large(const float *values, float *result)
{
    float found;
    if (values[threadIdx.x] > 5)
        found = 1;
    *result = found;
}
#endif

static float sum_of(const float *values, int count)
{
    cudaDeviceSynchronize();
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i]; // the host's read
    return sum;
}

static void use_harmlessly(float *values, float *sum)
{
    // Garbage in the tail, which the host leaves alone, and then overwrites with the same bits.
    for (int round = 0; round < 3; round++) {
        mark_large<<<1, COUNT>>>(values);
        sum_of(values, FILLED);
    }
    for (int i = FILLED; i < COUNT; i++)
        values[i] = 0;
    *sum = 0;
    total<<<1, COUNT>>>(values, sum);
    assert(sum_of(sum, 1) == 0 && sum_of(values, COUNT) == 0);

    Tagged *tagged;
    cudaMallocManaged(&tagged, COUNT * sizeof *tagged);
    tag<<<1, COUNT>>>(tagged);
    cudaDeviceSynchronize();
    std::vector<Tagged> copies(tagged, tagged + COUNT);
    for (int i = 0; i < COUNT; i++) {
        Tagged one = tagged[i];
        assert(one.tag == copies[i].tag);
    }
    cudaFree(tagged);
}

int main(int, char **arguments)
{
    std::string way = arguments[1];
    float *values, *sum, *d_values, fetched[COUNT];
    cudaMallocManaged(&values, COUNT * sizeof *values);
    cudaMallocHost(&sum, sizeof *sum);
    cudaMalloc(&d_values, COUNT * sizeof *d_values);
    fill<<<1, FILLED>>>(values);
    fill<<<1, FILLED>>>(d_values);

    if (way == "harmless") {
        use_harmlessly(values, sum);
    } else if (way == "reads_result") {
        add_one<<<1, COUNT>>>(values);
        sum_of(values, FILLED + 1);
    } else if (way == "reads_total") {
        add_one<<<1, COUNT>>>(values);
        sum_of(values, 1);
        *sum = 0;
        total<<<1, COUNT>>>(values, sum);
        sum_of(sum, 1);
    } else if (way == "asserts_on_managed") {
        assert(sum_of(values, COUNT) == 2 * COUNT);
    } else if (way == "asserts_on_something_else") {
        add_one<<<1, COUNT>>>(values);
        assert(sum_of(values, 1) == 0);
#ifdef UNSET_VARIABLE
    } else if (way == "asserts_on_variable") {
        find_large<<<1, 1>>>(values, sum);
        assert(sum_of(sum, 1) == 0);
#endif
    } else {
        cudaMemcpy(fetched, d_values, sizeof fetched, cudaMemcpyDeviceToHost);
        if (way == "returns_1" && fetched[FILLED] != 2)
            return 1;
        assert(way != "asserts_on_copy" || fetched[FILLED] == 2);
    }
    cudaFree(values);
    cudaFreeHost(sum);
    cudaFree(d_values);
}
