// Keeps up with what the host does to undefined bytes in pinned and managed memory.
#include <stdlib.h>

#include "simulator/checkers/undefined.h"
#include "simulator/memory/host_writes.h"

// A large buffer that is never filled would be compared again for each of a million launches. So
// comparing has an allowance, in bytes, and when that is spent, the buffers count as defined.
enum { FIRST_ALLOWANCE = 256 << 20, COMPARISONS_PER_BUFFER = 8, COST_OF_A_VISIT = 16 };

struct buffer {
    struct region *region;
    struct buffers *all;
    LIST_ENTRY(buffer) link;
};

struct buffers {
    struct undefined_checker *checker;
    LIST_HEAD(, buffer) buffers;
    int64_t allowance;
};

static void release_buffer(void *note)
{
    struct buffer *buffer = note;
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
    *buffer = (struct buffer){region, .all = all};
    LIST_INSERT_HEAD(&all->buffers, buffer, link);
    region->notes[NOTE_GARBAGE] = buffer;
    region->release_note[NOTE_GARBAGE] = release_buffer;
    all->allowance += (int64_t)region->size * COMPARISONS_PER_BUFFER;
}

static void compare(struct buffer *buffer, uint64_t offset, uint64_t bytes)
{
    struct region *region = buffer->region;
    buffer->all->allowance -= COST_OF_A_VISIT + (int64_t)(region->undefined_count ? bytes : 0);
    if (buffer->all->allowance < 0) {
        buffer->all->allowance = 0;
        release_buffer(buffer);
    } else if (region->undefined_count) {
        find_host_writes(region, offset, bytes, false);
    }
}

static void on_launch(void *state, const void *event)
{
    const struct buffers *all = state;
    if (((const struct launch *)event)->is_child)
        return;
    for (struct buffer *buffer = LIST_FIRST(&all->buffers), *next; buffer; buffer = next) {
        next = LIST_NEXT(buffer, link);
        compare(buffer, 0, buffer->region->size);
    }
}

static void on_transfer(void *state, const void *event)
{
    (void)state;
    const struct transfer *transfer = event;
    if (transfer->from && transfer->from->notes[NOTE_GARBAGE])
        compare(transfer->from->notes[NOTE_GARBAGE], transfer->from_offset, transfer->bytes);
}

void undefined_host_start(struct undefined_checker *checker)
{
    struct events *events = checker->reporter->events;
    struct buffers *all = allocate(1, sizeof *all);
    *all = (struct buffers){checker, .allowance = FIRST_ALLOWANCE};
    events_listen(events, EVENT_ALLOCATION, on_allocation, all);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch, all);
    events_listen(events, EVENT_TRANSFER, on_transfer, all);
}
