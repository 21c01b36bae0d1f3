// For the set statistics: three independent mistakes with host memory, none of which a GPU minds.
#include <vector>

#include "cs344.h"

void your_mean_stddev(const float *d_values, size_t numElems, float *mean, float *stddev)
{
    std::vector<float> values(numElems - 1);
    cudaMemcpy(values.data(), d_values, numElems * sizeof(float), cudaMemcpyDeviceToHost); // one too many
    cudaMemcpy(mean, d_values, 2 * sizeof(float), cudaMemcpyDeviceToHost);
    cudaMemcpy(stddev, d_values, sizeof(float), cudaMemcpyDeviceToHost);
}

float your_median(const float *d_values, size_t numElems)
{
    float *scratch = (float *)malloc(sizeof(float));
    cudaFree(scratch);
    return 0;
}
