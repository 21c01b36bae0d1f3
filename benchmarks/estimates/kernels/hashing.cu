// Mixes each key for 24 rounds, with different kinds of integer arithmetic.
#include "measure.h"

constexpr int ROUNDS = 24;

template <class T> __global__ void modulo(const unsigned *keys, unsigned *out, T factor, T prime)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T h = keys[i];
    for (int r = 0; r < ROUNDS; r++)
        h = (h * factor + r) % prime;
    out[i] = h;
}

__global__ void divide(const unsigned *keys, unsigned *out, unsigned base)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = keys[i];
    for (int r = 0; r < ROUNDS; r++)
        h = h * 40503 + h / (base + r);
    out[i] = h;
}

template <class T> __global__ void multiplyShift(const unsigned *keys, unsigned *out, T factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T h = keys[i];
    for (int r = 0; r < ROUNDS; r++) {
        h *= factor;
        h ^= h >> (4 * sizeof(T) - 1);
    }
    out[i] = h;
}

int main(int argc, char **argv)
{
    using Wide = unsigned long long;
    int blocks = isLarge(argc, argv) ? 24000 : 2000, n = 256 * blocks;
    unsigned *in = deviceArray<unsigned>(n, randomBits), *out = deviceZeros<unsigned>(n);
    measure("modulo_64", [&] { modulo<Wide><<<blocks, 256>>>(in, out, 48271, 2147483647); });
    measure("modulo_32", [&] { modulo<unsigned><<<blocks, 256>>>(in, out, 4093, 1000003); });
    measure("divide_32", [&] { divide<<<blocks, 256>>>(in, out, 37); });
    measure("multiply_64", [&] { multiplyShift<<<blocks, 256>>>(in, out, 0x9E3779B97F4A7C15ULL); });
    measure("multiply_32", [&] { multiplyShift<<<blocks, 256>>>(in, out, 0x9E3779B1u); });
}
