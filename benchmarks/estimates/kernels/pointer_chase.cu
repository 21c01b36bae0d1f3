// Finds the place of each query in a sorted table, by binary search.
#include "measure.h"

template <int VERSION>
__global__ void search(const int *table, int size, const int *queries, int *out, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int query = queries[i], low = 0, high = size;
        while (low < high) {
            int middle = (low + high) / 2;
            if (table[middle] < query)
                low = middle + 1;
            else
                high = middle;
        }
        out[i] = low;
    }
}

// Four searches in step, so that their loads overlap.
__global__ void fourAtOnce(const int *table, int size, const int4 *queries, int4 *out, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int4 q = queries[i];
        int query[] = {q.x, q.y, q.z, q.w}, low[4] = {};
        for (int left = size; left > 1; left -= left / 2)
            for (int k = 0; k < 4; k++)
                low[k] += table[low[k] + left / 2 - 1] < query[k] ? left / 2 : 0;
        out[i] = {low[0], low[1], low[2], low[3]};
    }
}

int main(int argc, char **argv)
{
    int size = isLarge(argc, argv) ? 24000000 : 2000000, n = size / 25, blocks = (n + 255) / 256;
    int *table = deviceArray<int>(size, [](size_t i) { return 3 * i; });
    int *random = deviceArray<int>(n, [&](size_t i) { return randomBits(i) % (3 * size - 3); });
    int *sorted = deviceArray<int>(n, [](size_t i) { return 75 * i + randomBits(i) % 72; });
    int *out = deviceZeros<int>(n);
    measure("few_threads", [&] { search<0><<<64, 64>>>(table, size, random, out, n); });
    measure("few_threads_4_each", [&] {
        fourAtOnce<<<64, 64>>>(table, size, (int4 *)random, (int4 *)out, n / 4);
    });
    measure("many_threads", [&] { search<1><<<blocks, 256>>>(table, size, random, out, n); });
    measure("sorted_queries", [&] { search<2><<<blocks, 256>>>(table, size, sorted, out, n); });
}
