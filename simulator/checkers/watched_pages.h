// The bytes of pinned and managed memory that unfinished operations use, and the protection of
// their pages, which makes the processor itself tell when host code comes near them.
#pragma once

#include "simulator/events.h"

enum { USES_PER_SPAN = 4 }; // older ones are forgotten, which can hide a race but never invent one

enum { WORD_BITS = 64 };

struct extent {
    uintptr_t start, end;
};

// The reads or the writes of one operation in one span.
struct span_use {
    struct stream_operation operation;
    uint64_t *bits; // one for each byte; NULL if there is no such use
    bool has_raced; // with the host
};

// Whole pages of a region, which have one protection.
struct span {
    const struct region *region;
    uintptr_t start, end;
    struct span_use uses[2][USES_PER_SPAN]; // reads and writes, each with the latest first
    int protection;
    uint8_t *snapshot;             // of the region's bytes in it, while host code runs; or NULL
    ARRAY(struct extent) poisoned; // for AddressSanitizer, meanwhile
    bool is_watched;
};

struct watched_pages {
    ARRAY(struct span *) spans; // those with uses
    bool is_unsorted;
    uint64_t changes; // of protection
};

// Returns NULL for an address outside the region's pages.
struct span *span_at(struct watched_pages *pages, struct region *region, uintptr_t address);
void watch_bytes(struct watched_pages *pages, const struct stream_operation *operation,
                 struct region *region, uint64_t offset, uint64_t bytes, bool writes);
// The latest that touches one of these bytes, or NULL.
struct span_use *find_use(struct span *span, uintptr_t address, uint64_t bytes, bool writes);

void protect_span(struct watched_pages *pages, struct span *span, int protection);
void close_pages(struct watched_pages *pages);
void open_pages(struct watched_pages *pages);
// Opens the pages, and forgets the operations that `clock` covers, or with a serial below `oldest`.
void forget_uses(struct watched_pages *pages, const struct vector_clock *clock, uint32_t oldest);

// open_spans.c. The first two need the span's pages to be readable.
void guard_open_span(struct span *span);
// A use that races with what the host has changed since then, or NULL.
struct span_use *find_change(struct span *span, bool *writes);
void lift_poison(struct span *span);
void drop_guards(struct span *span);
