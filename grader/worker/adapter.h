// The bridge from the worker to a set's entry points, which have C++ linkage. adapter_call() is
// written from the set's declaration; a set that has none defines it in its adapter.cpp.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

union adapter_value {
    void *pointer;
    uint64_t scalar;
};

// `values` are in the order of the call's arguments. After the last comes a pointer to the call's
// struct job_launch.
void adapter_call(const union adapter_value *values);

// An adapter calls this between its entry points if the set's benchmarks time them one by one.
void adapter_next_entry_point(void);

#ifdef __cplusplus
}
#endif
