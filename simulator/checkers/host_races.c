// race, between the host and the device: host code that uses pinned or managed memory while a
// kernel or an asynchronous copy may still be writing it, or changes what one may still be reading.
//
// The simulator finishes each operation at once, so the values would look right. To catch the host,
// the pages are closed until it has waited for the operation. Any fault, whether it is a race or
// only near one, opens its span until the next call of the runtime: see open_spans.c.
#include <sys/mman.h>

#include "simulator/checkers/checkers.h"
#include "simulator/checkers/watched_pages.h"

// Each operation opens and closes the pages of those before it, so they must be few.
enum { REMEMBERED_OPERATIONS = 64 };

struct host_race_checker {
    struct reporter *reporter;
    struct system_calls *system_calls;
    struct watched_pages pages;
    bool is_closed; // all of them

    struct stream_operation current;
    struct vector_clock at_its_end;
    bool signals_host;
    const struct place *host_function; // that has yet to run, or NULL
};

// With no job, nobody handles the faults.
static bool can_watch(const struct host_race_checker *checker, const struct region *region)
{
    return region && region_is_host_visible(region) && checker->reporter->job;
}

static const char *hint_for(const struct host_race_checker *checker,
                            const struct stream_operation *operation)
{
    if (checker->host_function)
        return "a host function or callback only takes its turn in the stream: the call that adds "
               "it does not wait. Call cudaStreamSynchronize first, or use the data in that "
               "function.";
    return operation->ignores_default_stream || operation->is_in_per_thread_stream
               ? "wait for the GPU first, with cudaStreamSynchronize on the stream of that call, "
                 "or cudaDeviceSynchronize. A wait for another stream does not cover it."
               : "wait for the GPU first, with cudaStreamSynchronize or cudaDeviceSynchronize.";
}

// `host` is NULL for a change that only a snapshot has shown.
static void report(const struct host_race_checker *checker, const struct span *span,
                   struct span_use *use, bool writes, const struct place *host)
{
    use->has_raced = true;
    if (!is_new_cause(checker->reporter, FINDING_RACE, (uintptr_t)use->operation.place, !writes))
        return;
    struct finding_record finding = new_finding(FINDING_RACE);
    if (host)
        finding_add_place(&finding, host, "the CPU %s it here", writes ? "uses" : "changes");
    unsigned call = finding_add_place(
        &finding, use->operation.place, "%s returns at once, and the GPU %s it some time later%s",
        use->operation.graph_launch ? "the launch of this graph" : "this call",
        writes ? "writes" : "reads", host ? "" : "; the CPU changes it without waiting for that");
    finding.cause_places = finding.place_count;
    if (checker->host_function)
        finding_add_place(&finding, checker->host_function, "this returns at once too");
    SET_TEXT(finding.message, "race on %s between the host and %s at {line:%u}",
             buffer_words(&finding, span->region->label).text, use->operation.name, call);
    SET_TEXT(finding.hint, "%s", hint_for(checker, &use->operation));
    send_finding(&finding);
}

// Comes before the simulator changes memory, or forgets a use.
static void open_and_compare(struct host_race_checker *checker)
{
    open_pages(&checker->pages);
    checker->is_closed = false;
    checker->system_calls->may_fail = false;
    for (uint32_t i = 0; i < checker->pages.spans.count; i++) {
        struct span *span = checker->pages.spans.items[i];
        bool writes = false;
        struct span_use *use = find_change(span, &writes);
        drop_guards(span);
        if (use)
            report(checker, span, use, writes, NULL);
    }
}

static void on_access(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    const struct access *access = event;
    if (!can_watch(checker, access->region))
        return;
    const struct memory_operation *memory = &access->site.instruction->memory;
    bool writes = access->kind != ACCESS_READ;
    if (memory->order == ORDER_VOLATILE || memory->system_scope) {
        checker->signals_host |= writes;
        return;
    }
    if (access->used_bytes) // the program asked for only a part of this load
        return;
    uint64_t bytes = access->bytes * (access->pattern == PATTERN_CONTIGUOUS ? WARP_SIZE : 1UL);
    FOR_EACH_LANE(lane, access->pattern == PATTERN_SCATTERED ? access->site.lanes : 1)
    watch_bytes(&checker->pages, &checker->current, access->region, access->offsets[lane], bytes,
                writes);
}

static void on_bytes_used(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    const struct bytes_used *use = event;
    if (can_watch(checker, use->region))
        watch_bytes(&checker->pages, &checker->current, use->region, use->offset, use->bytes,
                    use->writes);
}

static void on_fence(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    checker->signals_host |= ((const struct site *)event)->instruction->memory.system_scope;
}

static void on_transfer(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    const struct transfer *transfer = event;
    if (can_watch(checker, transfer->from))
        watch_bytes(&checker->pages, &checker->current, transfer->from, transfer->from_offset,
                    transfer->bytes, false);
    if (can_watch(checker, transfer->to))
        watch_bytes(&checker->pages, &checker->current, transfer->to, transfer->to_offset,
                    transfer->bytes, true);
}

