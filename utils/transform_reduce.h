// cub::DeviceReduce::TransformReduce(), also for the first releases of CUDA 12, which lack it.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION < 200500
#include <cub/iterator/transform_input_iterator.cuh>
#endif

template <typename Input, typename Result, typename Reduce, typename Transform>
cudaError_t transformReduce(void *d_scratch, size_t &bytes, const Input *d_in, Result *d_out,
                            unsigned count, Reduce reduce, Transform transform, Result start)
{
#if CUB_VERSION < 200500
    // Not for all versions: through an iterator, CUB loads one element at a time.
    cub::TransformInputIterator<Result, Transform, const Input *> transformed(d_in, transform);
    return cub::DeviceReduce::Reduce(d_scratch, bytes, transformed, d_out, count, reduce, start);
#else
    return cub::DeviceReduce::TransformReduce(d_scratch, bytes, d_in, d_out, count, reduce,
                                              transform, start);
#endif
}
