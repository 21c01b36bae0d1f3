// Mistakes with the host's own memory, which AddressSanitizer keeps track of.
#pragma once

#include "grader/protocol/host_memory.h"
#include "simulator/runtime/runtime.h"

// host_bounds.c
// Reports ordinary host memory that a call may not use. `role` is "source" or the like. Returns
// whether there was any. The call itself goes on, as on a GPU, where nothing checks this.
bool check_host_range(struct simulator *simulator, const char *call, const char *role,
                      uint64_t address, uint64_t bytes);
// The same for where a call puts the pointer or handle that it has made.
void check_handle_place(struct simulator *simulator, const char *call, const void *place);
// A memmove() that drops the bytes that its destination has no room for, and takes those that its
// source lacks to be 0.
void *move_within_bounds(void *to, const void *from, size_t bytes);
// "`values`". It adds the lines that allocated and freed the block to the finding.
struct words block_name(struct finding_record *finding, const struct host_block *block);
// Whether this is a variable that holds nothing but a pointer into a CUDA buffer or a host one.
bool is_pointer_variable(const struct simulator *simulator, const struct host_block *block);

// wrong_frees.c
// See struct host_listener.
bool check_host_release(uintptr_t address, enum host_storage storage);
// Refuses `call`, a cudaFree or its like, for a pointer that CUDA did not allocate.
void refuse_foreign_free(struct simulator *simulator, const char *call, const void *pointer);
// The same for the start of a live allocation of another kind.
void refuse_mismatched_free(struct simulator *simulator, const char *call, struct region *region);
