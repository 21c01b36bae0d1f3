// NPP's mean and deviation at their best: the stream's description and the scratch memory are kept
// between calls. NPP has no median of a signal, so that one is CUB's.
#include <npps_statistics_functions.h>

#include "median_by_sorting.h"
#include "npp_calls.h"

void your_mean_stddev(const float *d_values, size_t numElems, float *mean, float *stddev)
{
    static const NppStreamContext context = describeDefaultStream();
    static Scratch scratch, results;
    static Mailbox<float> both(2);

    size_t bytes = 0;
    checkNpp(nppsMeanStdDevGetBufferSize_32f_Ctx(numElems, &bytes, context));
    float *d_both = (float *)results.reserve(2 * sizeof(float));
    checkNpp(nppsMeanStdDev_32f_Ctx(d_values, numElems, &d_both[0], &d_both[1],
                                    (Npp8u *)scratch.reserve(bytes), context));
    checkCudaErrors(cudaMemcpy(both.values, d_both, 2 * sizeof(float), cudaMemcpyDeviceToHost));
    *mean = both.values[0];
    *stddev = both.values[1];
}
