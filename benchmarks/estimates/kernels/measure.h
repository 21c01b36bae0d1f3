// What the validation kernels share. Each file is a program with versions of one computation, and
// runs at the size that its argument names: small or large.
//
// Built with -DON_CARD it times each version in two ways, and prints both. Otherwise it launches
// each once, for `cs344 profile`, or with -DWITH_TIMERS times it as a textbook does.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../timing.h"

inline bool isLarge(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "large") == 0;
}

// The same 32 bits for an index on any machine.
inline unsigned randomBits(size_t index)
{
    unsigned long long bits = (index + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93ULL;
    return (unsigned)(bits >> 32);
}

// From 0 up to 1.
inline float randomUnit(size_t index)
{
    return (float)(randomBits(index) >> 8) / (1 << 24);
}

// Device memory, with element i set to make(i). It lasts until the program ends.
template <class T, class Make> T *deviceArray(size_t count, Make make)
{
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = make(i);
    T *array;
    require(cudaMalloc(&array, count * sizeof(T)));
    require(cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    return array;
}

template <class T> T *deviceZeros(size_t count)
{
    T *array;
    require(cudaMalloc(&array, count * sizeof(T)));
    require(cudaMemset(array, 0, count * sizeof(T)));
    return array;
}

// `launch` makes one launch, of a kernel that no other version uses, and does the same work each
// time.
template <class Launch> void measure(const char *version, Launch launch)
{
#if defined ON_CARD
    printf("%s\t%.2f\t%.2f\n", version, timeAlone(launch), timeInLoop(launch, 10));
#elif defined WITH_TIMERS
    printf("%s\t%.2f\n", version, timeInLoop(launch, 10, 1));
#else
    launch();
    printf("%s\n", version);
#endif
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
}

// The sum over a full warp, in every lane.
template <class T> __device__ T warpSum(T value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}
