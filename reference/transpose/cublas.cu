// cuBLAS transposes as a part of adding two matrices, of which the second is given no weight here.
#include <cublas_v2.h>

#include "baselines.h"

void your_transpose(const float *d_in, float *d_out, size_t numRows, size_t numCols)
{
    const float one = 1, zero = 0;
    checkLibrary(cublasSgeam(keptHandle(cublasCreate), CUBLAS_OP_T, CUBLAS_OP_N, numRows, numCols,
                             &one, d_in, numCols, &zero, d_out, numRows, d_out, numRows));
}
