// Moves values between a dense array and the places in a table that indices name.
#include "measure.h"

template <int VERSION>
__global__ void gather(const float *table, const int *index, float *dense, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        dense[i] = table[index[i]];
}

template <int VERSION>
__global__ void scatter(float *table, const int *index, const float *dense, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        table[index[i]] = dense[i];
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1 << 23 : 1 << 19, blocks = n / 256;
    // One place in each group of four, so that no two indices are the same.
    std::vector<int> places(n);
    for (int i = 0; i < n; i++)
        places[i] = 4 * i + randomBits(i) % 4;
    auto place = [&](size_t i) { return places[i]; };
    int *sorted = deviceArray<int>(n, place);
    for (int i = n - 1; i > 0; i--)
        std::swap(places[i], places[randomBits(n + i) % (i + 1)]);
    int *random = deviceArray<int>(n, place);
    // These stay in a part of the table that fits in the L2 cache.
    int *narrow = deviceArray<int>(n, [&](size_t i) { return places[i] / 32; });
    float *table = deviceArray<float>(4 * n, randomUnit), *dense = deviceZeros<float>(n);

    measure("gather_random", [&] { gather<0><<<blocks, 256>>>(table, random, dense, n); });
    measure("gather_small_table", [&] { gather<1><<<blocks, 256>>>(table, narrow, dense, n); });
    measure("gather_sorted", [&] { gather<2><<<blocks, 256>>>(table, sorted, dense, n); });
    measure("scatter_random", [&] { scatter<0><<<blocks, 256>>>(table, random, dense, n); });
    measure("scatter_sorted", [&] { scatter<1><<<blocks, 256>>>(table, sorted, dense, n); });
}
