// Overlapping copies and kernels. The lesson is problem_sets/streams/README.md.
//
// Set h_out[i] to h_in[i] * h_in[i] + 1.
#include "cs344.h"

__global__ void squarePlusOne(float *values, size_t count)
{
    // TODO: work on one chunk, in place.
}

// Both arrays are in pinned host memory. The device has room for 16 MiB, and they may be larger.
void your_stream_map(const float *h_in, float *h_out, size_t numElems)
{
    // TODO: make a few streams, each with a buffer on the device. Hand the chunks to them in turn:
    // a copy in, a launch and a copy out.
}
