// Numbers the launches of each kernel, so that a finding can say which of how many it came in.
#include <string.h>

#include "simulator/checkers/checkers.h"

struct kernel_count {
    struct launch_record latest;
    bool has_finding;
};

struct launch_checker {
    struct reporter *reporter;
    struct table counts; // by a kernel's symbol, which is the same on each device
    ARRAY(struct kernel_count *) with_findings;
    struct kernel_count *running;
    uint64_t findings; // when it began
    bool is_cut_short; // a kernel has failed, and with it every launch that was to follow
};

static void on_launch_begin(void *state, const void *event)
{
    struct launch_checker *checker = state;
    const struct launch *launch = event;
    const char *symbol = launch->kernel->syntax->name;
    struct kernel_count *count = table_get(&checker->counts, 0, symbol, strlen(symbol));
    if (!count) {
        count = allocate(1, sizeof *count);
        count->latest.kernel_id = checker->counts.count;
        SET_TEXT(count->latest.kernel, "%s", launch->name);
        table_set(&checker->counts, 0, symbol, strlen(symbol), count);
    }
    count->latest.number++;
    checker->running = count;
    checker->findings = channel_finding_count();
    channel_set_launch(&count->latest);
    table_set(&checker->reporter->launched, (uintptr_t)launch->place, &launch->kernel->number,
              sizeof launch->kernel->number, checker);
}

static void on_launch_end(void *state, const void *event)
{
    (void)event;
    struct launch_checker *checker = state;
    channel_set_launch(NULL);
    if (checker->running->has_finding || checker->findings == channel_finding_count())
        return;
    checker->running->has_finding = true;
    ARRAY_PUSH(checker->with_findings, checker->running);
}

static void on_fault(void *state, const void *event)
{
    ((struct launch_checker *)state)->is_cut_short |= ((const struct fault *)event)->is_fatal;
}

static void on_texture_fault(void *state, const void *event)
{
    ((struct launch_checker *)state)->is_cut_short |=
        ((const struct texture_fault *)event)->kind != TEXTURE_OTHER_GEOMETRY;
}

static void on_sync_error(void *state, const void *event)
{
    ((struct launch_checker *)state)->is_cut_short |=
        ((const struct sync_error *)event)->kind == SYNC_DEADLOCK;
}

static void on_halt(void *state, const void *event)
{
    (void)event;
    ((struct launch_checker *)state)->is_cut_short = true;
}

static void on_finish(void *state, const void *event)
{
    (void)event;
    const struct launch_checker *checker = state;
    for (uint32_t i = 0; i < checker->with_findings.count && !checker->is_cut_short; i++)
        channel_send(RECORD_LAST_LAUNCH, &checker->with_findings.items[i]->latest,
                     sizeof(struct launch_record));
}

void launch_checker_start(struct reporter *reporter)
{
    struct launch_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch_begin, checker);
    events_listen(reporter->events, EVENT_LAUNCH_END, on_launch_end, checker);
    events_listen(reporter->events, EVENT_FAULT, on_fault, checker);
    events_listen(reporter->events, EVENT_TEXTURE_FAULT, on_texture_fault, checker);
    events_listen(reporter->events, EVENT_SYNC_ERROR, on_sync_error, checker);
    events_listen(reporter->events, EVENT_HALT, on_halt, checker);
    events_listen(reporter->events, EVENT_FINISH, on_finish, checker);
}
