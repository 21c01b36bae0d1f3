// Two ways to time a launch on a GPU, for the microbenchmarks and the validation kernels. Times are
// medians, in microseconds.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define require(call) requireAt(call, __FILE__, __LINE__)

inline void requireAt(cudaError_t error, const char *file, int line)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(error));
    exit(1);
}

inline double hostMicroseconds()
{
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::micro>(now).count();
}

// Of `runs` calls, after one that warms up.
template <class Run> double medianOf(int runs, Run run)
{
    run();
    std::vector<double> times(runs);
    std::generate(times.begin(), times.end(), run);
    std::sort(times.begin(), times.end());
    return times[runs / 2];
}

// As a textbook does: by events around a loop, so with the last launch's data in the L2 cache.
template <class Launch> double timeInLoop(Launch launch, int launches, int runs = 3)
{
    cudaEvent_t start, end;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&end));
    double time = medianOf(runs, [&] {
        float milliseconds;
        cudaEventRecord(start);
        for (int i = 0; i < launches; i++)
            launch();
        cudaEventRecord(end);
        require(cudaEventSynchronize(end));
        require(cudaEventElapsedTime(&milliseconds, start, end));
        return 1000.0 * milliseconds / launches;
    });
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return time;
}

#ifdef ON_CARD
#include "../../utils/bench_probes.cu"

inline void emptyCache()
{
    static uint4 *filler;
    static int cacheBytes;
    if (!filler) {
        require(cudaDeviceGetAttribute(&cacheBytes, cudaDevAttrL2CacheSize, 0));
        require(cudaMalloc(&filler, 4 * (size_t)cacheBytes));
        require(cudaMemset(filler, 0, 4 * (size_t)cacheBytes));
    }
    probeRead<<<4 * (size_t)cacheBytes / 64 / 256, 256>>>(filler, filler);
    require(cudaDeviceSynchronize());
}

// As `cs344 bench` does: by the host's clock, from an emptied L2 cache until the card is idle.
template <class Launch> double timeAlone(Launch launch, int runs = 15)
{
    return medianOf(runs, [&] {
        emptyCache();
        double start = hostMicroseconds();
        launch();
        require(cudaDeviceSynchronize());
        return hostMicroseconds() - start;
    });
}
#endif
