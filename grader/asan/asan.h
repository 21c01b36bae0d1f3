// What the parts of libcs344_asan.so share. It is loaded just before AddressSanitizer's own
// library, so its definitions come first, and it turns what that finds into calls of a
// host_listener.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "grader/protocol/host_memory.h"

// reports.c
extern const struct host_listener *listener; // NULL until the simulator has started

// blocks.c
uintptr_t first_poisoned(uintptr_t address, size_t bytes);
bool find_block(uintptr_t address, struct host_block *block);
// Of an allocation.
enum host_storage storage_of(const void *pointer);

// operators.cpp
// Whether the program replaces new or delete, and so may pair them with anything.
bool has_own_operators(void);

// releases.c: free, delete or delete[].
void release(void *pointer, enum host_storage storage);

#ifdef __cplusplus
}
#endif
