// Counting across a warp, in two ways. The lesson is problem_sets/warp_reduce/README.md.
//
// The 32 threads of one warp call each function together, each with a p of 0 or 1. In thread 0, it
// must return how many of them have a 1.
#include "cs344.h"

// s has 32 words in shared memory, which hold garbage.
__device__ unsigned shared_reduce(unsigned p, volatile unsigned *s)
{
    // TODO: add the values up in s, in five steps.
    return 0;
}

__device__ unsigned warp_reduce(unsigned p, volatile unsigned *s)
{
    // TODO: the same, without shared memory.
    return 0;
}
