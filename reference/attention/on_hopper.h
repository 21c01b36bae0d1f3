// What makes it fast on Hopper:
//   - One thread has the copy engine bring the tiles. Two warpgroups multiply with wgmma, for 64
//     queries each.
//   - A tile's exponentials are worked out while the tensor cores add the tile before it to the
//   sums.
//   - The two warpgroups take turns to start their products, so one's softmax hides behind the
//     other's products too.
#pragma once

#include "hopper.h"
#include "running_softmax.h"

namespace hopper
{

constexpr int TILE = 128, STAGES = 2, MULTIPLIERS = 2, THREADS = (MULTIPLIERS + 1) * WARPGROUP;

struct Maps {
    CUtensorMap q, k, v, out;
};

// The tiles of one matrix, on their way through shared memory.
template <int WIDTH, int SLOTS> struct Ring {
    Box<TILE> boxes[SLOTS][WIDTH / BOX_COLS];
    Barrier full[SLOTS], empty[SLOTS];

#ifdef HAS_HOPPER
    __device__ void start()
    {
        for (int s = 0; s < SLOTS; s++) {
            full[s].start(1);
            empty[s].start(MULTIPLIERS);
        }
    }

    __device__ void load(unsigned step, const CUtensorMap &map, int top)
    {
        unsigned s = step % SLOTS;
        empty[s].await(step / SLOTS - 1);
        full[s].arriveAndExpect(sizeof boxes[s]);
        for (int box = 0; box < WIDTH / BOX_COLS; box++)
            loadBox(&boxes[s][box], map, blockIdx.y, top, box * BOX_COLS, full[s]);
    }

    __device__ const Box<TILE> *await(unsigned step)
    {
        full[step % SLOTS].await(step / SLOTS);
        return boxes[step % SLOTS];
    }

    __device__ void release(unsigned step)
    {
        if (threadIdx.x % WARPGROUP == 0)
            empty[step % SLOTS].arrive();
    }
#endif
};

template <int WIDTH> struct Shared {
    Ring<WIDTH, 1> q;
    Ring<WIDTH, STAGES> k, v;
    Box<64> out[MULTIPLIERS][WIDTH / BOX_COLS];
};

#ifdef HAS_HOPPER

constexpr int FIRST_TURN_BARRIER = 4;

__device__ inline void awaitTurn(int group)
{
    syncThreads(FIRST_TURN_BARRIER + group, MULTIPLIERS * WARPGROUP);
}

__device__ inline void passTurn(int group)
{
    asm volatile("bar.arrive %0, %1;" ::"r"(FIRST_TURN_BARRIER + 1 - group),
                 "n"(MULTIPLIERS * WARPGROUP)
                 : "memory");
}

template <int WIDTH>
__device__ __forceinline__ void attendTiles(Shared<WIDTH> &shared, const CUtensorMap &out, int top,
                                            int steps, int length, bool causal)
{
    int group = __shfl_sync(WHOLE_WARP, threadIdx.x / WARPGROUP, 0);
    RunningSoftmax<TILE, WIDTH> softmax = {top + (int)threadIdx.x / WARP_LANES * 16, length,
                                           causal};
    float scores[TILE / 2] = {}, sums[WIDTH / 2] = {};
    Fragment weights[TILE / 16];
    const Box<TILE> *queries = shared.q.await(0);

    auto startScores = [&](int step) {
        const Box<TILE> *keys = shared.k.await(step);
        pin(scores);
        beginProducts();
#pragma unroll
        for (int i = 0; i < WIDTH; i += 16)
            startProduct(scores, operandAt(queries[i / BOX_COLS], 64 * group, i % BOX_COLS),
                         operandAt(keys[i / BOX_COLS], 0, i % BOX_COLS), i > 0);
        endProducts();
    };
    auto startSums = [&](int step) {
        const Box<TILE> *values = shared.v.await(step);
        pin(sums);
        beginProducts();
#pragma unroll
        for (int key = 0; key < TILE; key += 16)
            startProduct(sums, weights[key / 16], operandAt(*values, key, 0));
        endProducts();
    };
    auto weigh = [&](int step) {
        pin(scores);
        shared.k.release(step);
        softmax.weigh(scores, step * TILE);
    };
    auto roundWeights = [&] {
#pragma unroll
        for (int key = 0; key < TILE; key += 16)
            weights[key / 16] = asFragment(&scores[key / 2]);
    };

    startScores(0);
    awaitProducts<0>();
    weigh(0);
    roundWeights();
    if (group == 1)
        passTurn(group);
    for (int step = 1; step < steps; step++) {
        awaitTurn(group);
        startScores(step);
        startSums(step - 1);
        passTurn(group);
        awaitProducts<1>();
        weigh(step);
        awaitProducts<0>();
        pin(sums);
        shared.v.release(step - 1);
        softmax.rescale(sums);
        roundWeights();
    }
    if (group == 0)
        awaitTurn(group);
    startSums(steps - 1);
    awaitProducts<0>();
    pin(sums);

    softmax.finish(sums);
#pragma unroll
    for (int box = 0; box < WIDTH / BOX_COLS; box++)
        storeThroughBox(&sums[box * BOX_COLS / 2], shared.out[group][box], out, blockIdx.y,
                        top + 64 * group, box * BOX_COLS);
    awaitStores();
}

#endif

template <int WIDTH>
__global__ void __launch_bounds__(THREADS, 1)
    attend(const __grid_constant__ Maps maps, int length, bool causal)
{
#ifdef HAS_HOPPER
    extern __shared__ Box<64> memory[];
    Shared<WIDTH> &shared = *(Shared<WIDTH> *)memory;
    int top = (gridDim.x - 1 - blockIdx.x) * TILE, steps = causal ? top / TILE + 1 : gridDim.x;
    if (threadIdx.x == 0) {
        shared.q.start();
        shared.k.start();
        shared.v.start();
    }
    __syncthreads();

    if (threadIdx.x >= MULTIPLIERS * WARPGROUP) {
        giveRegisters();
        if (threadIdx.x != MULTIPLIERS * WARPGROUP)
            return;
        // K runs one tile ahead of V, as the products do.
        shared.q.load(0, maps.q, top);
        shared.k.load(0, maps.k, 0);
        for (int step = 0; step < steps; step++) {
            if (step + 1 < steps)
                shared.k.load(step + 1, maps.k, (step + 1) * TILE);
            shared.v.load(step, maps.v, step * TILE);
        }
    } else {
        takeRegisters();
        attendTiles(shared, maps.out, top, steps, length, causal);
    }
#else
    __trap(); // it was not compiled for sm_90a
#endif
}

template <int WIDTH>
void launch(const Bf16 *d_q, const Bf16 *d_k, const Bf16 *d_v, Bf16 *d_out, size_t numHeads,
            int length, bool causal)
{
    auto describe = [&](const Bf16 *values, unsigned boxRows) {
        return describeMatrices(values, numHeads, length, WIDTH, boxRows);
    };
    Maps maps = {describe(d_q, TILE), describe(d_k, TILE), describe(d_v, TILE),
                 describe(d_out, 64)};
    checkCudaErrors(cudaFuncSetAttribute(attend<WIDTH>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         sizeof(Shared<WIDTH>)));
    dim3 blocks(piecesOf(length, TILE), numHeads);
    attend<WIDTH><<<blocks, THREADS, sizeof(Shared<WIDTH>)>>>(maps, length, causal);
}

} // namespace hopper
