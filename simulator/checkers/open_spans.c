// Some pages cannot stay protected: those that host code is at work in, and the ends of registered
// memory, which share theirs with the program's other variables. There, a snapshot shows what the
// host changes. AddressSanitizer, if it is there, also tells when the host uses what is on its way.
#include <stdlib.h>

#include "grader/protocol/host_memory.h"
#include "simulator/checkers/watched_pages.h"

enum { GRANULE_BYTES = 8 }; // that AddressSanitizer takes as one

static struct extent bytes_of(const struct span *span)
{
    const struct region *region = span->region;
    return (struct extent){larger(span->start, region->address),
                           smaller(span->end, region->address + region->size)};
}

static bool is_written(const struct span *span, const struct span_use *use, uintptr_t granule)
{
    uintptr_t bit = granule - span->start;
    return (uint8_t)(use->bits[bit / WORD_BITS] >> bit % WORD_BITS) == UINT8_MAX;
}

// Undefined bytes are poisoned by their own checker, and must stay so.
static void poison(struct span *span, uintptr_t start, uintptr_t end)
{
    uint64_t offset = start - span->region->address, bytes = end - start;
    if (region_first_undefined(span->region, offset, bytes) < offset + bytes ||
        host_sanitizer()->first_poisoned(start, bytes))
        return;
    host_sanitizer()->set_watched(start, bytes, true);
    ARRAY_PUSH(span->poisoned, (struct extent){start, end});
}

static void poison_writes(struct span *span, const struct span_use *use)
{
    for (uintptr_t at = span->start; at < span->end; at += GRANULE_BYTES) {
        uintptr_t start = at;
        while (at < span->end && is_written(span, use, at))
            at += GRANULE_BYTES;
        if (start < at)
            poison(span, start, at);
    }
}

void guard_open_span(struct span *span)
{
    struct extent bytes = bytes_of(span);
    if (span->snapshot || !span->is_watched || span->region->freed || bytes.start >= bytes.end)
        return;
    span->snapshot = memcpy(allocate(bytes.end - bytes.start, 1), (const void *)bytes.start,
                            bytes.end - bytes.start);
    for (int i = 0; i < USES_PER_SPAN && host_sanitizer(); i++)
        if (span->uses[true][i].bits && !span->uses[true][i].has_raced)
            poison_writes(span, &span->uses[true][i]);
}

struct span_use *find_change(struct span *span, bool *writes)
{
    struct extent bytes = bytes_of(span);
    if (!span->snapshot || span->region->freed ||
        memcmp(span->snapshot, (const void *)bytes.start, bytes.end - bytes.start) == 0)
        return NULL;
    for (uintptr_t at = bytes.start; at < bytes.end; at++) {
        if (span->snapshot[at - bytes.start] == *(const uint8_t *)at)
            continue;
        struct span_use *write = find_use(span, at, 1, true),
                        *use = write ? write : find_use(span, at, 1, false);
        *writes = write;
        if (use)
            return use;
    }
    return NULL;
}

void lift_poison(struct span *span)
{
    for (uint32_t i = 0; i < span->poisoned.count; i++) {
        struct extent bytes = span->poisoned.items[i];
        host_sanitizer()->set_watched(bytes.start, bytes.end - bytes.start, false);
    }
    free(span->poisoned.items);
    memset(&span->poisoned, 0, sizeof span->poisoned);
}

void drop_guards(struct span *span)
{
    lift_poison(span);
    free(span->snapshot);
    span->snapshot = NULL;
}
