// Adds up what each line costs, for `cs344 profile` and for a set's requirements. It judges
// nothing.
#include <math.h>
#include <string.h>

#include "simulator/checkers/checkers.h"
#include "simulator/checkers/overlap.h"
#include "simulator/meter/meter.h"

enum { MAX_ROWS = 4000, MAX_LINE_ROWS = 3500, RECENT_ROWS = 1024, WATCHED_ARGUMENTS = 32 };

struct row {
    struct profile_record record;
    uint64_t launch;                     // the latest that did this
    uint64_t busiest_word, buffer_bytes; // within that launch
    source_line line;
    uint64_t stride_votes;
    struct {
        uint32_t value, doublings;
    } arguments[WATCHED_ARGUMENTS]; // a kernel's, word by word
};

struct profiler {
    const struct reporter *reporter;
    const struct card_model *card;
    struct row *recent[RECENT_ROWS]; // spares most costs the table
    struct table rows_by_key;
    ARRAY(struct row *) rows;
    struct row *kernel; // the running one's ACTIVITY_LAUNCH
    struct row surplus; // takes what there is no room for
    struct overlap *overlap;
    uint32_t kernel_count;

    struct row *operation; // of the one under way; NULL until it has done something
    uint64_t operation_bytes;
    double busy_until;
    struct run_record run;
};

// `*is_new` asks the caller to fill in the row's place.
static struct row *find_row(struct profiler *profiler, enum activity activity, const void *key,
                            size_t key_bytes, bool *is_new)
{
    struct row *row = table_get(&profiler->rows_by_key, activity, key, key_bytes);
    // Kernels and the host's calls keep some room, whatever the lines take.
    *is_new =
        !row && profiler->rows.count < (activity < ACTIVITY_LAUNCH ? MAX_LINE_ROWS : MAX_ROWS);
    if (*is_new) {
        row = allocate(1, sizeof *row);
        row->record.activity = activity;
        table_set(&profiler->rows_by_key, activity, key, key_bytes, row);
        ARRAY_PUSH(profiler->rows, row);
    }
    return row ? row : &profiler->surplus;
}

static struct row *device_row(struct profiler *profiler, enum activity activity, source_line line)
{
    const uint32_t key[] = {profiler->kernel->record.kernel, line};
    struct row **recent = &profiler->recent[(line * ACTIVITY_LAUNCH + activity) % RECENT_ROWS];
    if (*recent && (*recent)->line == line && (*recent)->record.activity == activity &&
        (*recent)->record.kernel == key[0])
        return *recent;
    bool is_new;
    struct row *row = *recent = find_row(profiler, activity, key, sizeof key, &is_new);
    if (is_new) {
        row->line = line;
        row->record.kernel = key[0];
        row->record.place = place_of_line(profiler->reporter, line, &(struct place){0});
    }
    return row;
}

static struct row *host_row(struct profiler *profiler, enum activity activity,
                            const struct place *place)
{
    bool is_new;
    struct row *row = find_row(profiler, activity, place->frames,
                               place->frame_count * sizeof *place->frames, &is_new);
    if (is_new)
        row->record.place = *place;
    return row;
}

// For a count of which each launch adds its largest.
static void add_largest(uint64_t *sum, uint64_t *largest, uint64_t count)
{
    *sum += larger(count, *largest) - *largest;
    *largest = larger(count, *largest);
}

static void on_cost(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct cost *cost = event;
    struct profile_counts *all = &profiler->kernel->record.counts;
    all->flops += cost->counts.flops;
    all->double_flops += cost->counts.double_flops;
    all->tensor_multiply_adds += cost->counts.tensor_multiply_adds;
    all->dram_bytes += cost->counts.dram_bytes;
    if (cost->activity >= ACTIVITY_BRANCH && !profiler->reporter->job->profile)
        return;

    struct row *row = device_row(profiler, cost->activity, cost->line);
    struct profile_record *record = &row->record;
    if (row->launch != profiler->kernel->launch) {
        row->launch = profiler->kernel->launch;
        row->busiest_word = row->buffer_bytes = 0;
    }
    profile_counts_add(&record->counts, &cost->counts);
    add_largest(&record->counts.busiest_word, &row->busiest_word, cost->counts.busiest_word);
    add_largest(&record->counts.buffer_bytes, &row->buffer_bytes, cost->counts.buffer_bytes);
    vote(&record->counts.stride, &row->stride_votes, cost->counts.stride, cost->stride_votes);
    demand_add(&record->demand, &cost->demand, 1);
    if (cost->sample && cost->sample->cost > record->sample.cost)
        record->sample = *cost->sample;
}

