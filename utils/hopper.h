// Hopper's own instructions, for the tuned references: the copy engine for tiles (TMA), the
// barriers that it reports to, and the products of a warpgroup of four warps (wgmma). They exist
// only where HAS_HOPPER is defined, and the simulator has none of them.
//
// A box is what one copy moves: rows of 64 values, swizzled as those of a SwizzledTile.
#pragma once

#include <cuda.h>

#include "tensor_tiles.h"

constexpr int WARPGROUP = 128, BOX_COLS = 64;

template <int ROWS> struct alignas(1024) Box : SwizzledTile<ROWS, BOX_COLS> {
};

inline bool isHopper()
{
    static bool is = deviceAttribute(cudaDevAttrComputeCapabilityMajor) == 9;
    return is;
}

// Describes `layers` matrices to the copy engine, which reads zeros past an edge and writes
// nothing.
inline CUtensorMap describeMatrices(const Bf16 *values, size_t layers, size_t rows, size_t cols,
                                    unsigned boxRows)
{
    static void *encode;
    if (!encode) {
#if CUDART_VERSION >= 12050
        checkCudaErrors(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000,
                                                         cudaEnableDefault));
#else
        checkCudaErrors(
            cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault));
#endif
    }
    const cuuint64_t sides[] = {cols, rows, layers};
    const cuuint64_t strides[] = {cols * sizeof(Bf16), rows * cols * sizeof(Bf16)};
    const cuuint32_t box[] = {BOX_COLS, boxRows, 1}, steps[] = {1, 1, 1};
    CUtensorMap map;
    checkCudaErrors((cudaError_t)((decltype(&cuTensorMapEncodeTiled))encode)(
        &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3, (void *)values, sides, strides, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    return map;
}

// A phase ends when enough threads have arrived, and all the bytes that were announced are there.
struct Barrier {
    uint64_t state;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HAS_HOPPER
    __device__ void start(unsigned arrivals)
    {
        asm volatile(
            "mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(
                sharedAddress(this)),
            "r"(arrivals)
            : "memory");
    }

    __device__ void arriveAndExpect(unsigned bytes)
    {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(sharedAddress(this)),
                     "r"(bytes)
                     : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
    }

    // At the same barrier of a block in the cluster.
    __device__ void arriveIn(unsigned block)
    {
        asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
                     "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(sharedAddress(this)),
                     "r"(block)
                     : "memory");
    }

    // Phases count from 0, and phase -1 has ended from the start.
    __device__ void await(unsigned phase)
    {
        asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;"
                     "@!done bra again; }" ::"r"(sharedAddress(this)),
                     "r"(phase % 2)
                     : "memory");
    }
#endif
};

#ifdef HAS_HOPPER

__device__ inline void loadBox(void *box, const CUtensorMap &map, int layer, int top, int left,
                               Barrier &full)
{
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(sharedAddress(box)),
                 "l"(&map), "r"(left), "r"(top), "r"(layer), "r"(sharedAddress(&full))
                 : "memory");
}

// Into the same place in each of the first `blocks` blocks of the cluster.
__device__ inline void loadBoxForAll(void *box, const CUtensorMap &map, int top, int left,
                                     Barrier &full, int blocks)
{
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(sharedAddress(box)),
        "l"(&map), "r"(left), "r"(top), "r"(0), "r"(sharedAddress(&full)),
        "h"((unsigned short)((1 << blocks) - 1))
        : "memory");
}

// Barrier 0 is that of __syncthreads().
__device__ inline void syncThreads(int barrier, int threads)
{
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// A warpgroup writes 64 x 64 of its sums out through a box, and does not wait for that. Before it
// comes back to a box, it must have used another.
__device__ inline void storeThroughBox(const float *sums, Box<64> &box, const CUtensorMap &map,
                                       int layer, int top, int left)
{
    unsigned thread = threadIdx.x % WARPGROUP, lane = thread % WARP_LANES;
    int barrier = threadIdx.x / WARPGROUP + 1;
    if (thread == 0)
        asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
    syncThreads(barrier, WARPGROUP);
#pragma unroll
    for (int col = 0; col < BOX_COLS; col += 16, sums += 8)
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                         box.address(thread / WARP_LANES * 16 + lane % 16, col / 8 + lane / 16)),
                     "r"(packPair(sums[0], sums[1])), "r"(packPair(sums[2], sums[3])),
                     "r"(packPair(sums[4], sums[5])), "r"(packPair(sums[6], sums[7]))
                     : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    syncThreads(barrier, WARPGROUP);
    if (thread == 0)
        asm volatile(
            "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
            "cp.async.bulk.commit_group;" ::"l"(&map),
            "r"(left), "r"(top), "r"(layer), "r"(sharedAddress(&box))
            : "memory");
}

// The boxes must outlive the stores that read them.
__device__ inline void awaitStores()
{
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// The warpgroup that only starts copies hands its registers to the two that multiply.
__device__ inline void giveRegisters()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
}

__device__ inline void takeRegisters()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
}

// How wgmma is told of an operand that begins in a box, at a row that is a multiple of 8.
template <int ROWS> __device__ uint64_t operandAt(const Box<ROWS> &box, unsigned top, unsigned left)
{
    const uint64_t toNextBox = sizeof box / 16, toNextEightRows = 1024 / 16, swizzled = 1;
    return (sharedAddress(&box) % (1 << 18) / 16 + top * 8 + left / 8) | toNextBox << 16 |
           toNextEightRows << 32 | swizzled << 62;
}

// Products run in the background. They are started in groups, between these two.
__device__ inline void beginProducts()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void endProducts()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but the latest PENDING groups.
template <int PENDING> __device__ void awaitProducts()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// The compiler does not know when products use their sums. This keeps other uses on their side.
template <int COUNT> __device__ void pin(float (&sums)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}

// clang-format off
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)
#define WORDS(a) "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3])
#define WGMMA(n) "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16 "
#define FIRST_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define FIRST_64 FIRST_32 "," \
    "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define FIRST_128 FIRST_64 "," \
    "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
    "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95," \
    "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
    "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

// 64 x 16 of A times the transpose of 256 x 16 or 128 x 16 of B: added to the sums, or in their place.
__device__ inline void startProduct(float (&sums)[128], uint64_t a, uint64_t b, bool adds)
{
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %130, 0;"
                 WGMMA(256) "{" FIRST_128 "}, %128, %129, adds, 1, 1, 0, 0; }"
                 : SUMS_64(0), SUMS_64(64) : "l"(a), "l"(b), "r"((int)adds));
}

__device__ inline void startProduct(float (&sums)[64], uint64_t a, uint64_t b, bool adds)
{
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %66, 0;"
                 WGMMA(128) "{" FIRST_64 "}, %64, %65, adds, 1, 1, 0, 0; }"
                 : SUMS_64(0) : "l"(a), "l"(b), "r"((int)adds));
}

// A from registers, times 16 x 128 or 16 x 64 of B, added to the sums.
__device__ inline void startProduct(float (&sums)[64], const Fragment &a, uint64_t b)
{
    asm volatile(WGMMA(128) "{" FIRST_64 "}, {%64,%65,%66,%67}, %68, 1, 1, 1, 1;"
                 : SUMS_64(0) : WORDS(a), "l"(b));
}

__device__ inline void startProduct(float (&sums)[32], const Fragment &a, uint64_t b)
{
    asm volatile(WGMMA(64) "{" FIRST_32 "}, {%32,%33,%34,%35}, %36, 1, 1, 1, 1;"
                 : SUMS_16(0), SUMS_16(16) : WORDS(a), "l"(b));
}
// clang-format on

#endif
