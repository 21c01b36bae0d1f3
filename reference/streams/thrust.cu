// One call of Thrust, whose kernel reads and writes the pinned arrays across the bus, with no copy.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

struct SquarePlusOne {
    __device__ float operator()(float value) const
    {
        return value * value + 1;
    }
};

void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    thrust::transform(thrust::device, h_in, h_in + numElems, h_out, SquarePlusOne());
}
