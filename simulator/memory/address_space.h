// Which region an address belongs to.
//
// Device addresses lie in a range that Linux leaves unmapped, so the host faults on them. Every
// allocation has megabytes of nothing on both sides, and a freed one keeps its addresses for a long
// while: a pointer that is off, or stale, still tells what it was meant for.
#pragma once

#include "simulator/card.h"
#include "simulator/memory/region.h"
#include "simulator/support/containers.h"

// The parts of the generic address space. They keep clear of AddressSanitizer's shadow and heap,
// and of where Linux puts libraries when the stack has no limit.
#if defined(__aarch64__)
#define FUNCTION_BASE UINT64_C(0x6D0000000000)
#else
#define FUNCTION_BASE UINT64_C(0x2C0000000000)
#endif
#define SHARED_BASE (FUNCTION_BASE + UINT64_C(0x010000000000))
#define LOCAL_BASE (FUNCTION_BASE + UINT64_C(0x020000000000))
#define PARENTS_OFFSET (UINT64_C(1) << 32) // from those two to how a child grid sees them
#define DEVICE_BASE (FUNCTION_BASE + UINT64_C(0x030000000000))

enum {
    GRANULE_BITS = 26,
    GRANULE_COUNT = 1 << 19,
    // Shared addresses have 32 bits. Each variable lies in the middle of a window of its own.
    SHARED_WINDOW_BITS = 20,
    SHARED_WINDOW_COUNT = 1 << (32 - SHARED_WINDOW_BITS),
    DYNAMIC_SHARED_WINDOW = 1,
    STACK_START = 1 << 30, // the local address of a thread's first frame
};

// Offsets within a region are kept in 32 bits.
#define MAX_REGION_BYTES ((UINT64_C(4) << 30) - (1 << 20))

struct region_list {
    TAILQ_HEAD(, region) regions; // oldest first
    uint32_t count;
};

struct address_space {
    struct region **granules;
    uint32_t next_granule, free_granules;
    ARRAY(struct region *) host_visible; // these have real addresses, the highest first
    struct region_list live, freed_on_device, freed_on_host;
    struct region_list spare; // forgotten, for the next allocations to use
    struct table labels;

    // A set may make the capacity of a device smaller, for what a program allocates there.
    uint64_t capacity, full_capacity;
    uint64_t bytes_in_use[MAX_DEVICES], pinned_bytes;
    uint64_t heap_bytes[MAX_DEVICES];           // among those in use, as kernels asked for them
    bool device_pays_for_pinned;                // so that one limit holds for both
    bool peer_access[MAX_DEVICES][MAX_DEVICES]; // by the kernels of one to the memory of another
};

void address_space_start(struct address_space *space, uint64_t capacity);

uint64_t address_space_capacity(const struct address_space *space, const struct label *label);

// Returns NULL if the device has no room. The address is `misalignment` past a 512-byte boundary.
struct region *address_space_allocate(struct address_space *space, struct label label,
                                      uint64_t size, uint32_t misalignment);
// Lets kernels use memory that the host already has.
struct region *address_space_adopt(struct address_space *space, struct label label, void *memory,
                                   uint64_t size);
// The region is remembered as freed, until thousands of others have been.
void address_space_free(struct address_space *space, struct region *region, const struct place *at);

// How much is taken of the memory that an allocation with this label would come from.
uint64_t *address_space_account(struct address_space *space, const struct label *label);

// Whether any of these addresses of the host is in a region, or in the margin of one.
bool address_space_overlaps(const struct address_space *space, uint64_t address, uint64_t bytes);
struct region *address_space_find_host_visible(const struct address_space *space, uint64_t address);

// The region that `address` lies in or near, freed or not; otherwise NULL.
static inline struct region *address_space_find(const struct address_space *space, uint64_t address)
{
    uint64_t granule = (address - DEVICE_BASE) >> GRANULE_BITS;
    return granule < GRANULE_COUNT ? space->granules[granule]
                                   : address_space_find_host_visible(space, address);
}

// Whether the host has memory at `address`.
bool is_host_address(uint64_t address);

static inline uint32_t shared_window_address(uint32_t window)
{
    return window << SHARED_WINDOW_BITS | 1 << (SHARED_WINDOW_BITS - 1);
}
