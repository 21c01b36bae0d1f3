// Tiles that are moved four floats at a time, for steps 6 to 8.
#pragma once

#include "matrix.h"

constexpr int TILE = 128, DEPTH = 8, THREADS = 256;

// A's tile is kept transposed, so that four rows of one column are a float4 too. Its padding puts
// the two halves of the tile into different banks.
struct alignas(16) Tiles {
    float a[DEPTH][TILE + 4], b[DEPTH][TILE];
};

// One thread's share of them, on its way from global memory.
struct Share {
    float4 a, b;
};

__device__ inline Share loadShare(Matrix a, Matrix b, unsigned start)
{
    unsigned t = threadIdx.x;
    return {a.loadFour(blockIdx.y * TILE + t / 2, start + t % 2 * 4),
            b.loadFour(start + t / 32, blockIdx.x * TILE + t % 32 * 4)};
}

__device__ inline void storeShare(Tiles &tiles, Share share)
{
    unsigned t = threadIdx.x;
    tiles.a[t % 2 * 4 + 0][t / 2] = share.a.x;
    tiles.a[t % 2 * 4 + 1][t / 2] = share.a.y;
    tiles.a[t % 2 * 4 + 2][t / 2] = share.a.z;
    tiles.a[t % 2 * 4 + 3][t / 2] = share.a.w;
    *(float4 *)&tiles.b[t / 32][t % 32 * 4] = share.b;
}

// A thread's 8 x 8 results: four quarters of 4 x 4, which lie `down` and `across` apart in the
// tile.
struct Square {
    unsigned y, x, down, across;
    float sums[8][8];

    __device__ void add(const Tiles &tiles)
    {
#pragma unroll
        for (int i = 0; i < DEPTH; i++) {
            alignas(16) float fromA[8], fromB[8];
            for (int half = 0; half < 2; half++) {
                ((float4 *)fromA)[half] = *(const float4 *)&tiles.a[i][y + half * down];
                ((float4 *)fromB)[half] = *(const float4 *)&tiles.b[i][x + half * across];
            }
            for (int row = 0; row < 8; row++)
                for (int col = 0; col < 8; col++)
                    sums[row][col] += fromA[row] * fromB[col];
        }
    }

    __device__ void store(Matrix c) const
    {
#pragma unroll
        for (int row = 0; row < 8; row++)
            for (int half = 0; half < 2; half++)
                c.storeFour(blockIdx.y * TILE + y + row / 4 * down + row % 4,
                            blockIdx.x * TILE + x + half * across, &sums[row][4 * half]);
    }
};
