// What each page held before the launch first wrote to it.
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/job.h"
#include "simulator/speculation/core.h"

enum { SLAB_PAGES = 512, KEPT_SLABS = 64 };

static const uint8_t *copy_page(struct core *core, const uint8_t *from, size_t bytes)
{
    if (core->slab_pages / SLAB_PAGES == core->slabs.count)
        ARRAY_PUSH(core->slabs, allocate(SLAB_PAGES, PAGE_BYTES));
    uint8_t *slab = core->slabs.items[core->slab_pages / SLAB_PAGES];
    return memcpy(slab + core->slab_pages++ % SLAB_PAGES * PAGE_BYTES, from, bytes);
}

static size_t length_of(const struct page_visit *visit)
{
    uint64_t size = visit->claims->region->size;
    return smaller(PAGE_BYTES, size - smaller(size, (uint64_t)visit->index * PAGE_BYTES));
}

void journal_note_page(struct core *core, struct claims *claims, uint32_t index, bool writes)
{
    const struct region *region = claims->region;
    struct page *page = &claims->pages[index];
    struct page_visit visit = {claims, index, .is_first = page->state == PAGE_UNTOUCHED,
                               .saves = writes};
    size_t start = (size_t)index * PAGE_BYTES, bytes = length_of(&visit);
    if (writes) {
        static const uint8_t never_written[PAGE_BYTES];
        bool is_poison = region->undefined_count && !region->is_compared && !region->origins &&
                         memcmp(region->defined + start, never_written, bytes) == 0;
        visit.undefined = is_poison ? bytes
                          : region->undefined_count
                              ? count_undefined(region->defined + start, bytes)
                              : 0;
        visit.bytes = is_poison ? NULL : copy_page(core, region->bytes + start, bytes);
        visit.defined =
            is_poison || !visit.undefined ? NULL : copy_page(core, region->defined + start, bytes);
    }
    ARRAY_PUSH(core->journal, visit);
    atomic_store_explicit(&page->state, writes ? PAGE_SAVED : PAGE_READ, memory_order_relaxed);
}

// Another thread of the host may have changed the rest of such a page meanwhile.
static void roll_back_claimed(const struct speculation *speculation, const struct page_visit *visit)
{
    const struct claims *claims = visit->claims;
    size_t start = (size_t)visit->index * PAGE_BYTES;
    for (size_t i = 0; i < length_of(visit); i++)
        if (tag_use(speculation, claims->tags[(start + i) >> claims->shift]) == USED_TO_WRITE)
            claims->region->bytes[start + i] = visit->bytes[i];
}

static void roll_back(const struct speculation *speculation, const struct page_visit *visit)
{
    const struct region *region = visit->claims->region;
    size_t start = (size_t)visit->index * PAGE_BYTES, bytes = length_of(visit);
    if (visit->bytes && region_is_host_visible(region))
        roll_back_claimed(speculation, visit);
    else if (visit->bytes)
        memcpy(region->bytes + start, visit->bytes, bytes);
    else
        memset(region->bytes + start, POISON_BYTE, bytes);
    if (visit->defined)
        memcpy(region->defined + start, visit->defined, bytes);
    else if (visit->undefined)
        memset(region->defined + start, 0, bytes);
}

static void count_newly_defined(const struct page_visit *visit)
{
    struct region *region = visit->claims->region;
    region->undefined_count -=
        visit->undefined -
        count_undefined(region->defined + (size_t)visit->index * PAGE_BYTES, length_of(visit));
}

// For the check of the host's own accesses.
static void report_use(const struct speculation *speculation, const struct page_visit *visit)
{
    const struct claims *claims = visit->claims;
    if (!region_is_host_visible(claims->region))
        return;
    uint64_t start = (uint64_t)visit->index * PAGE_BYTES;
    uint64_t end = smaller((start + PAGE_BYTES) >> claims->shift, claims->capacity);
    for (uint64_t first = start >> claims->shift, cell = first; first < end; first = cell) {
        enum tag_use use = tag_use(speculation, claims->tags[first]);
        while (cell < end && tag_use(speculation, claims->tags[cell]) == use)
            cell++;
        if (use != UNUSED)
            events_report(speculation->machine->events, EVENT_BYTES_USED,
                          &(struct bytes_used){claims->region, first << claims->shift,
                                               (cell - first) << claims->shift,
                                               use == USED_TO_WRITE});
    }
}

void journal_close(struct core *core, bool rolls_back)
{
    for (uint32_t i = 0; i < core->journal.count; i++) {
        const struct page_visit *visit = &core->journal.items[i];
        atomic_store_explicit(&visit->claims->pages[visit->index].state, PAGE_UNTOUCHED,
                              memory_order_relaxed);
        if (rolls_back && visit->saves)
            roll_back(core->speculation, visit);
        if (!rolls_back && visit->undefined)
            count_newly_defined(visit);
        if (!rolls_back && visit->is_first)
            report_use(core->speculation, visit);
    }
    core->journal.count = 0;
    core->slab_pages = 0;
    while (core->slabs.count > KEPT_SLABS)
        free(core->slabs.items[--core->slabs.count]);
}
