// The row-wise argmax on the CPU: what your_nanargmax must match.
#include "reference_calc.h"

#include <math.h>

void nanargmax_reference(const float *matrix, int *index, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++) {
        const float *values = matrix + row * columns;
        int best = -1;
        for (size_t column = 0; column < columns; column++) {
            // Only a larger value takes over, so the first of equal values stays.
            if (!isnan(values[column]) && (best < 0 || values[column] > values[best]))
                best = (int)column;
        }
        index[row] = best;
    }
}
