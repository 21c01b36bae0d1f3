// The sparse product on the CPU: what your_spmv must match. It adds in doubles, so that its own
// rounding does not count against you.
#include <stddef.h>

void spmv_reference(const unsigned *row_start, const unsigned *columns, const float *values,
                    const float *x, float *y, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (unsigned entry = row_start[row]; entry < row_start[row + 1]; entry++)
            sum += (double)values[entry] * x[columns[entry]];
        y[row] = (float)sum;
    }
}
