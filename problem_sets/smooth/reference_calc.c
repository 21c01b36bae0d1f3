// Smoothing on the CPU: what smooth_shared must match.
#include <stddef.h>

void smooth_reference(float *smoothed, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float left = values[i > 0 ? i - 1 : i];
        float right = values[i + 1 < count ? i + 1 : i];
        smoothed[i] = 0.25F * left + 0.5F * values[i] + 0.25F * right;
    }
}
