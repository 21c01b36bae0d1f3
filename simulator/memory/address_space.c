#include "simulator/memory/address_space.h"

#include <string.h>
#include <sys/mman.h>

#include "grader/asan/start.h"
#include "grader/protocol/host_memory.h"

enum {
    // How many freed regions are remembered. Those on the host each take one of the 65,530 mappings
    // that Linux allows a process.
    FREED_ON_DEVICE = 1 << 16,
    FREED_ON_HOST = 1 << 12,
    HOST_MARGIN = 4096, // of the spare page on each side
};

void address_space_start(struct address_space *space, uint64_t capacity)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers
    space->granules = allocate(GRANULE_COUNT, sizeof *space->granules);
    space->free_granules = GRANULE_COUNT;
    space->capacity = space->full_capacity = capacity;
    TAILQ_INIT(&space->live.regions);
    TAILQ_INIT(&space->freed_on_device.regions);
    TAILQ_INIT(&space->freed_on_host.regions);
    TAILQ_INIT(&space->spare.regions);
}

static void list_add(struct region_list *list, struct region *region)
{
    TAILQ_INSERT_TAIL(&list->regions, region, queue);
    list->count++;
}

static struct region *list_take(struct region_list *list, struct region *region)
{
    TAILQ_REMOVE(&list->regions, region, queue);
    list->count--;
    return region;
}

// Labels outlast their regions, so the allocations of one call in a loop share theirs.
static const struct label *keep_label(struct address_space *space, struct label label)
{
    bool is_plain = !label.symbol && !label.is_argument && !label.is_array;
    uint64_t key[] = {(uintptr_t)label.allocated_at, (uint64_t)label.device};
    struct label *kept = is_plain ? table_get(&space->labels, label.kind, key, sizeof key) : NULL;
    if (kept)
        return kept;
    kept = memcpy(allocate(1, sizeof label), &label, sizeof label);
    if (is_plain)
        table_set(&space->labels, label.kind, key, sizeof key, kept);
    return kept;
}

static struct region *add_region(struct address_space *space, const struct region *contents)
{
    struct region *region = space->spare.count
                                ? list_take(&space->spare, TAILQ_FIRST(&space->spare.regions))
                                : allocate(1, sizeof *region);
    *region = *contents;
    list_add(&space->live, region);
    return region;
}

static uint64_t host_margin(const struct region *region)
{
    return region->is_borrowed ? 0 : HOST_MARGIN;
}

// So that host code which runs into a margin is seen.
static void poison_margins(const struct region *region, bool is_poisoned)
{
    if (host_sanitizer() && !region->is_borrowed)
        host_sanitizer()->set_margins(region->address, region->size, HOST_MARGIN, is_poisoned);
}

