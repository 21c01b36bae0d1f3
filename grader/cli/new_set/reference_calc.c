// The right answer, on the CPU. It has the entry point's parameters, and students can read it.
#include <stddef.h>

void reference_calc(float a, const float *x, const float *y, float *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a * x[i] + y[i];
}
