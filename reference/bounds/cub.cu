// The reduction of library.cu at its best: through CUB, with scratch memory kept between calls and
// a result that never leaves the device.
#include "box.h"
#include "cs344.h"
#include "transform_reduce.h"
#include "tuning.h"

__global__ void takeApart(const Box *box, float3 *low, float3 *high)
{
    *low = box->low;
    *high = box->high;
}

void your_bounds(const float *d_xyz, size_t numPoints, float *d_min3, float *d_max3)
{
    static Scratch result;
    Box *d_box = (Box *)result.reserve(sizeof(Box));
    withScratch([&](void *d_scratch, size_t &bytes) {
        return transformReduce(d_scratch, bytes, (const float3 *)d_xyz, d_box, (unsigned)numPoints,
                               Merge(), BoxOfPoint(), emptyBox());
    });
    takeApart<<<1, 1>>>(d_box, (float3 *)d_min3, (float3 *)d_max3);
    checkCudaErrors(cudaGetLastError());
}
