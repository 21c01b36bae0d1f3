// What AddressSanitizer knows of the host's memory, as grader/asan/ offers it to the simulator.
#pragma once

#include <stddef.h>

#include "grader/protocol/record.h"

enum host_storage {
    STORAGE_UNKNOWN,
    STORAGE_MALLOC, // and its kin, which go back through free
    STORAGE_NEW,
    STORAGE_NEW_ARRAY,
    STORAGE_LOCAL,
    STORAGE_GLOBAL,
};

enum host_lifetime { HOST_LIVE, HOST_FREED, HOST_OUT_OF_SCOPE, HOST_RETURNED };

// An allocation or a variable.
struct host_block {
    enum host_storage storage;
    enum host_lifetime lifetime;
    uintptr_t start;
    size_t bytes;
    size_t capacity;                     // more than `bytes` in a std::vector that has room to grow
    char name[64];                       // of a variable; may be empty
    struct place allocated_at, freed_at; // these have no frames if they are not known
};

static inline bool storage_is_heap(enum host_storage storage)
{
    return storage >= STORAGE_MALLOC && storage <= STORAGE_NEW_ARRAY;
}

// Any thread may call these.
struct host_listener {
    // Host code, or the C library for it, uses `bytes`. The one at `address` is the first that it
    // may not use. Returns false if that is no mistake, to be told of it again.
    bool (*on_access)(uintptr_t address, size_t bytes, bool writes);
    // The function that releases `storage` is given something that is not a live block of that
    // kind. Returns false to leave it to AddressSanitizer.
    bool (*on_release)(uintptr_t address, enum host_storage storage);
};

struct host_sanitizer {
    void (*listen)(const struct host_listener *listener);
    // The first of these bytes that may not be used, or 0.
    uintptr_t (*first_poisoned)(uintptr_t address, size_t bytes);
    // The block that holds `address`, or else the nearest. Returns false if there is none.
    bool (*find_block)(uintptr_t address, struct host_block *block);
    // Sets or lifts a margin on each side of a buffer that is mapped and not allocated.
    void (*set_margins)(uintptr_t start, size_t bytes, size_t margin, bool is_poisoned);
    // Has on_access() told of the use of these bytes, or no longer. They must end at a multiple
    // of 8.
    void (*set_watched)(uintptr_t start, size_t bytes, bool is_watched);
};

// Returns NULL in a process that runs without AddressSanitizer.
const struct host_sanitizer *host_sanitizer(void);
