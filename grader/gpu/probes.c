// Launches the kernels of utils/bench_probes.cu. They come compiled with the job and are loaded
// through the driver, so that building this back end needs no nvcc.
#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "grader/gpu/bench.h"

enum {
    THREADS = 256,
    BYTES_PER_BLOCK = THREADS * 64,
    BYTES_PER_COPYING_BLOCK = THREADS * 16,
    CACHES_IN_FILLER = 4,
    RUNS = 15,
    BLOCKS_PER_MULTIPROCESSOR = 8, // of the probes of arithmetic
    BUS_BYTES = 64 << 20,
};

// Large enough for the launch to be a few percent of the time, on the fastest cards.
static const size_t measured_bytes = (size_t)1 << 30;

#define DRIVER(probes, name) ((__typeof__(name) *)dlsym((probes)->driver, #name))

static void require_of_driver(CUresult result, const char *attempt)
{
    // The driver's error numbers are the runtime's.
    bench_require((cudaError_t)result, attempt);
}

static size_t whole_blocks(size_t bytes)
{
    return bytes / BYTES_PER_BLOCK * BYTES_PER_BLOCK;
}

static void *allocate_filled(size_t bytes)
{
    void *buffer = NULL;
    bench_require(REAL(cudaMalloc)(&buffer, bytes), "allocate a buffer");
    bench_require(REAL(cudaMemset)(buffer, POISON_BYTE, bytes), "fill a buffer");
    return buffer;
}

void probes_load(struct probes *probes, const void *cubin)
{
    static const char *const names[PROBE_COUNT] = {"probeNothing", "probeRead", "probeCopy",
                                                   "probeMultiply", "probeTensor"};
    probes->driver = dlopen("libcuda.so.1", RTLD_NOW);
    bench_require(probes->driver ? cudaSuccess : cudaErrorInsufficientDriver, "start");
    CUmodule module = NULL;
    require_of_driver(DRIVER(probes, cuModuleLoadData)(&module, cubin), "load a kernel");
    for (int i = 0; i < PROBE_COUNT; i++) {
        CUfunction kernel = NULL;
        require_of_driver(DRIVER(probes, cuModuleGetFunction)(&kernel, module, names[i]),
                          "load a kernel");
        probes->kernels[i] = kernel;
    }

    int cache_bytes = 0;
    bench_require(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0),
                  "describe itself");
    probes->filler_bytes = whole_blocks(CACHES_IN_FILLER * (size_t)cache_bytes);
    probes->filler = allocate_filled(probes->filler_bytes);
}

// Returns the microseconds until the card was idle again.
static double run_probe(const struct probes *probes, enum probe probe, void *from, void *to,
                        size_t bytes)
{
    __typeof__(cuLaunchKernel) *launch = DRIVER(probes, cuLaunchKernel);
    void *arguments[] = {&from, &to};
    size_t blocks = bytes / (probe == PROBE_COPY ? BYTES_PER_COPYING_BLOCK : BYTES_PER_BLOCK);
    double start = now_in_microseconds();
    require_of_driver(
        launch(probes->kernels[probe], blocks, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL),
        "launch a kernel");
    bench_require(REAL(cudaDeviceSynchronize)(), "run a kernel");
    return now_in_microseconds() - start;
}

// It reads. Writing would leave the cache full of lines for the timed call to write back.
void probes_empty_cache(const struct probes *probes)
{
    run_probe(probes, PROBE_READ, probes->filler, probes->filler, probes->filler_bytes);
}

static double time_probe(const struct probes *probes, enum probe probe, void *from, void *to,
                         size_t bytes)
{
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        probes_empty_cache(probes);
        times[i] = run_probe(probes, probe, from, to, bytes);
    }
    return timing_summarise(times, RUNS).median_microseconds;
}

// Such a probe leaves in `to` how many operations each of its blocks has done.
static double measure_arithmetic(const struct probes *probes, enum probe probe, void *to)
{
    int multiprocessors = 0;
    bench_require(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
                  "describe itself");
    size_t blocks = (size_t)multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
    double time = time_probe(probes, probe, to, to, blocks * BYTES_PER_BLOCK);
    uint64_t flops = 0;
    bench_require(REAL(cudaMemcpy)(&flops, to, sizeof flops, cudaMemcpyDefault), "copy a buffer");
    return (double)blocks * (double)flops / time;
}

static double measure_copy(void *to, const void *from, size_t bytes)
{
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        double start = now_in_microseconds();
        bench_require(REAL(cudaMemcpy)(to, from, bytes, cudaMemcpyDefault), "copy a buffer");
        times[i] = now_in_microseconds() - start;
    }
    return (double)bytes / timing_summarise(times, RUNS).median_microseconds;
}

static void measure_bus(struct card_speed *speed, void *on_device, size_t bytes)
{
    void *pinned = NULL;
    if (REAL(cudaHostAlloc)(&pinned, bytes, cudaHostAllocDefault) != cudaSuccess) {
        cudaGetLastError(); // most sets do without this floor
        return;
    }
    speed->to_host_bytes_per_microsecond = measure_copy(pinned, on_device, bytes);
    speed->to_device_bytes_per_microsecond = measure_copy(on_device, pinned, bytes);
    REAL(cudaFreeHost)(pinned);
}

struct card_speed probes_measure_card(const struct probes *probes)
{
    size_t free_bytes = 0, all_bytes = 0;
    bench_require(REAL(cudaMemGetInfo)(&free_bytes, &all_bytes), "describe itself");
    size_t bytes = whole_blocks(free_bytes / 4 < measured_bytes ? free_bytes / 4 : measured_bytes);
    void *from = allocate_filled(bytes), *to = allocate_filled(bytes);
    struct card_speed speed = {
        (double)bytes / time_probe(probes, PROBE_READ, from, to, bytes),
        2 * (double)bytes / time_probe(probes, PROBE_COPY, from, to, bytes),
        time_probe(probes, PROBE_NOTHING, from, to, BYTES_PER_BLOCK),
        .flops_per_microsecond = measure_arithmetic(probes, PROBE_MULTIPLY, to),
        .tensor_flops_per_microsecond = measure_arithmetic(probes, PROBE_TENSOR, to),
    };
    measure_bus(&speed, to, bytes < BUS_BYTES ? bytes : BUS_BYTES);
    REAL(cudaFree)(from);
    REAL(cudaFree)(to);
    return speed;
}
