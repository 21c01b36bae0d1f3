// Lays out a batch in the two memory files of job.h. At gigabytes a call, each step that touches
// the data runs on all cores, and the files serve one worker after the other.
#include "grader/bench/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/bench/machine.h"
#include "grader/sets/call.h"
#include "grader/sets/exchange.h"
#include "grader/sets/steps.h"
#include "grader/support/error.h"

enum { JOB, RESULTS };

// The times of a large case vary least, and its inputs take longest to make.
enum { RUNS_IF_SMALL = 51, RUNS_IF_LARGE = 11, LARGE_BYTES = 100000000 };

// A worker gets this much time, and more for moving the data.
enum { BASE_SECONDS = 60, BYTES_PER_SECOND = 200 << 20 };
static const uint64_t submission_memory_bytes = 4ULL << 30;

struct making {
    struct batch *batch;
    const struct batch_request *request;
    GError *errors[MAX_BENCH_CALLS];
};

// Passes on the first of those that the threads had, and clears them all.
static bool have_succeeded(GError **errors, GError **error)
{
    GError *first = NULL;
    for (unsigned i = 0; i < MAX_BENCH_CALLS; i++) {
        first = first ? first : g_steal_pointer(&errors[i]);
        g_clear_error(&errors[i]);
    }
    if (first)
        g_propagate_error(error, first);
    return !first;
}

static bool make_call(struct making *making, unsigned index)
{
    const struct batch_request *request = making->request;
    struct call *call = &making->batch->calls[index];
    call->test_case = request->test_case;
    return set_make_call(request->set, request->supervision, call, request->seed + index,
                         &making->errors[index]);
}

static void make_call_and_answer(unsigned index, void *context)
{
    struct making *making = context;
    struct batch *batch = making->batch;
    if (index == 0 || make_call(making, index))
        set_run_reference(batch->set, batch->supervision, &batch->calls[index],
                          &batch->reference_microseconds[index], &making->errors[index]);
}

// From the size of the first call, decides how many there will be.
static void plan(struct batch *batch, const struct batch_request *request)
{
    uint64_t bytes = 1;
    for (unsigned i = 0; i < batch->calls[0].argument_count; i++) {
        const struct argument *argument = &batch->calls[0].arguments[i];
        bool is_output = role_is_output(argument->role);
        if (!is_output && !role_has_contents(argument->role))
            continue;
        bytes += argument_bytes(argument);
        if (!argument->on_host)
            *(is_output ? &batch->bytes_written : &batch->bytes_read) += argument_bytes(argument);
        if (argument->is_pinned)
            *(is_output ? &batch->bytes_to_host : &batch->bytes_to_device) +=
                argument_bytes(argument);
        batch->row_step = MAX(batch->row_step, argument->row_step);
    }

    unsigned usual_runs = bytes > LARGE_BYTES ? RUNS_IF_LARGE : RUNS_IF_SMALL;
    batch->runs_wanted = request->runs ? request->runs : usual_runs;
    // An input is held twice while it moves to its file or its buffer, and an output as expected
    // and as got.
    uint64_t fitting = MIN(request->memory_bytes / (2 * bytes), MAX_BENCH_CALLS);
    batch->call_count =
        fitting < 2 ? 0 : (unsigned)MIN(fitting, 1 + batch->runs_wanted - request->runs_so_far);
}

static size_t layout_bytes(const struct batch *batch)
{
    return sizeof(struct bench_job) + batch->call_count * sizeof(struct job_call);
}

static bool map_file(struct batch *batch, int which, int protection)
{
    // A file cannot be sealed against writing while it has any shared mapping.
    int sharing = protection & PROT_WRITE ? MAP_SHARED : MAP_PRIVATE;
    void *memory =
        mmap(NULL, batch->file_bytes[which], protection, sharing, batch->files[which], 0);
    batch->mappings[which] = memory == MAP_FAILED ? NULL : memory;
    return memory != MAP_FAILED;
}

