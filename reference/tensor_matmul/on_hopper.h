// What makes it fast on Hopper:
//   - One thread has the copy engine fill a ring of four stages. Two warpgroups do nothing but
//     multiply from it with wgmma, 64 x 256 each.
//   - Blocks stay for many tiles, so the next tile's loads and the last one's stores run beside the
//     products.
//   - Two blocks form a cluster, one above the other. Each loads half of B's tile for both.
//   - Tiles are taken in bands, so that those in work at one time share rows and columns in L2.
#pragma once

#include "hopper.h"

namespace hopper
{

constexpr int HEIGHT = 128, WIDTH = 256, STAGES = 4, CLUSTER = 2, BAND = 8, MULTIPLIERS = 2;
constexpr int THREADS = (MULTIPLIERS + 1) * WARPGROUP;

struct Shared {
    Box<HEIGHT> a[STAGES];
    Box<WIDTH> b[STAGES];
    Box<64> c[MULTIPLIERS][2];
    Barrier full[STAGES], empty[STAGES];
};

#ifdef HAS_HOPPER

// Calls visit(top, left) for each of this block's tiles.
template <typename Visit> __device__ __forceinline__ void forEachTile(int m, int n, Visit visit)
{
    int down = piecesOf(m, CLUSTER * HEIGHT), across = piecesOf(n, WIDTH);
    for (int tile = blockIdx.x / CLUSTER; tile < down * across; tile += gridDim.x / CLUSTER) {
        int bandTop = tile / (BAND * across) * BAND, inBand = tile % (BAND * across);
        int bandHeight = min(BAND, down - bandTop);
        visit(((bandTop + inBand % bandHeight) * CLUSTER + blockIdx.x % CLUSTER) * HEIGHT,
              inBand / bandHeight * WIDTH);
    }
}

__device__ __forceinline__ void loadTiles(Shared &shared, const CUtensorMap &a,
                                          const CUtensorMap &b, int m, int n, int k)
{
    unsigned step = 0, ownRows = blockIdx.x % CLUSTER * (WIDTH / CLUSTER);
    forEachTile(m, n, [&](int top, int left) {
        for (int start = 0; start < k; start += BOX_COLS, step++) {
            unsigned s = step % STAGES;
            shared.empty[s].await(step / STAGES - 1);
            shared.full[s].arriveAndExpect(sizeof shared.a[s] + sizeof shared.b[s]);
            loadBox(&shared.a[s], a, 0, top, start, shared.full[s]);
            loadBoxForAll(shared.b[s].chunks[ownRows], b, left + ownRows, start, shared.full[s],
                          CLUSTER);
        }
    });
}

__device__ __forceinline__ void multiplyTiles(Shared &shared, const CUtensorMap &c, int m, int n,
                                              int k)
{
    unsigned group = threadIdx.x / WARPGROUP, thread = threadIdx.x % WARPGROUP, step = 0;
    auto releaseLastStage = [&] {
        if (thread < CLUSTER)
            shared.empty[(step - 1) % STAGES].arriveIn(thread);
    };
    float sums[WIDTH / 2] = {};
    forEachTile(m, n, [&](int top, int left) {
        pin(sums);
        for (int start = 0; start < k; start += BOX_COLS, step++) {
            unsigned s = step % STAGES;
            shared.full[s].await(step / STAGES);
            beginProducts();
#pragma unroll
            for (int i = 0; i < BOX_COLS; i += 16)
                startProduct(sums, operandAt(shared.a[s], 64 * group, i),
                             operandAt(shared.b[s], 0, i), start + i > 0);
            endProducts();
            awaitProducts<1>();
            if (start > 0)
                releaseLastStage();
        }
        awaitProducts<0>();
        pin(sums);
        releaseLastStage();
#pragma unroll
        for (int box = 0; box < WIDTH / BOX_COLS; box++)
            storeThroughBox(&sums[box * BOX_COLS / 2], shared.c[group][box % 2], c, 0,
                            top + 64 * group, left + box * BOX_COLS);
    });
    awaitStores();
}

__device__ inline void syncCluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

#endif

__global__ void __launch_bounds__(THREADS, 1)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
             const __grid_constant__ CUtensorMap c, int m, int n, int k)
{
#ifdef HAS_HOPPER
    extern __shared__ Shared shared[];
    if (threadIdx.x < STAGES) {
        shared->full[threadIdx.x].start(1);
        shared->empty[threadIdx.x].start(MULTIPLIERS * CLUSTER);
    }
    syncCluster();
    // Neither block may end while the other can still arrive at its barriers.
    if (threadIdx.x >= MULTIPLIERS * WARPGROUP) {
        giveRegisters();
        if (threadIdx.x == MULTIPLIERS * WARPGROUP)
            loadTiles(*shared, a, b, m, n, k);
        syncCluster();
    } else {
        takeRegisters();
        multiplyTiles(*shared, c, m, n, k);
        syncCluster();
    }
#else
    __trap(); // it was not compiled for sm_90a
#endif
}

inline void launch(const Bf16 *d_a, const Bf16 *d_bT, Bf16 *d_c, int m, int n, int k)
{
    static unsigned resident = residentBlocks(multiply, THREADS, sizeof(Shared));
    size_t tiles = piecesOf(m, CLUSTER * HEIGHT) * piecesOf(n, WIDTH);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {CLUSTER, 1, 1};
    cudaLaunchConfig_t config = {blocksFor(tiles, 1, resident / CLUSTER) * CLUSTER,
                                 THREADS,
                                 sizeof(Shared),
                                 nullptr,
                                 &cluster,
                                 1};
    checkCudaErrors(cudaLaunchKernelEx(&config, multiply, describeMatrices(d_a, 1, m, k, HEIGHT),
                                       describeMatrices(d_bT, 1, n, k, WIDTH / CLUSTER),
                                       describeMatrices(d_c, 1, m, n, 64), m, n, k));
}

} // namespace hopper
