// The product on the CPU: what your_matmul must match. It adds in doubles, so that its own rounding
// does not count against you.
#include <stdlib.h>

// `row_step` is 1, except in the largest case, which would take minutes.
void matmul_reference(const float *a, const float *b, float *c, size_t m, size_t n, size_t k,
                      size_t row_step)
{
    for (size_t row = 0; row < m; row += row_step) {
        double *sums = calloc(n, sizeof *sums);
        if (!sums)
            abort();
        for (size_t i = 0; i < k; i++)
            for (size_t column = 0; column < n; column++)
                sums[column] += (double)a[row * k + i] * b[i * n + column];
        for (size_t column = 0; column < n; column++)
            c[row * n + column] = (float)sums[column];
        free(sums);
    }
}
