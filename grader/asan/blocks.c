// Asks AddressSanitizer which allocation or variable an address belongs to.
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <string.h>

#include "grader/asan/asan.h"
#include "grader/asan/start.h"
#include "grader/protocol/channel.h"

// What a byte of shadow can say of its eight, as the legend of AddressSanitizer's reports has it.
// A value below GRANULE_BYTES is how many of them may be used, with 0 for all.
enum {
    GRANULE_BYTES = 8,
    SHADOW_BEFORE_ALLOCA = 0xCA,
    SHADOW_RETURNED = 0xF5,
    SHADOW_USERS = 0xF7,
    SHADOW_OUT_OF_SCOPE = 0xF8,
    SHADOW_HEAP_MARGIN = 0xFA,
    SHADOW_FREED = 0xFD,
};

enum { WIDEST_MARGIN = 1 << 20, LARGEST_ALLOCA = 64 << 20, KNOWN_ALLOCATORS = 32 };

static uint8_t shadow_of(uintptr_t address)
{
    return *(const uint8_t *)(SHADOW_START + address / GRANULE_BYTES);
}

// Neither a device address nor garbage need have a shadow.
static bool has_shadow(uintptr_t address)
{
    return address < SHADOW_START ||
           (address >= SHADOW_START + SHADOW_BYTES && address / GRANULE_BYTES < SHADOW_BYTES);
}

uintptr_t first_poisoned(uintptr_t address, size_t bytes)
{
    if (!has_shadow(address))
        return 0;
    // AddressSanitizer takes a range that leaves memory to be wrong at its end only.
    bytes = bytes < WIDEST_MARGIN || (bytes < SHADOW_BYTES && has_shadow(address + bytes))
                ? bytes
                : LARGEST_ALLOCA;
    uintptr_t first = (uintptr_t)__asan_region_is_poisoned((void *)address, bytes);
    return has_shadow(first) ? first : 0;
}

// Whether this byte is a variable's, be that still there or not.
static bool is_in_variable(uintptr_t address)
{
    uint8_t shadow = shadow_of(address);
    return shadow == 0 || shadow == SHADOW_OUT_OF_SCOPE || shadow == SHADOW_RETURNED ||
           (shadow < GRANULE_BYTES && address % GRANULE_BYTES < shadow);
}

// For an address between two variables, AddressSanitizer names the second. But going past the end
// is far more common than going before the start.
static uintptr_t nearest_in_variable(uintptr_t address)
{
    enum { PREFERENCE = 4 };
    for (uintptr_t distance = 0; distance < WIDEST_MARGIN; distance++) {
        if (is_in_variable(address - distance))
            return address - distance;
        if (is_in_variable(address + distance / PREFERENCE))
            return address + distance / PREFERENCE;
    }
    return address;
}

// The stack of an allocation starts in the function that made it.
enum host_storage storage_of(const void *pointer)
{
    static _Atomic uintptr_t known[KNOWN_ALLOCATORS]; // each an address, with a storage below it
    void *allocator = NULL;
    if (!__asan_get_alloc_stack((void *)pointer, &allocator, 1, &(int){0}))
        return STORAGE_UNKNOWN;
    _Atomic uintptr_t *slot = &known[(uintptr_t)allocator / 16 % KNOWN_ALLOCATORS];
    uintptr_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    if (entry >> 8 == (uintptr_t)allocator)
        return (enum host_storage)(entry & 0xFF);

    Dl_info symbol = {0};
    const char *name = dladdr(allocator, &symbol) && symbol.dli_sname ? symbol.dli_sname : "";
    enum host_storage storage = strncmp(name, "_Znw", 4) == 0   ? STORAGE_NEW
                                : strncmp(name, "_Zna", 4) == 0 ? STORAGE_NEW_ARRAY
                                                                : STORAGE_MALLOC;
    atomic_store_explicit(slot, (uintptr_t)allocator << 8 | storage, memory_order_relaxed);
    return storage;
}

static void fetch_stack(__typeof__(__asan_get_alloc_stack) *fetch, uintptr_t address,
                        struct place *place)
{
    void *frames[MAX_HOST_FRAMES];
    place->frame_count = (uint32_t)fetch((void *)address, frames, MAX_HOST_FRAMES, &(int){0});
    uintptr_t load_address = program_load_address();
    for (uint32_t i = 0; i < place->frame_count; i++)
        place->frames[i] = (uintptr_t)frames[i] - load_address;
}

// Returns AddressSanitizer's word for the sort of memory.
static const char *locate(uintptr_t address, struct host_block *block)
{
    void *start = NULL;
    *block = (struct host_block){0};
    const char *sort = __asan_locate_address((void *)address, block->name, sizeof block->name,
                                             &start, &block->capacity);
    block->start = (uintptr_t)start;
    block->bytes = block->capacity;
    return sort;
}

static bool describe_allocation(struct host_block *block)
{
    block->storage = storage_of((void *)block->start);
    fetch_stack(__asan_get_alloc_stack, block->start, &block->allocated_at);
    if (shadow_of(block->start) == SHADOW_FREED) {
        block->lifetime = HOST_FREED;
        fetch_stack(__asan_get_free_stack, block->start, &block->freed_at);
    } else {
        uintptr_t unused = first_poisoned(block->start, block->capacity);
        block->bytes = unused ? unused - block->start : block->capacity;
    }
    return block->storage != STORAGE_UNKNOWN;
}

// An array whose length is not a constant has margins, and no entry in its function's table.
static bool describe_alloca(uintptr_t inside, struct host_block *block)
{
    uintptr_t start = inside / GRANULE_BYTES * GRANULE_BYTES;
    while (inside - start < LARGEST_ALLOCA && has_shadow(start - 1) && !shadow_of(start - 1))
        start -= GRANULE_BYTES;
    if (!has_shadow(start - 1) || shadow_of(start - 1) != SHADOW_BEFORE_ALLOCA)
        return false;
    size_t bytes = first_poisoned(start, LARGEST_ALLOCA) - start;
    *block = (struct host_block){STORAGE_LOCAL, HOST_LIVE, start, bytes, .capacity = bytes};
    return true;
}

bool find_block(uintptr_t address, struct host_block *block)
{
    if (!has_shadow(address) || shadow_of(address) == SHADOW_USERS)
        return false;
    if (strcmp(locate(address, block), "heap") == 0)
        return describe_allocation(block);
    if (shadow_of(address) == SHADOW_HEAP_MARGIN)
        return false;

    uintptr_t inside = nearest_in_variable(address);
    const char *sort = locate(inside, block);
    bool is_local = strcmp(sort, "stack") == 0;
    if (inside - block->start >= block->bytes)
        return describe_alloca(inside, block);
    block->storage = is_local ? STORAGE_LOCAL : STORAGE_GLOBAL;
    block->lifetime = shadow_of(inside) == SHADOW_OUT_OF_SCOPE ? HOST_OUT_OF_SCOPE
                      : shadow_of(inside) == SHADOW_RETURNED   ? HOST_RETURNED
                                                               : HOST_LIVE;
    // The compiler's own names, for a temporary or a string.
    if (strpbrk(block->name, "<*."))
        *block->name = '\0';
    return true;
}
