// What the tuned references have in common: facts about the card, memory that is kept between
// calls, words that blocks pass to each other, and a loop that reads an array as fast as memory
// allows.
#pragma once

#include "cs344.h"

constexpr int WARP_LANES = 32;
constexpr unsigned WHOLE_WARP = 0xffffffffu;

__host__ __device__ inline size_t piecesOf(size_t count, size_t piece)
{
    return (count + piece - 1) / piece;
}

inline int deviceAttribute(cudaDeviceAttr attribute)
{
    int device, value;
    checkCudaErrors(cudaGetDevice(&device));
    checkCudaErrors(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

// How many blocks of a kernel the card runs at once. It also lets the kernel have that much dynamic
// shared memory, which must be asked for above 48 KB. Call it once and keep the answer.
template <typename Kernel> unsigned residentBlocks(Kernel kernel, int threads, int sharedBytes = 0)
{
    int each;
    checkCudaErrors(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes));
    checkCudaErrors(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, sharedBytes));
    return each * deviceAttribute(cudaDevAttrMultiProcessorCount);
}

// Enough blocks for `count` elements at `perBlock` each, but no more than `limit`.
inline unsigned blocksFor(size_t count, size_t perBlock, unsigned limit)
{
    size_t blocks = piecesOf(count, perBlock);
    return blocks < limit ? (unsigned)blocks : limit;
}

// cudaMalloc and cudaFree take longer than many kernels do, so a `static Scratch` keeps its device
// memory until the program ends. Create it inside a function: it is then destroyed before the CUDA
// runtime is.
struct Scratch {
    void *memory = nullptr;
    size_t capacity = 0;

    Scratch()
    {
        checkCudaErrors(cudaFree(nullptr)); // starts the runtime
    }

    ~Scratch()
    {
        cudaFree(memory);
    }

    // The contents are undefined.
    void *reserve(size_t bytes)
    {
        if (bytes > capacity) {
            checkCudaErrors(cudaFree(memory));
            checkCudaErrors(cudaMalloc(&memory, bytes));
            capacity = bytes;
        }
        return memory;
    }
};

// Makes one of CUB's calls, with scratch memory that is kept between calls. `call` passes on the
// first two arguments. Given no memory, CUB only says how much it needs.
template <typename Call> void withScratch(Call call)
{
    static Scratch scratch;
    size_t bytes = 0;
    checkCudaErrors(call(nullptr, bytes));
    checkCudaErrors(call(scratch.reserve(bytes), bytes));
}

// Pinned host memory, which a kernel can write to directly. For a small result that saves the
// cudaMemcpy, and the several microseconds that even the shortest copy takes.
template <typename Value> struct Mailbox {
    Value *values;

    explicit Mailbox(size_t count)
    {
        checkCudaErrors(cudaMallocHost(&values, count * sizeof(Value)));
    }

    ~Mailbox()
    {
        cudaFreeHost(values);
    }
};

// A word that one block writes while others wait for it. These accesses are atomic and bypass the
// multiprocessor's own cache. They order nothing else, so the whole message must fit in the word.
__device__ inline void publish(unsigned *word, unsigned value)
{
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

__device__ inline void publish(uint64_t *word, uint64_t value)
{
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

__device__ inline unsigned peek(const unsigned *word)
{
    unsigned value;
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

__device__ inline uint64_t peek(const uint64_t *word)
{
    uint64_t value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

// From Hopper on, has the copy engine bring COUNT elements into the L2 cache, and does not wait.
template <int COUNT, typename Element> __device__ void prefetchToL2(const Element *first)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"((uintptr_t)first / 16 * 16),
                 "n"(COUNT * (int)sizeof(Element)));
#endif
}

// The sum of `value` over the warp, in every lane.
__device__ inline unsigned warpSum(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(WHOLE_WARP, value);
#else
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
#endif
}

__device__ inline float warpSum(float value)
{
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

// The sum of `value` over this lane and those below it.
__device__ inline unsigned warpInclusiveScan(unsigned value)
{
#pragma unroll
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        unsigned below = __shfl_up_sync(WHOLE_WARP, value, distance);
        if (threadIdx.x % WARP_LANES >= distance)
            value += below;
    }
    return value;
}

// The threads that share an array, and which of them this one is. A team has a warp or more.
struct Team {
    size_t member, size;
};

__device__ inline Team wholeGrid()
{
    return {(size_t)blockIdx.x * blockDim.x + threadIdx.x, (size_t)gridDim.x * blockDim.x};
}

// Has a team read an array once. Memory answers after hundreds of cycles, so only many requests
// under way at once keep it busy: each thread asks for LOADS vectors of 16 bytes before it looks at
// the first. Neighbouring threads read neighbouring vectors.
//
// A vector must start at a multiple of 16 bytes, so a few elements at each end come one by one.
// Each thread sees its share in ascending order, as onElement(element, index) and
// onVector(vector, index of its first element).
template <typename Vector, int LOADS, typename Element, typename OnElement, typename OnVector>
__device__ __forceinline__ void readWide(const Element *array, size_t count, Team team,
                                         OnElement onElement, OnVector onVector)
{
    constexpr size_t WIDTH = sizeof(Vector) / sizeof(Element);
    size_t head = min(count, -(uintptr_t)array % sizeof(Vector) / sizeof(Element));
    size_t vectorCount = (count - head) / WIDTH;
    size_t tail = head + vectorCount * WIDTH;
    const Vector *vectors = (const Vector *)(array + head);

    if (team.member < head)
        onElement(array[team.member], team.member);

    for (size_t first = team.member; first < vectorCount; first += LOADS * team.size) {
        Vector loaded[LOADS] = {};
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            if (first + k * team.size < vectorCount)
                loaded[k] = __ldg(vectors + first + k * team.size);
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            if (first + k * team.size < vectorCount)
                onVector(loaded[k], head + (first + k * team.size) * WIDTH);
    }

    if (tail + team.member < count)
        onElement(array[tail + team.member], tail + team.member);
}

// Has the grid read floats once, as visit(value).
template <int LOADS, typename Visit>
__device__ __forceinline__ void readFloats(const float *values, size_t count, Visit visit)
{
    readWide<float4, LOADS>(
        values, count, wholeGrid(), [&](float value, size_t) { visit(value); },
        [&](float4 four, size_t) {
            visit(four.x);
            visit(four.y);
            visit(four.z);
            visit(four.w);
        });
}
