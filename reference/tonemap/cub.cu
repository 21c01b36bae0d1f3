// CUB at its best: one reduction for both ends of the range, its histogram and its scan, with no
// wait between them. Its own bins of floats round otherwise than the lesson's, so it is given
// the numbers of the bins.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "tuning.h"

struct Range {
    float low, high;
};

struct RangeOfOne {
    __host__ __device__ Range operator()(float value) const
    {
        return {value, value};
    }
};

struct Widen {
    __device__ Range operator()(Range a, Range b) const
    {
        return {fminf(a.low, b.low), fmaxf(a.high, b.high)};
    }
};

struct BinOf {
    const Range *range;
    int numBins;
    __host__ __device__ int operator()(float value) const
    {
        float low = range->low, width = range->high - low;
        return width > 0 ? min((int)((value - low) / width * numBins), numBins - 1) : 0;
    }
};

void your_histogram_and_prefixsum(const float *d_logLuminance, unsigned *d_cdf, float &min_logLum,
                                  float &max_logLum, size_t numRows, size_t numCols, size_t numBins)
{
    static Scratch result;
    static Mailbox<Range> range(1);
    Range *d_range = (Range *)result.reserve(sizeof(Range));
    int count = numRows * numCols, bins = numBins;

    withScratch([&](void *d_scratch, size_t &bytes) {
        return cub::DeviceReduce::Reduce(
            d_scratch, bytes, thrust::make_transform_iterator(d_logLuminance, RangeOfOne()),
            d_range, count, Widen(), Range{INFINITY, -INFINITY});
    });
    withScratch([&](void *d_scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(
            d_scratch, bytes, thrust::make_transform_iterator(d_logLuminance, BinOf{d_range, bins}),
            d_cdf, bins + 1, 0, bins, count);
    });
    withScratch([&](void *d_scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(d_scratch, bytes, d_cdf, d_cdf, bins);
    });
    checkCudaErrors(cudaMemcpy(range.values, d_range, sizeof(Range), cudaMemcpyDeviceToHost));
    min_logLum = range.values->low;
    max_logLum = range.values->high;
}
