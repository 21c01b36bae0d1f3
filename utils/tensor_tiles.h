// What the tuned references for tensor cores share, on any card from compute 8.0: tiles in shared
// memory, and the instructions that fill them, read them and multiply.
//
// A warp's sums come in pieces of 16 x 8, of which a lane has four floats: columns 2 * (lane % 4)
// and the next, in row lane / 4 and then in the row 8 further down.
#pragma once

#include <cuda_bf16.h>

#include "tuning.h"

typedef __nv_bfloat16 Bf16;

__device__ inline unsigned sharedAddress(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ inline unsigned packPair(float first, float second)
{
    unsigned pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

// Four blocks of 8 x 8, spread over a warp's lanes: 16 x 16 of A, or two pieces of B.
struct Fragment {
    unsigned words[4];
};

// Adds the product to two pieces of sums that lie side by side.
__device__ inline void multiplyAdd(float *sums, Fragment a, Fragment b)
{
#pragma unroll
    for (int piece = 0; piece < 2; piece++, sums += 4)
        asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
            "{%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]),
              "r"(b.words[2 * piece]), "r"(b.words[2 * piece + 1]));
}

// A row is cut into chunks of 16 bytes, and chunk c of row r lies at c ^ (r % 8). So the eight rows
// that ldmatrix reads at once are in different banks.
template <int ROWS, int COLS> struct SwizzledTile {
    static constexpr int CHUNKS = COLS / 8;
    uint4 chunks[ROWS][CHUNKS];

    __device__ unsigned address(unsigned row, unsigned chunk) const
    {
        return sharedAddress(&chunks[row][chunk ^ row % 8]);
    }

    // The whole block starts the copy, as one group. What lies outside `rows` and `cols` becomes 0.
    template <int THREADS>
    __device__ void startCopy(const Bf16 *corner, unsigned stride, int rows, int cols)
    {
#pragma unroll
        for (int top = 0; top < ROWS; top += THREADS / CHUNKS) {
            int row = top + threadIdx.x / CHUNKS, chunk = threadIdx.x % CHUNKS;
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address(row, chunk)),
                         "l"(corner + row * stride + 8 * chunk),
                         "r"(row < rows && 8 * chunk < cols ? 16 : 0)
                         : "memory");
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    }

    // Each of these reads 16 x 16 values, from a corner at multiples of 16.
    __device__ Fragment asA(unsigned top, unsigned left) const
    {
        unsigned lane = threadIdx.x % WARP_LANES;
        return read(address(top + lane % 16, left / 8 + lane / 16));
    }

    __device__ Fragment asTransposedB(unsigned top, unsigned left) const
    {
        unsigned lane = threadIdx.x % WARP_LANES;
        return read(address(top + lane / 16 * 8 + lane % 8, left / 8 + lane / 8 % 2));
    }

    __device__ Fragment asB(unsigned top, unsigned left) const
    {
        unsigned lane = threadIdx.x % WARP_LANES;
        Fragment b;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(b.words[0]), "=r"(b.words[1]), "=r"(b.words[2]), "=r"(b.words[3])
                     : "r"(address(top + lane % 16, left / 8 + lane / 16))
                     : "memory");
        return b;
    }

    static __device__ Fragment read(unsigned address)
    {
        Fragment got;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(got.words[0]), "=r"(got.words[1]), "=r"(got.words[2]),
                       "=r"(got.words[3])
                     : "r"(address)
                     : "memory");
        return got;
    }
};

// Waits for the whole block's copies, except for the latest PENDING groups.
template <int PENDING> __device__ void awaitCopies()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
    __syncthreads();
}

// Stores a warp's 16 rows of sums, as far as they lie inside `rows` and `cols`.
template <int COUNT>
__device__ void storeSums(const float (&sums)[COUNT], Bf16 *corner, unsigned stride, int rows,
                          int cols)
{
    int lane = threadIdx.x % WARP_LANES;
#pragma unroll
    for (int i = 0; i < COUNT; i += 2) {
        int row = lane / 4 + i % 4 * 4, col = i / 4 * 8 + lane % 4 * 2;
        if (row < rows && col < cols)
            *(unsigned *)&corner[row * stride + col] = packPair(sums[i], sums[i + 1]);
    }
}
