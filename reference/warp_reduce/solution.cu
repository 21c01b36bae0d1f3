// A tree in shared memory, and a vote.
#include "cs344.h"

__device__ unsigned shared_reduce(unsigned p, volatile unsigned *s)
{
    unsigned lane = threadIdx.x;
    s[lane] = p;
    __syncwarp();
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        if (lane < distance)
            s[lane] = s[lane] + s[lane + distance];
        __syncwarp();
    }
    return s[0];
}

__device__ unsigned warp_reduce(unsigned p, volatile unsigned *s)
{
    return __popc(__ballot_sync(0xffffffff, p));
}
