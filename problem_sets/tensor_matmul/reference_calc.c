// The product on the CPU: what your_tensor_matmul must match. C has no bfloat16, so the grader
// hands the values over as floats, and rounds the results.
#include <stddef.h>

// `row_step` is 1, except in the largest cases, which would take minutes.
void tensor_matmul_reference(const float *a, const float *b_transposed, float *c, size_t m,
                             size_t n, size_t k, size_t row_step)
{
    for (size_t column = 0; column < n; column++) {
        for (size_t row = 0; row < m; row += row_step) {
            double even = 0, odd = 0;
            for (size_t i = 0; i < k; i += 2) {
                even += (double)a[row * k + i] * b_transposed[column * k + i];
                odd += (double)a[row * k + i + 1] * b_transposed[column * k + i + 1];
            }
            c[row * n + column] = (float)(even + odd);
        }
    }
}
