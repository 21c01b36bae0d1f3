// What the baselines that call NVIDIA's libraries have in common.
#pragma once

#include "cs344.h"

// Each of those libraries returns 0 for success.
#define checkLibrary(call) \
    cs344_check((call) == 0 ? cudaSuccess : cudaErrorUnknown, #call, __FILE__, __LINE__)

// A library's handle takes long to make, so there is one for the whole program.
template <typename Handle, typename Status> Handle keptHandle(Status (*create)(Handle *))
{
    static Handle handle;
    if (!handle)
        checkLibrary(create(&handle));
    return handle;
}
