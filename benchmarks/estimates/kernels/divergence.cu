// Iterates one of four maps on each item, as its kind says.
#include "measure.h"

__device__ float iterate(int kind, float x, int steps)
{
    if (kind == 0)
        for (int s = 0; s < steps; s++)
            x = 3.7f * x * (1 - x);
    else if (kind == 1)
        for (int s = 0; s < steps; s++)
            x = __cosf(x);
    else if (kind == 2)
        for (int s = 0; s < steps; s++)
            x = fabsf(1 - 1.9f * x);
    else
        for (int s = 0; s < steps; s++)
            x = 0.25f * x * x + 0.3f;
    return x;
}

template <int VERSION>
__global__ void branch(const int *kinds, const float *in, float *out, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = iterate(kinds[i], in[i], steps);
}

// Items stay where they are, and threads take them in order of kind.
__global__ void throughOrder(const int *order, const int *kinds, const float *in, float *out,
                             int steps)
{
    int i = order[blockIdx.x * blockDim.x + threadIdx.x];
    out[i] = iterate(kinds[i], in[i], steps);
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 2048000 : 204800, steps = 80;
    auto kindOf = [](size_t i) { return int(randomBits(i) % 4); };
    std::vector<int> byKind;
    for (int kind = 0; kind < 4; kind++)
        for (int i = 0; i < n; i++)
            if (kindOf(i) == kind)
                byKind.push_back(i);
    int *mixed = deviceArray<int>(n, kindOf);
    int *sorted = deviceArray<int>(n, [&](size_t i) { return kindOf(byKind[i]); });
    int *order = deviceArray<int>(n, [&](size_t i) { return byKind[i]; });
    float *in = deviceArray<float>(n, randomUnit), *out = deviceZeros<float>(n);
    measure("mixed", [&] { branch<0><<<n / 256, 256>>>(mixed, in, out, steps); });
    measure("through_order", [&] { throughOrder<<<n / 256, 256>>>(order, mixed, in, out, steps); });
    measure("sorted", [&] { branch<1><<<n / 256, 256>>>(sorted, in, out, steps); });
}
