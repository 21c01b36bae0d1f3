// y = A x for a sparse matrix, with rows of equal length or of lengths under a power law.
#include "measure.h"

constexpr int LENGTH = 24;

// THREADS is 1 or 32 to a row.
template <int THREADS, int VERSION>
__global__ void csr(const int *starts, const int *columns, const float *values, const float *x,
                    float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / THREADS, lane = i % THREADS;
    float sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += THREADS)
        sum += values[j] * x[columns[j]];
    if (THREADS > 1)
        sum = warpSum(sum);
    if (lane == 0)
        y[row] = sum;
}

// Entry j of every row is stored together.
__global__ void ell(const int *columns, const float *values, const float *x, float *y, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < LENGTH; j++)
        sum += values[j * n + row] * x[columns[j * n + row]];
    y[row] = sum;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 384000 : 32000, entries = n * LENGTH;
    // Both matrices have the same number of entries.
    std::vector<double> before(n + 1);
    for (int i = 0; i < n; i++)
        before[i + 1] = before[i] + 1 / (randomUnit(i) + 0.001);
    int *even = deviceArray<int>(n + 1, [](size_t i) { return i * LENGTH; });
    int *skewed =
        deviceArray<int>(n + 1, [&](size_t i) { return before[i] / before[n] * entries; });
    int *columns = deviceArray<int>(entries, [&](size_t i) { return randomBits(i) % n; });
    float *a = deviceArray<float>(entries, randomUnit), *x = deviceArray<float>(n, randomUnit);
    float *y = deviceZeros<float>(n);
    measure("scalar", [&] { csr<1, 0><<<n / 128, 128>>>(even, columns, a, x, y); });
    measure("vector", [&] { csr<32, 0><<<n / 4, 128>>>(even, columns, a, x, y); });
    measure("ell", [&] { ell<<<n / 128, 128>>>(columns, a, x, y, n); });
    measure("scalar_power_law", [&] { csr<1, 1><<<n / 128, 128>>>(skewed, columns, a, x, y); });
    measure("vector_power_law", [&] { csr<32, 1><<<n / 4, 128>>>(skewed, columns, a, x, y); });
}