static void move_inputs(unsigned index, void *context)
{
    struct batch *batch = context;
    for (unsigned i = 0; i < batch->calls[index].argument_count; i++) {
        struct argument *argument = &batch->calls[index].arguments[i];
        const struct job_argument *place = &batch->layout->calls[index].arguments[i];
        if (argument->contents)
            memcpy(batch->mappings[JOB] + place->contents_offset, argument->contents, place->bytes);
        g_clear_pointer(&argument->contents, g_free);
    }
}

// Both files are sealed, so a submission can neither change the inputs that it is judged by nor
// pull the outputs from under us.
static bool write_files(struct batch *batch, const struct batch_request *request)
{
    struct job job = request->job;
    size_t probes_bytes = 0;
    const void *probes = g_bytes_get_data(request->probes, &probes_bytes);
    uint64_t *ends = batch->file_bytes;
    ends[JOB] = sizeof job;
    ends[RESULTS] = sizeof(struct bench_results);
    job.bench_offset = job_reserve(&ends[JOB], layout_bytes(batch));

    batch->layout = g_malloc0(layout_bytes(batch));
    batch->layout->probes_offset = job_reserve(&ends[JOB], probes_bytes);
    batch->layout->measure_card = request->measure_card;
    batch->layout->call_count = batch->call_count;
    for (unsigned c = 0; c < batch->call_count; c++)
        job_describe_call(&batch->calls[c], &batch->layout->calls[c], &ends[JOB], &ends[RESULTS]);

    for (int which = JOB; which <= RESULTS; which++) {
        batch->files[which] = job_create_file(ends[which]);
        if (batch->files[which] < 0 || !map_file(batch, which, PROT_READ | PROT_WRITE))
            return false;
    }
    memcpy(batch->mappings[JOB], &job, sizeof job);
    memcpy(batch->mappings[JOB] + job.bench_offset, batch->layout, layout_bytes(batch));
    memcpy(batch->mappings[JOB] + batch->layout->probes_offset, probes, probes_bytes);
    on_all_cores(batch->call_count, move_inputs, batch);
    munmap(g_steal_pointer(&batch->mappings[JOB]), ends[JOB]);
    return fcntl(batch->files[JOB], F_ADD_SEALS, F_SEAL_WRITE) == 0 &&
           map_file(batch, JOB, PROT_READ);
}

struct batch *batch_make(const struct batch_request *request, GError **error)
{
    struct batch *batch = g_new0(struct batch, 1);
    batch->set = request->set;
    batch->files[JOB] = batch->files[RESULTS] = -1;
    batch->supervision = request->supervision;
    struct making making = {batch, .request = request};
    if (make_call(&making, 0)) {
        plan(batch, request);
        if (batch->call_count == 0)
            return batch;
        on_all_cores(batch->call_count, make_call_and_answer, &making);
    }
    if (have_succeeded(making.errors, error) &&
        (write_files(batch, request) ||
         fail(error, EXIT_CANNOT_GRADE, "cannot hand the inputs to the worker: %s",
              g_strerror(errno))))
        return batch;
    batch_free(batch);
    return NULL;
}

void batch_free(struct batch *batch)
{
    for (unsigned c = 0; c < MAX_BENCH_CALLS; c++)
        call_clear(&batch->calls[c]);
    for (int which = JOB; which <= RESULTS; which++) {
        if (batch->mappings[which])
            munmap(batch->mappings[which], batch->file_bytes[which]);
        if (batch->files[which] >= 0)
            close(batch->files[which]);
    }
    g_free(batch->layout);
    g_free(batch);
}

// The right answers of one file must not be there for the next.
static void poison_outputs(unsigned index, void *context)
{
    const struct batch *batch = context;
    const struct job_call *call = &batch->layout->calls[index];
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct job_argument *place = &call->arguments[i];
        if (role_is_output(place->role))
            memset(batch->mappings[RESULTS] + place->result_offset, POISON_BYTE, place->bytes);
    }
}

static bool is_time(double microseconds)
{
    const double a_day = 86400e6;
    return microseconds >= 0 && microseconds < a_day;
}

