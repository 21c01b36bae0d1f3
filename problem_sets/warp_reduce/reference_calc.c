// The count on the CPU: what thread 0 must get from shared_reduce and from warp_reduce.
#include <stddef.h>

// Each row of 32 flags is the input of one launch.
void warp_reduce_reference(const unsigned *flags, unsigned *counts, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        counts[row] = 0;
        for (size_t lane = 0; lane < 32; lane++)
            counts[row] += flags[32 * row + lane];
    }
}
