// Microbenchmarks that measure the constants of a card's file, and print that file.
//
//   nvcc -O2 -arch=native -DON_CARD card.cu -o card && ./card > mine.ini
#include <cmath>
#include <cstring>

#include "timing.h"

constexpr size_t MIB = 1 << 20, BUFFER_BYTES = 1024 * MIB;
constexpr int ROUNDS = 4096;

static cudaDeviceProp card;
static double gigahertz;
static char *buffer, *otherBuffer; // of zeros
__device__ long long cycles;
__device__ unsigned sink; // keeps the compiler from dropping results

static void print(const char *name, double value)
{
    double unit = pow(10, floor(log10(value)) - 2);
    printf("%s = %g\n", name, round(value / unit) * unit);
}

template <class Launch> static double cyclesOf(Launch launch)
{
    return medianOf(3, [&] {
        long long count;
        launch();
        require(cudaMemcpyFromSymbol(&count, cycles, sizeof count));
        return (double)count;
    });
}

// Counts the cycles of its block's life.
struct Stopwatch {
    long long start;
    __device__ Stopwatch()
    {
        __syncthreads();
        start = clock64();
    }
    __device__ ~Stopwatch()
    {
        __syncthreads();
        cycles = clock64() - start;
    }
};

__global__ void nothing()
{
}

__global__ void spin(long long length)
{
    for (long long start = clock64(); clock64() - start < length;) {}
}

// Arithmetic: one block keeps one unit busy with independent chains.

struct MultiplyAdd {
    template <class T> __device__ T operator()(T x, T a) const { return x * x + a; }
};

struct Power {
    __device__ float operator()(float x, float) const
    {
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
};

template <class T, class Step> __global__ void __launch_bounds__(1024) compute(T a)
{
    Stopwatch watch;
    T x[4] = {a, a + 1, a + 2, a + threadIdx.x};
    for (T &each : x)
        each += threadIdx.x;
#pragma unroll 64
    for (int round = 0; round < ROUNDS; round++)
        for (T &each : x)
            each = Step()(each, a);
    if (x[0] + x[1] + x[2] + x[3] == 12345)
        sink = 1;
}

// There is a power of two of them.
template <class T, class Step> static double lanesFor()
{
    double rate = 4.0 * ROUNDS * 1024 / cyclesOf([] { compute<T, Step><<<1, 1024>>>(0); });
    return exp2(round(log2(rate)));
}

__global__ void __launch_bounds__(1024) multiplyMatrices(unsigned halves)
{
    Stopwatch watch;
    float sums[4][4] = {};
#pragma unroll 8
    for (int round = 0; round < ROUNDS; round++)
        for (float(&s)[4] : sums)
#if __CUDA_ARCH__ >= 800
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                         "{%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                         : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                         : "r"(halves));
#else
            for (int half = 0; half < 2; half++)
                asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                             "{%4,%4}, {%4}, {%0,%1,%2,%3};"
                             : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                             : "r"(halves));
#endif
    if (sums[0][0] + sums[1][0] + sums[2][0] + sums[3][0] == 12345)
        sink = 1;
}

// Latency: each load needs the one before it. The address takes about as long as two additions.

constexpr double ADDRESS_CYCLES = 9;

__global__ void chase(const char *zeros, unsigned bytes)
{
    Stopwatch watch;
    unsigned x = 0;
#pragma unroll 4
    for (int i = 0; i < ROUNDS; i++)
        x = *(const unsigned *)(zeros + (i * 128 & (bytes - 1)) + x);
    sink = x;
}

__global__ void chaseShared()
{
    __shared__ volatile unsigned zeros[1];
    zeros[0] = 0;
    Stopwatch watch;
    unsigned x = 0;
    for (int i = 0; i < ROUNDS; i++)
        x = zeros[x];
    sink = x;
}

// Memory: each thread makes some turns of four accesses, next to its neighbours' or at random.

enum Access { LOAD, STORE, COPY, ADD };

__device__ unsigned scramble(unsigned x)
{
    x = (x * 0x9E3779B1u ^ x * 0x9E3779B1u >> 15) * 0x85EBCA77u;
    return x ^ x >> 13;
}

