// A correct pixel count with one block for each image, which makes 32 blocks in the course's case.
#include "cs344.h"

__global__ void countImage(const unsigned char *images, unsigned *counts, size_t pixels,
                           unsigned char threshold)
{
    unsigned count = 0;
    for (size_t i = threadIdx.x; i < pixels; i += blockDim.x)
        count += images[blockIdx.x * pixels + i] > threshold;
    atomicAdd(&counts[blockIdx.x], count);
}

void your_count_above(const unsigned char *d_images, unsigned *d_counts, size_t numImages,
                      size_t numRows, size_t numCols, unsigned char threshold)
{
    cudaMemset(d_counts, 0, numImages * sizeof(unsigned));
    countImage<<<numImages, 256>>>(d_images, d_counts, numRows * numCols, threshold); // <- slow
}
