// Smoothing through shared memory. The lesson is problem_sets/smooth/README.md.
//
// Set v_new[i] to v[i - 1] / 4 + v[i] / 2 + v[i + 1] / 4. At the two ends of the array, v[i] stands
// in for the neighbour that is missing.
#include "cs344.h"

// The grader launches it as <<<n / 256, 256, 258 * sizeof(float)>>>, with a thread for each value.
__global__ void smooth_shared(float *v_new, const float *v)
{
    // TODO: load this block's values and their two outer neighbours into an extern __shared__
    // array, and work each result out from there.
}
