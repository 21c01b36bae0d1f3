// cuBLAS in true fp32, which is its default. It takes matrices column by column, so to it ours are
// transposed, and it is asked for B times A.
#include <cublas_v2.h>

#include "baselines.h"

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    const float one = 1, zero = 0;
    checkLibrary(cublasSgemm(keptHandle(cublasCreate), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, d_b,
                             n, d_a, k, &zero, d_c, n));
}
