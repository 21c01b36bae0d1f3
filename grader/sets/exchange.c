// Lays the inputs out in one memory file and makes room for the outputs in another. Both are
// sealed, so a submission can neither change its inputs there nor pull the outputs from under us.
#include "grader/sets/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/sets/call.h"
#include "grader/sets/compare.h"
#include "grader/support/error.h"

enum { JOB, RESULTS };
enum { ALIGNMENT = 1 << 16 }; // a multiple of every page size

struct exchange {
    struct job *job;
    struct call *calls;
    int files[2];
    uint64_t bytes[2];
};

uint64_t job_reserve(uint64_t *end, uint64_t bytes)
{
    uint64_t start = (*end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *end = start + bytes;
    return start;
}

void job_describe_call(const struct call *call, struct job_call *out, uint64_t *job_end,
                       uint64_t *results_end)
{
    out->launch = call->launch;
    out->argument_count = call->argument_count;
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *argument = &call->arguments[i];
        struct job_argument *described = &out->arguments[i];
        *described = (struct job_argument){
            .role = argument->role,
            .on_host = argument->on_host,
            .is_pinned = argument->is_pinned,
            .element_bytes = (uint32_t)element_bytes(argument->type),
            .misalignment = argument->misalignment,
            .scalar = argument->scalar,
            .bytes = argument_bytes(argument),
        };
        g_strlcpy(described->name, argument->name, sizeof described->name);
        if (role_has_contents(argument->role))
            described->contents_offset = job_reserve(job_end, described->bytes);
        if (role_is_output(argument->role))
            described->result_offset = job_reserve(results_end, described->bytes);
    }
}

enum direction { TO_FILE, FROM_FILE };

static bool transfer(enum direction direction, int file, char *data, size_t bytes, uint64_t offset)
{
    for (size_t done = 0; done < bytes;) {
        off_t at = (off_t)(offset + done);
        ssize_t count = direction == TO_FILE ? pwrite(file, data + done, bytes - done, at)
                                             : pread(file, data + done, bytes - done, at);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

// Gives the whole pages of a buffer back to the system. They read as zeros afterwards.
static void release_pages(char *data, size_t bytes)
{
    size_t skipped = -(uintptr_t)data % ALIGNMENT;
    if (bytes > skipped + ALIGNMENT)
        madvise(data + skipped, (bytes - skipped) / ALIGNMENT * ALIGNMENT, MADV_DONTNEED);
}

// The inputs move rather than being copied, so that they are not held twice while a worker runs.
static bool move_inputs(const struct exchange *exchange, enum direction direction)
{
    for (unsigned c = 0; c < exchange->job->call_count; c++) {
        for (unsigned i = 0; i < exchange->calls[c].argument_count; i++) {
            const struct job_argument *argument = &exchange->job->calls[c].arguments[i];
            char *contents = exchange->calls[c].arguments[i].contents;
            if (!role_has_contents(argument->role))
                continue;
            if (!transfer(direction, exchange->files[JOB], contents, argument->bytes,
                          argument->contents_offset))
                return false;
            if (direction == TO_FILE)
                release_pages(contents, argument->bytes);
        }
    }
    return true;
}

static bool prepare_files(struct exchange *exchange)
{
    for (int i = JOB; i <= RESULTS; i++) {
        exchange->files[i] = job_create_file(exchange->bytes[i]);
        if (exchange->files[i] < 0)
            return false;
    }
    return transfer(TO_FILE, exchange->files[JOB], (char *)exchange->job, sizeof(struct job), 0) &&
           move_inputs(exchange, TO_FILE) &&
           fcntl(exchange->files[JOB], F_ADD_SEALS, F_SEAL_WRITE) == 0;
}

static bool collect_outputs(const struct exchange *exchange, struct worker_outcome *outcome,
                            GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(exchange->files[RESULTS], FALSE, error);
    if (!file)
        return false;
    outcome->outputs = g_mapped_file_get_bytes(file);
    const char *outputs = g_mapped_file_get_contents(file);
    for (unsigned c = 0; c < MIN(outcome->records.calls_done, exchange->job->call_count); c++) {
        for (unsigned i = 0; i < exchange->calls[c].argument_count; i++) {
            const struct job_argument *argument = &exchange->job->calls[c].arguments[i];
            if (role_is_output(argument->role))
                exchange->calls[c].arguments[i].got = outputs + argument->result_offset;
        }
    }
    return true;
}

static bool run_with_files(const struct supervision *supervision, struct process process,
                           struct exchange *exchange, struct worker_outcome *outcome,
                           GError **error)
{
    if (!prepare_files(exchange))
        return fail(error, EXIT_CANNOT_GRADE, "cannot hand the inputs to the worker: %s",
                    g_strerror(errno));
    process.job_and_results = exchange->files;
    // The limit on files counts for memory files too.
    process.limits.file_bytes = MAX(process.limits.file_bytes, exchange->bytes[RESULTS]);
    bool has_run = process_run(supervision, &process, &outcome->process, error);
    move_inputs(exchange, FROM_FILE);
    if (!has_run)
        return false;
    records_parse(&outcome->records, outcome->process.records->str, outcome->process.records->len);
    return collect_outputs(exchange, outcome, error);
}

bool worker_run(const struct supervision *supervision, const struct process *process,
                struct job *job, struct call *calls, unsigned call_count,
                struct worker_outcome *outcome, GError **error)
{
    *outcome = (struct worker_outcome){0};
    // An empty file cannot be mapped.
    struct exchange exchange = {job, calls, .files = {-1, -1}, .bytes = {sizeof *job, 1}};
    job->call_count = call_count;
    for (unsigned c = 0; c < call_count; c++)
        job_describe_call(&calls[c], &job->calls[c], &exchange.bytes[JOB],
                          &exchange.bytes[RESULTS]);

    bool has_run = run_with_files(supervision, *process, &exchange, outcome, error);
    close(exchange.files[JOB]);
    close(exchange.files[RESULTS]);
    if (!has_run)
        worker_outcome_clear(outcome);
    return has_run;
}

void worker_outcome_clear(struct worker_outcome *outcome)
{
    process_outcome_clear(&outcome->process);
    records_clear(&outcome->records);
    g_clear_pointer(&outcome->outputs, g_bytes_unref);
}