static void on_operation_begin(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    const struct stream_operation *operation = event;
    open_and_compare(checker);
    checker->current = *operation;
    checker->at_its_end = *operation->after;
    checker->at_its_end.complete[operation->chain] = operation->serial;
    checker->signals_host = false;
    forget_uses(&checker->pages, &(struct vector_clock){0},
                operation->serial - (uint32_t)smaller(operation->serial, REMEMBERED_OPERATIONS));
}

// A host that polls a kernel's flag waits for it in a way that cannot be seen from here.
static void on_operation_end(void *state, const void *event)
{
    (void)event;
    struct host_race_checker *checker = state;
    if (checker->signals_host)
        forget_uses(&checker->pages, &checker->at_its_end, 0);
}

static void on_host_wait(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    open_and_compare(checker);
    forget_uses(&checker->pages, event, 0);
}

static void on_host_function(void *state, const void *event)
{
    ((struct host_race_checker *)state)->host_function = event;
}

static void on_host_resumes(void *state, const void *event)
{
    (void)event;
    struct host_race_checker *checker = state;
    if (checker->is_closed || !checker->pages.spans.count)
        return;
    // In this order, a thread that begins a system call is either counted here, or sees the flag.
    checker->system_calls->may_fail = true;
    checker->is_closed = !checker->system_calls->count;
    if (checker->is_closed)
        close_pages(&checker->pages);
}

static void check(const struct host_race_checker *checker, struct span *span,
                  const struct host_use *host)
{
    struct span_use *write = find_use(span, host->address, host->bytes, true);
    struct span_use *use =
        write || !host->writes ? write : find_use(span, host->address, host->bytes, false);
    if (use)
        report(checker, span, use, write, host->place);
}

static void on_system_call(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    for (uint32_t i = 0; i < checker->pages.spans.count; i++)
        check(checker, checker->pages.spans.items[i], event);
    open_and_compare(checker);
}

static void on_watched_use(void *state, const void *event)
{
    struct host_race_checker *checker = state;
    const struct host_use *use = event;
    for (uint32_t i = 0; i < checker->pages.spans.count; i++) {
        struct span *span = checker->pages.spans.items[i];
        if (span->poisoned.count && find_use(span, use->address, 1, true)) {
            check(checker, span, &(struct host_use){use->address, 1, use->writes, use->place});
            lift_poison(span);
        }
    }
}

// A fault does not say whether it was a write, so the access is tried again with reading allowed.
static void on_host_fault(void *state, const void *event)
{
    static _Thread_local struct {
        uintptr_t address;
        uint64_t changes;
    } previous;
    struct host_race_checker *checker = state;
    const struct host_fault *fault = event;
    uintptr_t address = fault->region->address + (uint64_t)fault->offset;
    struct span *span = can_watch(checker, fault->region) && !fault->region->freed
                            ? span_at(&checker->pages, fault->region, address)
                            : NULL;
    bool is_repeated = previous.address == address && previous.changes == checker->pages.changes;
    if (!span || (is_repeated && span->protection & PROT_WRITE)) // the protection was no trouble
        return;

    check(checker, span, &(struct host_use){address, 1, is_repeated, fault->place});
    bool write_would_race = !is_repeated && find_use(span, address, 1, false);
    protect_span(&checker->pages, span, write_would_race ? PROT_READ : PROT_READ | PROT_WRITE);
    guard_open_span(span);
    checker->is_closed = false;
    previous.address = address;
    previous.changes = checker->pages.changes;
    *fault->is_explained = *fault->may_resume = true;
}

void *host_race_checker_start(struct reporter *reporter, struct system_calls *system_calls)
{
    struct host_race_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    checker->system_calls = system_calls;
    events_listen_if_serial(reporter->events, EVENT_ACCESS, on_access, checker);
    events_listen(reporter->events, EVENT_BYTES_USED, on_bytes_used, checker);
    events_listen(reporter->events, EVENT_FENCE, on_fence, checker);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(reporter->events, EVENT_OPERATION_BEGIN, on_operation_begin, checker);
    events_listen(reporter->events, EVENT_OPERATION_END, on_operation_end, checker);
    events_listen(reporter->events, EVENT_HOST_RESUMES, on_host_resumes, checker);
    events_listen(reporter->events, EVENT_HOST_WAIT, on_host_wait, checker);
    events_listen(reporter->events, EVENT_HOST_FUNCTION, on_host_function, checker);
    events_listen(reporter->events, EVENT_WATCHED_USE, on_watched_use, checker);
    events_listen(reporter->events, EVENT_HOST_FAULT, on_host_fault, checker);
    events_listen(reporter->events, EVENT_SYSTEM_CALL, on_system_call, checker);
    return checker;
}
