// expect: requirement
// why: the results are right, but every value is loaded from global memory three times
// case: course
#include "cs344.h"

__global__ void smooth_shared(float *v_new, const float *v)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int last = gridDim.x * blockDim.x - 1;
    v_new[i] = v[max(i - 1, 0)] / 4 + v[i] / 2 + v[min(i + 1, last)] / 4; // <- fault
}
