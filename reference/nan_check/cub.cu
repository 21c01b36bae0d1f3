// CUB's reduction at its best: scratch memory kept between calls, and the result written straight
// to host memory, as tuned.cu does, in place of the usual cudaMemcpy.
#include <cuda/std/functional>

#include "cs344.h"
#include "transform_reduce.h"
#include "tuning.h"

struct IsNonfinite {
    __device__ int operator()(float value) const
    {
        return !isfinite(value);
    }
};

bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)
{
    static Mailbox<int> found(1);
    withScratch([&](void *d_scratch, size_t &bytes) {
        return transformReduce(d_scratch, bytes, d_matrix, found.values,
                               (unsigned)(numRows * numCols), cuda::std::bit_or<int>(),
                               IsNonfinite(), 0);
    });
    checkCudaErrors(cudaStreamSynchronize(0));
    return *found.values;
}
