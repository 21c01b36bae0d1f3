// expect: race
// why: it counts on a warp's threads to run in lock step, as they did in 2013
// case: tiny
#include "cs344.h"

__device__ unsigned shared_reduce(unsigned p, volatile unsigned *s)
{
    unsigned t = threadIdx.x;
    s[t] = p; // <- fault
    for (unsigned gap = 16; gap > 0; gap /= 2)
        if (t < gap)
            s[t] += s[t + gap]; // <- fault
    return s[0];                // <- fault
}
