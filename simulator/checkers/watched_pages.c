#include "simulator/checkers/watched_pages.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { SPAN_BYTES = 64 << 10, OPEN = PROT_READ | PROT_WRITE };

struct region_spans {
    struct watched_pages *pages;
    uintptr_t start, end;
    size_t count;
    struct span *spans[]; // each is made when first needed
};

static bool has_use(const struct span *span, bool writes)
{
    for (int i = 0; i < USES_PER_SPAN; i++)
        if (span->uses[writes][i].bits)
            return true;
    return false;
}

// What of these pages may be protected.
static struct extent own_pages(const struct region *region, uintptr_t start, uintptr_t end)
{
    if (!region->is_borrowed)
        return (struct extent){start, end};
    uintptr_t page = page_bytes();
    return (struct extent){larger(start, round_up(region->address, page)),
                           smaller(end, (region->address + region->size) / page * page)};
}

// For spans that lie next to each other.
static void protect(struct watched_pages *pages, struct span **spans, uint32_t count,
                    int protection)
{
    bool differs = false;
    for (uint32_t i = 0; i < count; i++) {
        differs |= spans[i]->protection != protection;
        spans[i]->protection = protection;
    }
    if (differs && !spans[0]->region->freed) {
        struct extent own = own_pages(spans[0]->region, spans[0]->start, spans[count - 1]->end);
        if (own.start < own.end)
            mprotect((void *)own.start, own.end - own.start, protection);
        pages->changes++;
    }
}

void protect_span(struct watched_pages *pages, struct span *span, int protection)
{
    protect(pages, &span, 1, protection);
}

static int protection_for(const struct span *span, bool closes)
{
    if (!closes)
        return OPEN;
    return has_use(span, true) ? PROT_NONE : PROT_READ;
}

static int by_address(const void *a, const void *b)
{
    uintptr_t first = (*(struct span *const *)a)->start, second = (*(struct span *const *)b)->start;
    return (first > second) - (first < second);
}

static void protect_all(struct watched_pages *pages, bool closes)
{
    struct span **spans = pages->spans.items;
    if (pages->is_unsorted)
        qsort((void *)spans, pages->spans.count, sizeof(void *), by_address);
    pages->is_unsorted = false;
    for (uint32_t first = 0, end; first < pages->spans.count; first = end) {
        int protection = protection_for(spans[first], closes);
        for (end = first + 1; end < pages->spans.count; end++)
            if (spans[end]->start != spans[end - 1]->end ||
                spans[end]->region != spans[first]->region ||
                protection_for(spans[end], closes) != protection)
                break;
        protect(pages, spans + first, end - first, protection);
    }
}

void close_pages(struct watched_pages *pages)
{
    for (uint32_t i = 0; i < pages->spans.count; i++) {
        struct span *span = pages->spans.items[i];
        struct extent own = own_pages(span->region, span->start, span->end);
        if (own.start != span->start || own.end != span->end)
            guard_open_span(span);
    }
    protect_all(pages, true);
}

void open_pages(struct watched_pages *pages)
{
    protect_all(pages, false);
}

static void forget_in_span(struct span *span, const struct vector_clock *clock, uint32_t oldest)
{
    for (int i = 0; i < 2 * USES_PER_SPAN; i++) {
        struct span_use *use = &span->uses[i % 2][i / 2];
        if (use->bits &&
            (use->operation.serial < oldest || is_complete_at(&use->operation, clock))) {
            free(use->bits);
            use->bits = NULL;
        }
    }
    span->is_watched = has_use(span, false) || has_use(span, true);
}

static void drop_unwatched(struct watched_pages *pages)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pages->spans.count; i++)
        if (pages->spans.items[i]->is_watched)
            pages->spans.items[kept++] = pages->spans.items[i];
    pages->spans.count = kept;
}

void forget_uses(struct watched_pages *pages, const struct vector_clock *clock, uint32_t oldest)
{
    open_pages(pages);
    for (uint32_t i = 0; i < pages->spans.count; i++)
        forget_in_span(pages->spans.items[i], clock, oldest);
    drop_unwatched(pages);
}