template <Access ACCESS, class T, bool IS_RANDOM>
__global__ void use(T *from, T *to, unsigned count, int turns)
{
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, mixed = 0;
    for (int turn = 0; turn < turns; turn++) {
        T values[4] = {};
        unsigned at[4];
        for (int k = 0; k < 4; k++, thread += gridDim.x * blockDim.x) {
            at[k] = (IS_RANDOM ? scramble(thread) : thread) & (count - 1);
            if constexpr (ACCESS == ADD)
                atomicAdd(&to[at[k]], T{1});
            else if (ACCESS != STORE)
                values[k] = __ldcg(&from[at[k]]);
        }
        for (int k = 0; k < 4; k++) {
            unsigned words[sizeof(T) / 4];
            memcpy(words, &values[k], sizeof words);
            for (unsigned word : words)
                mixed ^= word;
            if (ACCESS == STORE || ACCESS == COPY)
                to[at[k]] = values[k];
        }
    }
    if (mixed == 12345)
        sink = 1;
}

// For one thread's access, within so many bytes, while all multiprocessors are at it.
template <Access ACCESS, class T, bool IS_RANDOM = false>
static double nanosecondsFor(size_t bytes, int turns = 64, int blocks = 8 * card.multiProcessorCount)
{
    double time = timeInLoop(
        [&] {
            use<ACCESS, T, IS_RANDOM><<<blocks, 256>>>((T *)buffer, (T *)otherBuffer,
                                                       bytes / sizeof(T), turns);
        },
        4);
    return 1000 * time / (4.0 * turns * blocks * 256);
}

__global__ void sweep(const uint4 *from, unsigned count)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, mixed = 0;
    for (int pass = 0; pass < 20; pass++)
        for (unsigned at = i; at < count; at += gridDim.x * blockDim.x)
            mixed ^= __ldcg(&from[at]).x;
    if (mixed == 12345)
        sink = 1;
}

// Data that all multiprocessors read is kept twice in a large L2, and other data once. This is the
// mean of the two sizes: the one that explains the hits of random reads, and the largest array that
// can be read again and again at more than DRAM's speed.
static double l2Mebibytes(double dramRate)
{
    size_t some = exp2(ceil(log2(2.0 * card.l2CacheSize)));
    double ratio = nanosecondsFor<LOAD, unsigned, true>(some, 16) /
                   nanosecondsFor<LOAD, unsigned, true>(BUFFER_BYTES, 16);
    double common = (1 - ratio) / (1.0 / some - ratio / BUFFER_BYTES);
    size_t own = card.l2CacheSize;
    for (; own > card.l2CacheSize / 4; own -= card.l2CacheSize / 16) {
        double time = timeInLoop(
            [&] { sweep<<<8 * card.multiProcessorCount, 256>>>((uint4 *)buffer, own / 16); }, 1);
        if (20 * own / time / 1000 > 1.4 * dramRate)
            break;
    }
    return (common + own) / 2 / MIB;
}

static void measureArithmetic()
{
    print("fp32_lanes", lanesFor<float, MultiplyAdd>());
    print("integer_lanes", lanesFor<unsigned, MultiplyAdd>());
    print("fp64_lanes", lanesFor<double, MultiplyAdd>());
    print("special_lanes", lanesFor<float, Power>());
    print("tensor_multiply_adds", 16 * 8 * 16 * 4.0 * ROUNDS * 32 /
                                      cyclesOf([] { multiplyMatrices<<<1, 1024>>>(0x3C003C00); }));
}

