// race, on the life of memory from a pool. A stream allocates it and a stream frees it, each in its
// own time, so every use must happen after the one and before the other. A stream can free
// memory from cudaMalloc too.
#include <stdlib.h>

#include "simulator/checkers/checkers.h"

struct pool_use {
    struct stream_operation operation;
    source_line line; // 0 unless it is a kernel's
};

struct lifetime {
    struct pool_use allocation;
    ARRAY(struct pool_use) uses; // the latest of each chain, the allocation included
    uint32_t latest_serial;
};

struct lifetime_checker {
    struct reporter *reporter;
    struct stream_operation current;
    struct vector_clock after; // of the current operation
    // A program with one stream and no pool does not pay for this check.
    bool follows_pools, follows_all;
};

static void report(struct lifetime_checker *checker, const struct region *region,
                   const struct pool_use *later, const struct pool_use *earlier,
                   const char *problem, const char *hint)
{
    if (!is_new_cause(checker->reporter, FINDING_RACE, (uintptr_t)later->operation.place,
                      (uintptr_t)earlier->operation.place))
        return;
    struct finding_record finding = new_finding(FINDING_RACE);
    finding_add_place(&finding, later->operation.place, "nothing makes this wait");
    finding_add_place(&finding, earlier->operation.place,
                      "this call returns at once, and its stream gets to it some time later");
    finding.cause_places = 2;
    const struct pool_use *kernel = later->line ? later : earlier;
    if (kernel->line) {
        struct place place =
            place_of_line(checker->reporter, kernel->line, kernel->operation.place);
        finding_add_place(&finding, &place, "%s uses it here", kernel->operation.name);
    }
    SET_TEXT(finding.message, "race on %s: %s %s %s at {line:1}",
             buffer_words(&finding, region->label).text, later->operation.name, problem,
             earlier->operation.name);
    SET_TEXT(finding.hint, "%s", hint);
    send_finding(&finding);
}

static void release_lifetime(void *note)
{
    free(((struct lifetime *)note)->uses.items);
    free(note);
}

static struct lifetime *lifetime_of(struct region *region)
{
    if (!region->notes[NOTE_LIFETIME]) {
        region->notes[NOTE_LIFETIME] = allocate(1, sizeof(struct lifetime));
        region->release_note[NOTE_LIFETIME] = release_lifetime;
    }
    return region->notes[NOTE_LIFETIME];
}

static void note_use(struct lifetime_checker *checker, struct region *region, source_line line)
{
    if (!region || region->label->kind != REGION_DEVICE || region->freed)
        return;
    struct lifetime *lifetime = lifetime_of(region);
    if (lifetime->latest_serial == checker->current.serial)
        return;
    lifetime->latest_serial = checker->current.serial;
    struct pool_use use = {checker->current, line};
    if (!is_complete_at(&lifetime->allocation.operation, &checker->after))
        report(checker, region, &use, &lifetime->allocation, "may use it before it is allocated by",
               "use it in the stream that allocates it, or wait for that stream first: "
               "cudaEventRecord in the one, and cudaStreamWaitEvent in the other.");
    for (uint32_t i = 0; i < lifetime->uses.count; i++) {
        if (lifetime->uses.items[i].operation.chain == use.operation.chain) {
            lifetime->uses.items[i] = use;
            return;
        }
    }
    ARRAY_PUSH(lifetime->uses, use);
}

static void on_access(void *state, const void *event)
{
    const struct access *access = event;
    note_use(state, access->region, access->site.line);
}

static void on_transfer(void *state, const void *event)
{
    const struct transfer *transfer = event;
    const struct lifetime_checker *checker = state;
    if (!checker->follows_all && !checker->follows_pools)
        return;
    note_use(state, transfer->from, 0);
    note_use(state, transfer->to, 0);
}

static void on_operation_begin(void *state, const void *event)
{
    struct lifetime_checker *checker = state;
    checker->current = *(const struct stream_operation *)event;
    checker->after = *checker->current.after;
    if (!checker->current.may_be_concurrent || checker->follows_all)
        return;
    checker->follows_all = true;
    if (!checker->follows_pools)
        events_listen_if_serial(checker->reporter->events, EVENT_ACCESS, on_access, checker);
}

static void on_allocation(void *state, const void *event)
{
    struct lifetime_checker *checker = state;
    struct region *region = (struct region *)event;
    if (!region->pool)
        return;
    struct lifetime *lifetime = lifetime_of(region);
    lifetime->allocation.operation = checker->current;
    ARRAY_PUSH(lifetime->uses, lifetime->allocation);
    if (!checker->follows_pools)
        events_listen(checker->reporter->events, EVENT_ACCESS, on_access, checker);
    checker->follows_pools = true;
}

static void on_release(void *state, const void *event)
{
    const struct release *release = event;
    const struct lifetime *lifetime = release->region->notes[NOTE_LIFETIME];
    struct pool_use freeing = {.operation = {.name = release->call, .place = release->place}};
    for (uint32_t i = 0; lifetime && i < lifetime->uses.count; i++) {
        if (is_complete_at(&lifetime->uses.items[i].operation, release->after))
            continue;
        report(state, release->region, &freeing, &lifetime->uses.items[i],
               "may free it before the end of",
               release->is_in_stream
                   ? "free it in the stream that uses it last, or wait for that stream first: "
                     "cudaEventRecord in the one, and cudaStreamWaitEvent in the other."
                   : "for memory from cudaMallocAsync, cudaFree does not wait for the GPU. Use "
                     "cudaFreeAsync in the same stream, or cudaStreamSynchronize first.");
        return;
    }
}

void lifetime_checker_start(struct reporter *reporter)
{
    struct lifetime_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    events_listen(reporter->events, EVENT_OPERATION_BEGIN, on_operation_begin, checker);
    events_listen(reporter->events, EVENT_ALLOCATION, on_allocation, checker);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(reporter->events, EVENT_RELEASE, on_release, checker);
}