// The worker shares a process with the submission, so nothing in its account is taken on trust.
static void validate(struct bench_results *results, unsigned call_count)
{
    results->trouble[sizeof results->trouble - 1] = '\0';
    results->calls_returned = MIN(results->calls_returned, call_count);
    results->calls_done = MIN(results->calls_done, call_count);
    for (unsigned c = 0; c < results->calls_done; c++) {
        bool is_sound = laps_total(&results->laps[c]) > 0;
        for (int lap = 0; lap < MAX_LAPS; lap++)
            is_sound = is_sound && is_time(results->laps[c].microseconds[lap]);
        if (!is_sound)
            results->calls_done = results->calls_returned = c;
    }
    const struct card_speed *card = &results->card;
    if (!(card->read_bytes_per_microsecond >= 1 && card->copy_bytes_per_microsecond >= 1 &&
          isfinite(card->read_bytes_per_microsecond + card->copy_bytes_per_microsecond +
                   card->flops_per_microsecond + card->tensor_flops_per_microsecond +
                   card->to_device_bytes_per_microsecond + card->to_host_bytes_per_microsecond) &&
          is_time(card->empty_kernel_microseconds)))
        results->card = (struct card_speed){0};
}

// A GPU that cannot even start is reported in a record, as in any other job.
static void add_trouble_at_start(struct bench_results *results, const GString *stream)
{
    struct records records;
    records_parse(&records, stream->str, stream->len);
    if (records.trouble || records.device_is_too_small)
        g_strlcpy(results->trouble, records.trouble ? records.trouble : "the GPU's memory is full",
                  sizeof results->trouble);
    records_clear(&records);
}

bool batch_run(struct batch *batch, const struct supervision *supervision, const char *program,
               const char *folder, struct bench_results *results, enum broken_limit *broken_limit,
               GError **error)
{
    memset(batch->mappings[RESULTS], 0, sizeof *results);
    on_all_cores(batch->call_count, poison_outputs, batch);

    uint64_t bytes = batch->file_bytes[JOB] + batch->file_bytes[RESULTS];
    struct process process = {.words = (const char *const[]){program, NULL},
                              .folder = folder,
                              .limits = tool_limits,
                              .job_and_results = batch->files};
    process.limits.cpu_seconds = BASE_SECONDS + (unsigned)(bytes / BYTES_PER_SECOND);
    process.limits.memory_bytes = 2 * bytes + submission_memory_bytes;
    struct process_outcome outcome;
    if (!process_run(supervision, &process, &outcome, error))
        return false;
    *broken_limit = outcome.broken_limit;
    memcpy(results, batch->mappings[RESULTS], sizeof *results);
    validate(results, batch->call_count);
    add_trouble_at_start(results, outcome.records);
    process_outcome_clear(&outcome);
    return true;
}

struct checking {
    const struct batch *batch;
    bool is_right[MAX_BENCH_CALLS];
    GError *errors[MAX_BENCH_CALLS];
};

static void check_call(unsigned index, void *context)
{
    struct checking *checking = context;
    const struct batch *batch = checking->batch;
    struct call call = batch->calls[index];
    for (unsigned i = 0; i < call.argument_count; i++) {
        const struct job_argument *place = &batch->layout->calls[index].arguments[i];
        if (role_has_contents(place->role))
            call.arguments[i].contents = batch->mappings[JOB] + place->contents_offset;
        if (role_is_output(place->role))
            call.arguments[i].got = batch->mappings[RESULTS] + place->result_offset;
    }
    struct mismatch mismatch;
    checking->is_right[index] =
        set_compare(batch->set, batch->supervision, &call, &mismatch, &checking->errors[index]) &&
        !mismatch.output;
}

bool batch_first_wrong(const struct batch *batch, unsigned count, unsigned *first, GError **error)
{
    struct checking checking = {.batch = batch};
    on_all_cores(count, check_call, &checking);
    for (*first = 0; *first < count && checking.is_right[*first];)
        ++*first;
    return have_succeeded(checking.errors, error);
}
