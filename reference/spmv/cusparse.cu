// cuSPARSE's product, with its handle and scratch memory kept between calls. Every call has another
// matrix, so nothing that it learns of one can be kept.
#include <cusparse.h>

#include "baselines.h"
#include "tuning.h"

void your_spmv(const unsigned *d_rowStart, const unsigned *d_columns, const float *d_values,
               const float *d_x, float *d_y, size_t numRows, size_t numEntries)
{
    static Scratch scratch;
    cusparseHandle_t handle = keptHandle(cusparseCreate);
    cusparseConstSpMatDescr_t matrix;
    cusparseConstDnVecDescr_t x;
    cusparseDnVecDescr_t y;
    checkLibrary(cusparseCreateConstCsr(&matrix, numRows, numRows, numEntries, d_rowStart,
                                        d_columns, d_values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    checkLibrary(cusparseCreateConstDnVec(&x, numRows, d_x, CUDA_R_32F));
    checkLibrary(cusparseCreateDnVec(&y, numRows, d_y, CUDA_R_32F));

    const float one = 1, zero = 0;
    size_t bytes = 0;
    checkLibrary(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x,
                                         &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    checkLibrary(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y,
                              CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, scratch.reserve(bytes)));

    checkLibrary(cusparseDestroySpMat(matrix));
    checkLibrary(cusparseDestroyDnVec(x));
    checkLibrary(cusparseDestroyDnVec(y));
}