// The position of the first host-visible region whose margin starts at or below `address`.
static uint32_t position_below(const struct address_space *space, uint64_t address)
{
    uint32_t low = 0, high = space->host_visible.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const struct region *region = space->host_visible.items[middle];
        if (region->address - host_margin(region) > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The highest region that has one of these bytes.
static struct region *find_on_host(const struct address_space *space, uint64_t first, uint64_t last)
{
    uint32_t position = position_below(space, last);
    if (position == space->host_visible.count)
        return NULL;
    struct region *region = space->host_visible.items[position];
    return first < region->address + region->size + host_margin(region) ? region : NULL;
}

struct region *address_space_find_host_visible(const struct address_space *space, uint64_t address)
{
    return find_on_host(space, address, address);
}

bool address_space_overlaps(const struct address_space *space, uint64_t address, uint64_t bytes)
{
    return find_on_host(space, address, address + bytes - 1);
}

// NOLINTBEGIN(bugprone-sizeof-expression): an array of pointers
static struct region *add_on_host(struct address_space *space, struct label label, uint8_t *bytes,
                                  uint64_t size, bool is_borrowed)
{
    struct region *region = add_region(space, &(struct region){(uintptr_t)bytes, size, bytes,
                                                               .label = keep_label(space, label),
                                                               .is_borrowed = is_borrowed});
    uint32_t position = position_below(space, region->address);
    poison_margins(region, true);
    ARRAY_PUSH(space->host_visible, region);
    struct region **at = space->host_visible.items + position;
    memmove(at + 1, at, (space->host_visible.count - 1 - position) * sizeof *at);
    return *at = region;
}

static void remove_from_host(struct address_space *space, const struct region *region)
{
    uint32_t position = position_below(space, region->address);
    struct region **at = space->host_visible.items + position;
    memmove(at, at + 1, (--space->host_visible.count - position) * sizeof *at);
    if (!region->is_borrowed)
        unmap_poison(region->bytes, region->size);
}
// NOLINTEND(bugprone-sizeof-expression)

struct region *address_space_adopt(struct address_space *space, struct label label, void *memory,
                                   uint64_t size)
{
    return add_on_host(space, label, memory, size, true);
}

// Its addresses may now be given out again.
static void forget(struct address_space *space, struct region *region)
{
    if (region_is_host_visible(region)) {
        remove_from_host(space, region);
    } else {
        for (uint64_t granule = (region->address - DEVICE_BASE) >> GRANULE_BITS;
             granule < GRANULE_COUNT && space->granules[granule] == region; granule++) {
            space->granules[granule] = NULL;
            space->free_granules++;
        }
    }
    // An array's handle asks its region whether it has been freed.
    if (!region->label->is_array)
        list_add(&space->spare, region);
}

static void forget_all_but(struct address_space *space, struct region_list *freed, uint32_t kept)
{
    while (freed->count > kept)
        forget(space, list_take(freed, TAILQ_FIRST(&freed->regions)));
}

// Moves on to the next run of free granules. Going round and round leaves a forgotten address
// unused for as long as can be.
static bool find_granules(struct address_space *space, uint32_t count)
{
    if (space->free_granules < count)
        forget_all_but(space, &space->freed_on_device, 0);
    uint32_t run = 0, granule = space->next_granule;
    for (uint32_t step = 0; step < GRANULE_COUNT + count && count <= space->free_granules; step++) {
        if (granule == GRANULE_COUNT)
            granule = run = 0;
        run = space->granules[granule++] ? 0 : run + 1;
        if (run == count) {
            space->next_granule = granule - count;
            return true;
        }
    }
    return false;
}

static struct region *add_on_device(struct address_space *space, struct label label, uint64_t size,
                                    uint32_t misalignment)
{
    // Regions start at different places in their granules. Otherwise an index that is off by a
    // large power of two would land right inside a neighbour.
    const uint64_t margin = 1 << (GRANULE_BITS - 2);
    uint64_t start = margin + hash_bytes(space->next_granule, NULL, 0) % margin /
                                  ALLOCATION_ALIGNMENT * ALLOCATION_ALIGNMENT;
    uint32_t granules = (uint32_t)((start + size + margin) >> GRANULE_BITS) + 1;
    struct region contents;
    if (!find_granules(space, granules) ||
        !region_create(&contents, keep_label(space, label), size))
        return NULL;

    contents.address =
        DEVICE_BASE + ((uint64_t)space->next_granule << GRANULE_BITS) + start + misalignment;
    struct region *region = add_region(space, &contents);
    space->free_granules -= granules;
    while (granules--)
        space->granules[space->next_granule++] = region;
    return region;
}

uint64_t *address_space_account(struct address_space *space, const struct label *label)
{
    return label->kind == REGION_PINNED && !space->device_pays_for_pinned
               ? &space->pinned_bytes
               : &space->bytes_in_use[label->device];
}

uint64_t address_space_capacity(const struct address_space *space, const struct label *label)
{
    return label->kind == REGION_PINNED || label->kind > REGION_MANAGED ? space->full_capacity
                                                                        : space->capacity;
}

struct region *address_space_allocate(struct address_space *space, struct label label,
                                      uint64_t size, uint32_t misalignment)
{
    uint64_t *in_use = address_space_account(space, &label);
    if (size > MAX_REGION_BYTES || *in_use + size > address_space_capacity(space, &label))
        return NULL;
    struct region *region = NULL;
    if (label.kind == REGION_PINNED || label.kind == REGION_MANAGED) {
        uint8_t *bytes = map_poison(size);
        region = bytes ? add_on_host(space, label, bytes, size, false) : NULL;
    } else {
        region = add_on_device(space, label, size, misalignment);
    }
    // As on a GPU, which also bounds the cost of a million tiny allocations.
    *in_use += region ? round_up(size, ALLOCATION_ALIGNMENT) : 0;
    space->heap_bytes[label.device] += region && label.kind == REGION_HEAP ? size : 0;
    return region;
}

void address_space_free(struct address_space *space, struct region *region, const struct place *at)
{
    list_take(&space->live, region);
    region->freed = true;
    region->freed_at = at;
    region_release_notes(region);
    if (region->is_borrowed) {
        forget(space, region);
        return;
    }
    *address_space_account(space, region->label) -= round_up(region->size, ALLOCATION_ALIGNMENT);
    if (region->label->kind == REGION_HEAP)
        space->heap_bytes[region->label->device] -= region->size;
    if (region_is_host_visible(region)) { // the addresses stay taken, and fault from now on
        poison_margins(region, false);
        (void)mmap(region->bytes - page_bytes(), region->size + 2 * page_bytes(), PROT_NONE,
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        list_add(&space->freed_on_host, region);
        forget_all_but(space, &space->freed_on_host, FREED_ON_HOST);
    } else {
        region_destroy(region);
        list_add(&space->freed_on_device, region);
        forget_all_but(space, &space->freed_on_device, FREED_ON_DEVICE);
    }
}

bool is_host_address(uint64_t address)
{
    if (host_sanitizer() && address - SHADOW_START < SHADOW_BYTES)
        return false;
    unsigned char resident;
    return mincore((void *)(uintptr_t)(address & ~(page_bytes() - 1)), 1, &resident) == 0;
}
