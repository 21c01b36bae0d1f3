// What the runtime keeps for each device, and for the memory on them all.
#pragma once

#include <cuda_runtime_api.h>

#include "simulator/memory/pool.h"
#include "simulator/support/handles.h"

enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1 };

// What a program can set for a device, until cudaDeviceReset.
struct device_settings {
    unsigned flags;
    size_t limits[LIMIT_COUNT];
    const struct place *fixed_by[LIMIT_COUNT]; // a launch, after which a limit cannot be set
    uint64_t heap_overhead;                    // what the heap has spent beyond the bytes asked for
    enum cudaFuncCache cache_preference;
};

struct device {
    struct device_settings settings;
    struct memory_pool *default_pool, *current_pool;
};

struct devices {
    int count;
    struct device each[MAX_DEVICES];
    struct handles pools;
    // The same allocation, refused again and again with nothing freed in between.
    size_t refused_bytes;
    uint32_t refusals;
    const struct place *shortage; // the latest allocation that only a larger card has room for
};
