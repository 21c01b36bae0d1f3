// A right program with some of everything. A comment at the end of a line names it for the tests.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define TILE 8
constexpr int CELLS = TILE * TILE;

enum Parity { EVEN, ODD };

struct Tagged {
    int id : 5;
};

struct Point : Tagged {
    float x, y;
    Point *self;
    __device__ float dot() const
    {
        return x * x + y * y; // member
    }
};

__device__ int total;
__constant__ short weights[3] = {-1, 2, -3};

__device__ int fibonacci(int n)
{
    if (n < 2) // recursion
        return n;
    int first = fibonacci(n - 1); // first call
    int second = fibonacci(n - 2);
    return first + second;
}

__device__ __forceinline__ int scaled(int value, const int &factor)
{
    int product = value * factor; // inlined
    return product;
}

template <int FACTOR> __global__ void work(double *out, Point *point, int round)
{
    __shared__ int tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y; // first
    int cell = y * TILE + x;              // second
    tile[y][x] = scaled(cell, FACTOR);    // store
    __syncthreads();                      // barrier
    Parity parity = x % 2 ? ODD : EVEN;   // after barrier
    half quarter = __float2half(0.25f * x);
    __nv_bfloat16 eighth = __float2bfloat16(-0.125f * x);
    auto shifted = [&](int by) {
        return x + by; // lambda
    };
    double sum = 0;
    for (int k = 0; k < 3; k++) // loop
        sum += weights[k] * tile[x][k]; // body
    if (cell == CELLS - 1) // leave
        return;
    if (parity == ODD)
        sum += shifted(round) + point->dot(); // odd
    else
        sum += fibonacci(4); // even
    out[blockIdx.x * CELLS + cell] = sum + __half2float(quarter) + __bfloat162float(eighth); // result
    if (cell == 0 && blockIdx.x == 0)
        printf("kernel %d\n", round);
    atomicAdd(&total, 1); // count
}

int main()
{
    double *out;
    Point *point;
    cudaMalloc(&out, 10 * CELLS * sizeof *out);
    cudaMallocManaged(&point, sizeof *point);
    point->id = -7, point->x = 3, point->y = 4, point->self = point;
    for (int round = 0; round < 2; round++) {
        cudaMemset(out, 0, 9 * CELLS * sizeof *out); // clear
        work<3><<<9, dim3(TILE, TILE)>>>(out, point, round); // launch
        cudaDeviceSynchronize();
        printf("host %d\n", round);
    }
    cudaFree(out);
    cudaFree(point);
}
