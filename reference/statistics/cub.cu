// CUB at its best: mean and deviation in one reduction, with the sums of tuned.cu, and the median
// by sorting. Scratch memory is kept between calls, and results go straight to host memory.
#include "median_by_sorting.h"
#include "transform_reduce.h"

struct Sums {
    double offsets, squares;
};

struct SumsOfOne {
    double pivot;
    __device__ Sums operator()(float value) const
    {
        return {value - pivot, (value - pivot) * (value - pivot)};
    }
};

struct Add {
    __device__ Sums operator()(Sums a, Sums b) const
    {
        return {a.offsets + b.offsets, a.squares + b.squares};
    }
};

void your_mean_stddev(const float *d_values, size_t numElems, float *mean, float *stddev)
{
    static Mailbox<float> pivot(1);
    static Mailbox<Sums> sums(1);
    checkCudaErrors(cudaMemcpy(pivot.values, d_values, sizeof(float), cudaMemcpyDeviceToHost));
    withScratch([&](void *d_scratch, size_t &bytes) {
        return transformReduce(d_scratch, bytes, d_values, sums.values, (unsigned)numElems, Add(),
                               SumsOfOne{*pivot.values}, Sums{0, 0});
    });
    checkCudaErrors(cudaStreamSynchronize(0));

    double meanOffset = sums.values->offsets / numElems;
    *mean = *pivot.values + meanOffset;
    *stddev = sqrt(fmax(0.0, sums.values->squares / numElems - meanOffset * meanOffset));
}
