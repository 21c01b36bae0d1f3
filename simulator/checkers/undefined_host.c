// Keeps up with what the host does to undefined bytes in pinned and managed memory. Its writes
// are found by comparing. Its reads are seen by AddressSanitizer, if that is there, which watches
// the undefined bytes of a buffer from when the device has written to it until the host first uses
// one.
#include <stdlib.h>

#include "grader/protocol/host_memory.h"
#include "simulator/checkers/undefined.h"
#include "simulator/memory/host_writes.h"

// A large buffer that is never filled would be compared again for each of a million launches. So
// comparing has an allowance, in bytes, and when that is spent, the buffers count as defined.
enum { FIRST_ALLOWANCE = 256 << 20, COMPARISONS_PER_BUFFER = 8, COST_OF_A_VISIT = 16 };

enum {
    GRANULE_BYTES = 8, // AddressSanitizer can watch the end of one, but not just its start
    MOST_WATCHED_USES = 5000,
};

struct buffer {
    struct region *region;
    struct buffers *all;
    LIST_ENTRY(buffer) link;
    uint64_t unwritten; // its undefined bytes before the device could write
    bool is_watched;
    bool has_gap; // the host may have overwritten garbage unseen, since it was last compared
};

struct buffers {
    struct undefined_checker *checker;
    LIST_HEAD(, buffer) buffers;
    int64_t allowance;
    unsigned watched_uses;
};

static void stop_watching(struct buffer *buffer)
{
    if (buffer->is_watched)
        host_sanitizer()->set_watched(buffer->region->address, buffer->region->size, false);
    buffer->is_watched = false;
}

static void release_buffer(void *note)
{
    struct buffer *buffer = note;
    stop_watching(buffer);
    buffer->region->notes[NOTE_GARBAGE] = NULL;
    buffer->region->release_note[NOTE_GARBAGE] = NULL;
    stop_comparing(buffer->region);
    LIST_REMOVE(buffer, link);
    free(buffer);
}

static void on_allocation(void *state, const void *event)
{
    struct buffers *all = state;
    struct region *region = (struct region *)event;
    const struct job *job = all->checker->reporter->job;
    if (!region_is_host_visible(region) || region->is_borrowed || (job && job->is_fast))
        return;
    start_comparing(region);
    if (!region->is_compared)
        return;
    struct buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (struct buffer){region, all, .unwritten = region->size};
    LIST_INSERT_HEAD(&all->buffers, buffer, link);
    region->notes[NOTE_GARBAGE] = buffer;
    region->release_note[NOTE_GARBAGE] = release_buffer;
    all->allowance += (int64_t)region->size * COMPARISONS_PER_BUFFER;
}

// Returns false if the buffer has been given up.
static bool charge(struct buffer *buffer, uint64_t bytes)
{
    struct buffers *all = buffer->all;
    all->allowance -= COST_OF_A_VISIT + (int64_t)(buffer->region->undefined_count ? bytes : 0);
    if (all->allowance >= 0)
        return true;
    all->allowance = 0;
    release_buffer(buffer);
    return false;
}

static void compare(struct buffer *buffer, uint64_t offset, uint64_t bytes)
{
    struct region *region = buffer->region;
    if (!charge(buffer, bytes))
        return;
    uint64_t before = region->undefined_count;
    if (before)
        find_host_writes(region, offset, bytes, !buffer->has_gap);
    buffer->unwritten -= smaller(buffer->unwritten, before - region->undefined_count);
    buffer->has_gap &= bytes < region->size;
}

static void compare_whole(struct buffer *buffer)
{
    compare(buffer, 0, buffer->region->size);
}

static void watch(struct buffer *buffer)
{
    const struct region *region = buffer->region;
    if (!charge(buffer, buffer->is_watched ? 0 : region->size / GRANULE_BYTES) ||
        buffer->is_watched || !region->undefined_count ||
        (region->undefined_count == buffer->unwritten && !region->origins))
        return;
    buffer->has_gap |= !host_sanitizer() || buffer->all->watched_uses > MOST_WATCHED_USES;
    buffer->is_watched = !buffer->has_gap;
    for (uint64_t at = 0; buffer->is_watched && at < region->size;) {
        uint64_t start = region_first_undefined(region, at, region->size - at);
        for (at = round_up(start + 1, GRANULE_BYTES);
             at < region->size && region->defined[at] != 0xFF;)
            at += GRANULE_BYTES;
        if (start < region->size)
            host_sanitizer()->set_watched(region->address + start, at - start, true);
    }
}

static void for_each_buffer(const struct buffers *all, void (*visit)(struct buffer *buffer))
{
    for (struct buffer *buffer = LIST_FIRST(&all->buffers), *next; buffer; buffer = next) {
        next = LIST_NEXT(buffer, link);
        visit(buffer);
    }
}

static void hand_to_device(struct buffer *buffer)
{
    stop_watching(buffer);
    if (buffer->has_gap && (buffer->region->origins || host_sanitizer()))
        compare_whole(buffer);
    else
        charge(buffer, 0);
}

static void on_operation_begin(void *state, const void *event)
{
    (void)event;
    for_each_buffer(state, hand_to_device);
}

// To trust garbage later, no write over it may be missed, even before the host has waited.
static void watch_garbage(struct buffer *buffer)
{
    if (buffer->region->origins)
        watch(buffer);
}

static void on_operation_end(void *state, const void *event)
{
    (void)event;
    for_each_buffer(state, watch_garbage);
}

static void on_host_wait(void *state, const void *event)
{
    (void)event;
    for_each_buffer(state, watch);
}

static void on_launch(void *state, const void *event)
{
    if (!((const struct launch *)event)->is_child)
        for_each_buffer(state, compare_whole);
}

static void on_transfer(void *state, const void *event)
{
    (void)state;
    const struct transfer *transfer = event;
    if (transfer->from && transfer->from->notes[NOTE_GARBAGE])
        compare(transfer->from->notes[NOTE_GARBAGE], transfer->from_offset, transfer->bytes);
}

static void on_watched_use(void *state, const void *event)
{
    struct buffers *all = state;
    const struct host_use *use = event;
    struct region *region =
        address_space_find(all->checker->reporter->program->memory, use->address);
    struct buffer *buffer = region->notes[NOTE_GARBAGE];
    uint64_t at = use->address - region->address;
    if (!buffer || !buffer->is_watched)
        return;
    bool goes_on = !use->writes && ++all->watched_uses <= MOST_WATCHED_USES;
    if (goes_on && region_undefined_bits(region, at, 1))
        goes_on =
            !host_may_have_written(region, at, (unsigned)smaller(use->bytes, GRANULE_BYTES)) &&
            !report_host_read(all->checker, region, use);
    if (goes_on)
        return;
    all->watched_uses++;
    stop_watching(buffer);
    buffer->has_gap = true;
}

void undefined_host_start(struct undefined_checker *checker)
{
    struct events *events = checker->reporter->events;
    struct buffers *all = allocate(1, sizeof *all);
    *all = (struct buffers){checker, .allowance = FIRST_ALLOWANCE};
    events_listen(events, EVENT_ALLOCATION, on_allocation, all);
    events_listen(events, EVENT_OPERATION_BEGIN, on_operation_begin, all);
    events_listen(events, EVENT_OPERATION_END, on_operation_end, all);
    events_listen(events, EVENT_HOST_WAIT, on_host_wait, all);
    events_listen(events, EVENT_WATCHED_USE, on_watched_use, all);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch, all);
    events_listen(events, EVENT_TRANSFER, on_transfer, all);
}
