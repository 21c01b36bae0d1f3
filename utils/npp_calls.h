// What the baselines that call NPP have in common.
#pragma once

#include <nppdefs.h>

#include "tuning.h"

inline void checkNpp(NppStatus status)
{
    if (status >= NPP_SUCCESS) // the positive ones are warnings
        return;
    fprintf(stderr, "NPP failed with status %d\n", (int)status);
    exit(EXIT_FAILURE);
}

inline NppStreamContext describeDefaultStream()
{
    NppStreamContext context = {};
    checkCudaErrors(cudaGetDevice(&context.nCudaDeviceId));
    context.nMultiProcessorCount = deviceAttribute(cudaDevAttrMultiProcessorCount);
    context.nMaxThreadsPerMultiProcessor = deviceAttribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    context.nMaxThreadsPerBlock = deviceAttribute(cudaDevAttrMaxThreadsPerBlock);
    context.nSharedMemPerBlock = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlock);
    context.nCudaDevAttrComputeCapabilityMajor = deviceAttribute(cudaDevAttrComputeCapabilityMajor);
    context.nCudaDevAttrComputeCapabilityMinor = deviceAttribute(cudaDevAttrComputeCapabilityMinor);
    return context;
}
