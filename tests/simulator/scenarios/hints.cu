// A hint names a cause only where the launch shows it.
#include "tests/simulator/scenario.h"

__global__ void fill(int *values, int step)
{
    values[(blockIdx.x * blockDim.x + threadIdx.x) * step] = 1; // <- fault
}
MISTAKE(spare_threads, OUT_OF_BOUNDS, "the last block usually has more threads")
{
    fill<<<4, 32>>>(garbage(100), 1);
}
MISTAKE(wrong_step_is_no_spare_thread, OUT_OF_BOUNDS, "work out how this thread gets its index")
{
    fill<<<2, 32>>>(garbage(64), 2);
}
MISTAKE(small_buffer_is_no_spare_thread, OUT_OF_BOUNDS, "which counts bytes")
{
    fill<<<4, 32>>>(garbage(32), 1);
}

__global__ void fillMatrix(int *values, int columns)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    values[row * columns + column] = 1; // <- fault
}
MISTAKE(spare_rows, OUT_OF_BOUNDS, "the last block usually has more threads")
{
    fillMatrix<<<dim3(2, 2), dim3(8, 8)>>>(garbage(16 * 10), 16);
}
MISTAKE(long_rows_are_no_spare_threads, OUT_OF_BOUNDS, "work out how this thread gets its index")
{
    fillMatrix<<<dim3(2, 2), dim3(8, 8)>>>(garbage(16 * 16), 17);
}

__global__ void scatter(int *values, int mask)
{
    values[threadIdx.x & mask] = threadIdx.x; // <- fault
}
MISTAKE(places_collide, RACE, "arrive at the same index")
{
    scatter<<<1, 64>>>(garbage(64), 31);
}
MISTAKE(one_total_for_all, RACE, "combine the values with an atomic")
{
    scatter<<<1, 64>>>(garbage(1), 0);
}

__global__ void increment(int *values)
{
    values[threadIdx.x]++; // <- fault
}
MISTAKE(block_index_forgotten, RACE, "never uses blockIdx.x")
{
    increment<<<2, 1>>>(zeros(2));
}
HARMLESS(one_block_needs_no_index)
{
    increment<<<1, 32>>>(zeros(32));
}

__global__ void count(int *bins)
{
    bins[3]++; // <- fault
}
MISTAKE(counter_needs_no_index, RACE, "use an atomic")
{
    count<<<2, 1>>>(zeros(4));
}
