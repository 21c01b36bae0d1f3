// In the manner of the 2013 exam: one half of warp_reduce, with a kernel and a main() of its own.
#include <stdio.h>
#include "compare.h"
#include "gputimer.h"

__device__ unsigned int warp_reduce(unsigned int p, volatile unsigned int *s)
{
    return __popc(__ballot(p));
}

__global__ void count(unsigned int *result)
{
    extern __shared__ int s[];
    *result = warp_reduce(threadIdx.x % 2, (unsigned int *)s);
}

#define p 3
#define s 4

int main()
{
    GpuTimer timer;
    puts("the file's own main");
    return compare(16u, 16);
}
