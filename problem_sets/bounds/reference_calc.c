// The bounding box on the CPU: what your_bounds must match.
#include "reference_calc.h"

void bounds_reference(const float *xyz, size_t point_count, float min3[3], float max3[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        min3[axis] = max3[axis] = xyz[axis];

    for (size_t point = 1; point < point_count; point++) {
        for (size_t axis = 0; axis < 3; axis++) {
            float value = xyz[3 * point + axis];
            if (value < min3[axis])
                min3[axis] = value;
            if (value > max3[axis])
                max3[axis] = value;
        }
    }
}
