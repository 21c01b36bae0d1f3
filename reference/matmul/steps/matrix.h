// What the later steps share: a matrix that minds its own edges, and their launch.
#pragma once

#include "cs344.h"

// Past an edge, a load gives 0 and a store does nothing.
struct Matrix {
    float *values;
    unsigned rows, cols;

    __device__ float load(unsigned row, unsigned col) const
    {
        return row < rows && col < cols ? values[row * cols + col] : 0;
    }

    __device__ void store(unsigned row, unsigned col, float value) const
    {
        if (row < rows && col < cols)
            values[row * cols + col] = value;
    }

    // `col` is a multiple of 4. A float4 must be aligned, so the length of a row must be one too.
    __device__ float4 loadFour(unsigned row, unsigned col) const
    {
        if (row < rows && col < cols && cols % 4 == 0)
            return *(const float4 *)&values[row * cols + col];
        return {load(row, col), load(row, col + 1), load(row, col + 2), load(row, col + 3)};
    }

    __device__ void storeFour(unsigned row, unsigned col, const float *four) const
    {
        if (row < rows && col < cols && cols % 4 == 0)
            *(float4 *)&values[row * cols + col] = {four[0], four[1], four[2], four[3]};
        else
            for (int i = 0; i < 4; i++)
                store(row, col + i, four[i]);
    }
};

// Launches a block for each tile of C.
inline void launch(void (*kernel)(Matrix a, Matrix b, Matrix c), dim3 tile, dim3 threads,
                   const float *d_a, const float *d_b, float *d_c, unsigned m, unsigned n,
                   unsigned k)
{
    dim3 blocks((n + tile.x - 1) / tile.x, (m + tile.y - 1) / tile.y);
    kernel<<<blocks, threads>>>({(float *)d_a, m, k}, {(float *)d_b, k, n}, {d_c, m, n});
    checkCudaErrors(cudaGetLastError());
}