static void measureMemory()
{
    size_t inL2 = exp2(floor(log2(card.l2CacheSize / 4.0)));
    int blocks = BUFFER_BYTES / sizeof(uint4) / 1024;
    double dram = (16 / nanosecondsFor<LOAD, uint4>(BUFFER_BYTES, 1, blocks) +
                   32 / nanosecondsFor<COPY, uint4>(BUFFER_BYTES, 1, blocks)) / 2;
    double l2 = 16 / nanosecondsFor<LOAD, uint4>(inL2);
    // L1 is the shared memory and a little more, which no call tells.
    print("l1_kibibytes", 32 * (card.sharedMemPerMultiprocessor / 1024 / 32 + 1));
    print("l2_mebibytes", l2Mebibytes(dram));
    print("l2_read_gigabytes_per_second", l2);
    print("l2_write_gigabytes_per_second", 16 / nanosecondsFor<STORE, uint4>(inL2));
    print("l2_least_sectors", nanosecondsFor<LOAD, unsigned, true>(inL2) * l2 / 32);
    print("dram_gigabytes_per_second", dram);
    print("dram_least_bytes", nanosecondsFor<LOAD, unsigned, true>(BUFFER_BYTES, 16) * dram);

    double atomic = nanosecondsFor<ADD, unsigned>(4, 1);
    print("atomic_nanoseconds", atomic);
    print("float_atomic_nanoseconds", nanosecondsFor<ADD, float>(4, 1));
    print("atomic_slices", round(atomic / nanosecondsFor<ADD, unsigned, true>(inL2)));

    auto latency = [](unsigned bytes, bool isCold) {
        return cyclesOf([&] {
                   if (isCold)
                       emptyCache();
                   chase<<<1, 1>>>(buffer, bytes);
               }) / ROUNDS - ADDRESS_CYCLES;
    };
    print("shared_cycles", cyclesOf([] { chaseShared<<<1, 1>>>(); }) / ROUNDS - ADDRESS_CYCLES / 2);
    print("l1_cycles", latency(512, false));
    print("l2_cycles", latency(ROUNDS * 128, false));
    print("dram_cycles", latency(ROUNDS * 128, true));
}

static double graphStartMicroseconds()
{
    constexpr int NODES = 200;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    require(cudaStreamCreate(&stream));
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < NODES; i++)
        nothing<<<1, 32, 0, stream>>>();
    require(cudaStreamEndCapture(stream, &graph));
    require(cudaGraphInstantiate(&executable, graph, 0));
    return timeAlone([&] { cudaGraphLaunch(executable, stream); }) / NODES;
}

static void measureLaunches()
{
    constexpr int WAVES = 100, LENGTH = 4000, BLOCKS = 1 << 18;
    int wave = card.multiProcessorCount * card.maxThreadsPerMultiProcessor / 256;
    print("block_cycles", timeInLoop([&] { spin<<<WAVES * wave, 256>>>(LENGTH); }, 1) * 1000 *
                                  gigahertz / WAVES - LENGTH);
    print("block_nanoseconds", timeInLoop([] { nothing<<<BLOCKS, 32>>>(); }, 4) * 1000 / BLOCKS);

    double call = timeInLoop([] { nothing<<<1, 32>>>(); }, 200, 15);
    double start = timeInLoop([] { spin<<<1, 32>>>(5 * LENGTH); }, 200) - 5 * LENGTH / gigahertz / 1000;
    print("call_microseconds", call);
    print("start_microseconds", start);
    print("graph_start_microseconds", graphStartMicroseconds());
    print("wait_microseconds", timeAlone([] { nothing<<<1, 32>>>(); }, 301) - call - start);
}

static void measureHost()
{
    constexpr size_t BYTES = 16 * MIB;
    print("allocation_microseconds", timeAlone([] {
              void *memory;
              require(cudaMalloc(&memory, BYTES));
              require(cudaFree(memory));
          }));
    auto rate = [](void *host) {
        return 2 * BYTES / 1000 / timeAlone([&] {
                   cudaMemcpy(otherBuffer, host, BYTES, cudaMemcpyHostToDevice);
                   cudaMemcpy(host, otherBuffer, BYTES, cudaMemcpyDeviceToHost);
               });
    };
    void *pinned;
    require(cudaMallocHost(&pinned, BYTES));
    print("pinned_gigabytes_per_second", rate(pinned));
    print("pageable_gigabytes_per_second", rate(std::vector<char>(BYTES, 1).data()));
}

int main()
{
    constexpr int LONG_SPIN = 20000000;
    require(cudaGetDeviceProperties(&card, 0));
    for (char **each : {&buffer, &otherBuffer}) {
        require(cudaMalloc(each, BUFFER_BYTES));
        require(cudaMemset(*each, 0, BUFFER_BYTES));
    }
    gigahertz = LONG_SPIN / timeInLoop([] { spin<<<1, 1>>>(LONG_SPIN); }, 1) / 1000;
    printf("# From benchmarks/estimates/card.cu.\n[card]\nformat = 1\ntitle = %s\n", card.name);
    printf("validated = false\ncapability = %d.%d\n", card.major, card.minor);
    print("multiprocessors", card.multiProcessorCount);
    print("gigahertz", gigahertz);
    measureArithmetic();
    measureMemory();
    measureLaunches();
    measureHost();
    require(cudaGetLastError());
}
