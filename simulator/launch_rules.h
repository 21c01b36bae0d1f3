// Why a GPU refuses a launch. The simulator refuses by these rules, and the GPU back end explains
// by them what the driver has refused.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

struct launch_shape {
    dim3 grid, block;
    uint64_t dynamic_shared_bytes;
};

// What one kernel may ask for on one card.
struct launch_limits {
    uint32_t block_threads;
    uint32_t registers; // of a thread, which may be behind `block_threads`
    uint64_t static_shared_bytes, shared_bytes;
    uint64_t blocks;      // that run at once, for a cooperative launch; otherwise UINT64_MAX
    uint64_t local_bytes; // of a thread
};

struct refusal {
    cudaError_t error; // cudaSuccess if the launch may go ahead
    const char *hint;
    bool is_empty;    // it has no threads, so nothing is left undone
    bool is_of_shape; // no kernel could have this grid and block
    char reason[200];
};

struct refusal launch_refusal(const struct launch_shape *shape, const struct launch_limits *limits);

// Large enough to be above any limit where it would overflow.
static inline uint64_t shape_volume(dim3 shape)
{
    uint64_t area = (uint64_t)shape.x * shape.y;
    return area >> 32 && shape.z ? area : area * shape.z;
}
