// cuBLAS, with bfloat16 in and out and sums in float. It takes matrices column by column, so to it
// ours are transposed, and it is asked for B's transpose times A's.
#include <cublas_v2.h>

#include "baselines.h"

void your_tensor_matmul(const __nv_bfloat16 *d_a, const __nv_bfloat16 *d_bT, __nv_bfloat16 *d_c,
                        size_t m, size_t n, size_t k)
{
    const float one = 1, zero = 0;
    checkLibrary(cublasGemmEx(keptHandle(cublasCreate), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one,
                              d_bT, CUDA_R_16BF, k, d_a, CUDA_R_16BF, k, &zero, d_c, CUDA_R_16BF, n,
                              CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}