static void on_launch_measured(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct measured_launch *measured = event;
    const struct launch_model *model = &measured->model;
    struct profile_record *record = &profiler->kernel->record;
    record->counts.instructions += measured->launch->instructions;
    record->counts.span += measured->span;
    record->counts.shared_span = larger(record->counts.shared_span, measured->shared_span);

    struct kernel_estimate *estimate = &record->estimate;
    struct demand demand = estimate->model.demand;
    double time = measured->estimate.microseconds;
    double overhead = measured->launch->is_child ? profiler->card->graph_start_microseconds
                                                 : launch_microseconds(profiler->card);
    if (time > estimate->longest) {
        estimate->longest = time;
        estimate->model = *model;
    }
    demand_add(&demand, &model->demand, 1);
    estimate->model.demand = demand;
    estimate->on_card += time;
    estimate->alone += time + overhead;
    estimate->in_run += measured->warm_microseconds;
    estimate->on_full_card += measured->full_card_microseconds;
    for (int bound = 0; bound < BOUND_COUNT; bound++)
        estimate->bounds[bound] += measured->estimate.bounds[bound];
    estimate->bounds[BOUND_LAUNCHES] += overhead;
}

static void watch_arguments(struct row *row, const struct launch *launch, const uint8_t *bytes)
{
    uint32_t words = launch->kernel->parameter_bytes / sizeof(uint32_t), value;
    for (uint32_t i = 0; i < smaller(words, WATCHED_ARGUMENTS); i++) {
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        bool has_doubled = value && value == 2 * row->arguments[i].value;
        row->arguments[i].doublings = has_doubled ? row->arguments[i].doublings + 1 : 0;
        row->arguments[i].value = value;
        row->record.estimate.doublings =
            (uint32_t)larger(row->record.estimate.doublings, row->arguments[i].doublings);
    }
}

static void on_launch_begin(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct launch *launch = event;
    const char *symbol = launch->kernel->syntax->name;
    bool is_new;
    struct row *row = find_row(profiler, ACTIVITY_LAUNCH, symbol, strlen(symbol), &is_new);
    if (is_new) {
        row->record.kernel = profiler->kernel_count++;
        row->record.place = *launch->place;
        SET_TEXT(row->record.kernel_name, "%s", launch->name);
    }
    profiler->kernel = row;
    profiler->operation = profiler->operation ? profiler->operation : row;
    row->launch = launch->serial;
    watch_arguments(row, launch, profiler->reporter->program->parameters->bytes);
    overlap_note(profiler->overlap, STAGE_KERNEL, 0, NULL);

    struct profile_counts *counts = &row->record.counts;
    uint64_t blocks = launch_block_count(launch), threads = launch_block_threads(launch);
    counts->times++;
    counts->blocks += blocks;
    counts->threads += blocks * threads;
    counts->warps += blocks * (round_up(threads, WARP_SIZE) / WARP_SIZE);
}

static bool is_on_device(const struct region *region)
{
    return region && region->label->kind != REGION_PINNED;
}

