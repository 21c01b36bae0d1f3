// Set d_out[i] to a * d_x[i] + d_y[i]. The lesson is README.md.
#include "cs344.h"

// The arrays are on the device, and n is at least 1.
void your_ENTRY(float a, const float *d_x, const float *d_y, float *d_out, size_t n)
{
    // TODO: launch a kernel with a thread for each element.
}
