// The exclusive scan on the CPU: what your_exclusive_scan must match.
#include "reference_calc.h"

void scan_reference(const unsigned *in, unsigned *out, size_t count)
{
    unsigned sum = 0; // wraps around at 2^32, on the CPU as on the GPU
    for (size_t i = 0; i < count; i++) {
        out[i] = sum;
        sum += in[i];
    }
}
