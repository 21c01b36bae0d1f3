// The search for NaN and infinity on the CPU: what your_has_nonfinite must match.
#include "reference_calc.h"

#include <math.h>

bool nan_check_reference(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return true;
    }
    return false;
}