static void on_transfer(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct transfer *transfer = event;
    bool to_device = is_on_device(transfer->to), from_device = is_on_device(transfer->from);
    if (!to_device && !from_device)
        return;
    enum activity activity = !transfer->from && !transfer->host_source ? ACTIVITY_MEMSET
                             : !from_device                            ? ACTIVITY_COPY_TO_DEVICE
                             : !to_device                              ? ACTIVITY_COPY_TO_HOST
                                                                       : ACTIVITY_COPY_ON_DEVICE;
    struct row *row = host_row(profiler, activity, transfer->place);
    // A copy of several rows is several transfers, but one call.
    row->record.counts.times += !profiler->operation || !row->record.counts.times;
    row->record.counts.bytes += transfer->bytes;
    profiler->operation = profiler->operation ? profiler->operation : row;
    profiler->operation_bytes += transfer->bytes;
    if (activity == ACTIVITY_COPY_TO_DEVICE || activity == ACTIVITY_COPY_TO_HOST)
        overlap_note(profiler->overlap,
                     activity == ACTIVITY_COPY_TO_HOST ? STAGE_COPY_OUT : STAGE_COPY_IN,
                     transfer->bytes, &row->record.counts.overlapped_bytes);
}

static void send_operation(struct profiler *profiler, const struct operation_record *operation)
{
    if (profiler->run.operations++ < MAX_OPERATIONS && profiler->reporter->job->profile &&
        operation->activity >= ACTIVITY_LAUNCH)
        channel_send(RECORD_OPERATION, operation, sizeof *operation);
}

static void on_operation_end(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct stream_operation *operation = event;
    struct run_record *run = &profiler->run;
    if (!profiler->operation)
        return;
    struct profile_record *record = &profiler->operation->record;
    double time = operation->end - operation->start;
    record->microseconds += time;
    *(record->activity == ACTIVITY_COPY_TO_DEVICE ? &run->copies_in
      : record->activity == ACTIVITY_COPY_TO_HOST ? &run->copies_out
                                                  : &run->kernels) += time;
    run->hidden += fmax(fmin(profiler->busy_until, operation->end) - operation->start, 0);
    profiler->busy_until = fmax(profiler->busy_until, operation->end);
    run->microseconds = fmax(run->microseconds, operation->end + profiler->card->wait_microseconds);
    send_operation(profiler, &(struct operation_record){
                                 record->activity, record->kernel, (uint32_t)operation->device,
                                 operation->stream, profiler->operation_bytes, operation->start,
                                 operation->end});
    profiler->operation = NULL;
    profiler->operation_bytes = 0;
}

static void on_allocation(void *checker, const void *event)
{
    const struct region *region = event;
    if (!region->label->allocated_at || region->label->kind == REGION_HEAP)
        return;
    struct row *row = host_row(checker, ACTIVITY_ALLOCATION, region->label->allocated_at);
    row->record.counts.times++;
    row->record.counts.bytes += region->size;
}

static void on_host_delay(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct host_delay *delay = event;
    host_row(profiler, ACTIVITY_ALLOCATION, delay->region->label->allocated_at)
        ->record.microseconds += delay->end - delay->start;
    profiler->run.microseconds = fmax(profiler->run.microseconds, delay->end);
    send_operation(profiler,
                   &(struct operation_record){ACTIVITY_ALLOCATION, .bytes = delay->region->size,
                                              delay->start, delay->end});
}

static void on_finish(void *checker, const void *event)
{
    (void)event;
    const struct profiler *profiler = checker;
    for (uint32_t i = 0; i < profiler->rows.count; i++)
        channel_send(RECORD_PROFILE, &profiler->rows.items[i]->record,
                     sizeof(struct profile_record));
    channel_send(RECORD_RUN, &profiler->run, sizeof profiler->run);
}

void profile_checker_start(struct reporter *reporter, const struct card_model *card)
{
    struct events *events = reporter->events;
    struct profiler *profiler = allocate(1, sizeof *profiler);
    profiler->reporter = reporter;
    profiler->card = card;
    profiler->overlap = overlap_start(events);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch_begin, profiler);
    events_listen(events, EVENT_COST, on_cost, profiler);
    events_listen(events, EVENT_LAUNCH_MEASURED, on_launch_measured, profiler);
    events_listen(events, EVENT_TRANSFER, on_transfer, profiler);
    events_listen(events, EVENT_OPERATION_END, on_operation_end, profiler);
    events_listen(events, EVENT_ALLOCATION, on_allocation, profiler);
    events_listen(events, EVENT_HOST_DELAY, on_host_delay, profiler);
    events_listen(events, EVENT_FINISH, on_finish, profiler);
}