static void release_spans(void *note)
{
    struct region_spans *all = note;
    for (size_t i = 0; i < all->count; i++)
        if (all->spans[i])
            forget_in_span(all->spans[i], &(struct vector_clock){0}, UINT32_MAX);
    drop_unwatched(all->pages);
    for (size_t i = 0; i < all->count; i++) {
        if (all->spans[i])
            drop_guards(all->spans[i]);
        free(all->spans[i]);
    }
    free(all);
}

static struct region_spans *spans_of(struct watched_pages *pages, struct region *region)
{
    if (!region->notes[NOTE_HOST_RACES]) {
        uintptr_t page = page_bytes(), start = region->address / page * page,
                  end = round_up(region->address + region->size, page);
        size_t count = (end - start) / SPAN_BYTES + 1;
        struct region_spans *all = allocate(1, sizeof *all + count * sizeof(void *));
        *all = (struct region_spans){pages, start, end, count};
        region->notes[NOTE_HOST_RACES] = all;
        region->release_note[NOTE_HOST_RACES] = release_spans;
    }
    return region->notes[NOTE_HOST_RACES];
}

static struct span *span_within(const struct region *region, struct region_spans *all,
                                uintptr_t address)
{
    size_t index = (address - all->start) / SPAN_BYTES;
    if (!all->spans[index]) {
        uintptr_t start = all->start + index * SPAN_BYTES;
        all->spans[index] = allocate(1, sizeof(struct span));
        *all->spans[index] =
            (struct span){region, start, smaller(start + SPAN_BYTES, all->end), .protection = OPEN};
    }
    return all->spans[index];
}

struct span *span_at(struct watched_pages *pages, struct region *region, uintptr_t address)
{
    struct region_spans *all = spans_of(pages, region);
    return address >= all->start && address < all->end ? span_within(region, all, address) : NULL;
}

static uint64_t *bits_of(struct watched_pages *pages, const struct stream_operation *operation,
                         struct span *span, bool writes)
{
    struct span_use *uses = span->uses[writes];
    if (uses->bits && uses->operation.serial == operation->serial)
        return uses->bits;
    free(uses[USES_PER_SPAN - 1].bits);
    memmove(uses + 1, uses, (USES_PER_SPAN - 1) * sizeof *uses);
    *uses = (struct span_use){
        *operation, allocate((span->end - span->start) / WORD_BITS, sizeof *uses->bits), false};
    if (!span->is_watched) {
        ARRAY_PUSH(pages->spans, span);
        span->is_watched = pages->is_unsorted = true;
    }
    return uses->bits;
}

// Those from `at`, up to `end` or the end of their word.
static uint64_t bits_from(uintptr_t at, uintptr_t end)
{
    return UINT64_MAX >> (WORD_BITS - smaller(end - at, WORD_BITS)) << at % WORD_BITS;
}

void watch_bytes(struct watched_pages *pages, const struct stream_operation *operation,
                 struct region *region, uint64_t offset, uint64_t bytes, bool writes)
{
    uintptr_t end = region->address + smaller(offset + bytes, region->size);
    for (uintptr_t at = region->address + offset; at < end;) {
        struct span *span = span_within(region, spans_of(pages, region), at);
        uint64_t *bits = bits_of(pages, operation, span, writes);
        for (; at < smaller(end, span->end); at = round_up(at + 1, WORD_BITS))
            bits[(at - span->start) / WORD_BITS] |= bits_from(at, end);
    }
}

struct span_use *find_use(struct span *span, uintptr_t address, uint64_t bytes, bool writes)
{
    uintptr_t start = larger(address, span->start), end = smaller(address + bytes, span->end);
    for (int i = 0; i < USES_PER_SPAN; i++) {
        struct span_use *use = &span->uses[writes][i];
        for (uintptr_t at = start; use->bits && at < end; at = round_up(at + 1, WORD_BITS))
            if (use->bits[(at - span->start) / WORD_BITS] & bits_from(at, end))
                return use;
    }
    return NULL;
}
