#include "grader/check/execution.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "grader/diagnosis/run.h"
#include "grader/support/text.h"

struct attendance {
    const struct execution_request *request;
    struct execution *execution;
};

static void keep(struct printed *printed, const char *bytes, size_t count, size_t slack)
{
    g_string_append_len(printed->text, bytes, (gssize)count);
    if (printed->text->len <= 2 * KEPT_HALF_BYTES + slack)
        return;
    size_t excess = printed->text->len - 2 * KEPT_HALF_BYTES;
    g_string_erase(printed->text, KEPT_HALF_BYTES, (gssize)excess);
    printed->omitted_bytes += excess;
}

char *printed_text(const struct printed *printed)
{
    g_autoptr(GString) text = g_string_new_len(printed->text->str, (gssize)printed->text->len);
    g_autofree char *count = text_count(printed->omitted_bytes);
    g_autofree char *gap = g_strdup_printf("\n[cs344 has left out %s bytes]\n", count);
    if (printed->omitted_bytes)
        g_string_insert(text, KEPT_HALF_BYTES, gap);
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

static void on_output(void *context, int descriptor, const char *bytes, size_t count)
{
    const struct attendance *attendance = context;
    struct execution *execution = attendance->execution;
    const struct check_observer *observer = &attendance->request->options->observer;
    if (attendance->request->is_second)
        return;
    keep(descriptor == STDOUT_FILENO ? &execution->out : &execution->err, bytes, count,
         KEPT_HALF_BYTES);
    if (observer->on_output)
        observer->on_output(observer->context, descriptor, bytes, count);
}

static bool on_tick(void *context, const GString *bytes)
{
    const struct attendance *attendance = context;
    struct records *records = &attendance->execution->records;
    const struct check_observer *observer = &attendance->request->options->observer;
    records_follow(records, bytes->str, bytes->len);
    const volatile sig_atomic_t *interrupt = attendance->request->options->interrupt;
    if (attendance->request->is_second)
        return false;
    if (observer->on_tick)
        observer->on_tick(observer->context,
                          records->progress.launches ? &records->progress : NULL);
    return interrupt && *interrupt;
}

static bool write_job(const struct execution_request *request, int file)
{
    const struct check_options *options = request->options;
    g_autofree struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .is_program = true,
        .seed = options->seed,
        .instruction_budget = request->budget,
        .last_launch = request->last_launch,
        .device_bytes = PROGRAM_DEVICE_BYTES,
        .device = options->device,
        .cores = request->debugger ? 0 : options->jobs,
        .is_fast = options->is_fast,
        .prints_to_terminal = options->prints_to_terminal,
        .is_debugged = request->debugger != NULL,
        .profile = options->profiles && !request->is_second,
        .card = options->card,
        .plays_card = *options->card.name,
    };
    for (; job->probe_count < request->probe_count; job->probe_count++)
        job->probes[job->probe_count] = request->probes[job->probe_count];
    job_set_foreign_roots(job, request->executable->toolkit->folder);
    return file >= 0 && pwrite(file, job, sizeof *job, 0) == sizeof *job;
}

static bool run_process(struct execution *execution, const struct execution_request *request,
                        const struct process_limits *limits, int job, GError **error)
{
    const struct executable *executable = request->executable;
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    if (request->prefix)
        g_strv_builder_addv(list, (const char **)request->prefix);
    g_strv_builder_add(list, executable->build.program);
    g_strv_builder_addv(list, (const char **)request->options->arguments);
    g_auto(GStrv) words = g_strv_builder_end(list);

    g_autofree char *overlay = g_strconcat(OVERLAY_VARIABLE "=", executable->build.folder, NULL);
    g_strv_builder_add_many(list, SUPERVISED_VARIABLE "=1", request->is_second ? overlay : NULL,
                            NULL);
    if (request->settings)
        g_strv_builder_addv(list, (const char **)request->settings);
    g_auto(GStrv) settings = g_strv_builder_end(list);

    struct attendance attendance = {request, execution};
    struct process process = {
        .words = (const char *const *)words,
        .folder = executable->build.folder,
        .working_folder = ".",
        .settings = (const char *const *)settings,
        .limits = *limits,
        .job_and_results = (const int[]){job, job},
        .attendant =
            &(struct process_attendant){request->input, request->options->keeps_stderr_apart,
                                        on_output, on_tick, &attendance},
        .debugger = request->debugger,
    };
    return process_run(&executable->supervision, &process, &execution->process, error);
}

bool execution_run(struct execution *execution, const struct execution_request *request,
                   GError **error)
{
    *execution = (struct execution){.out.text = g_string_new(NULL), .err.text = g_string_new(NULL)};
    struct process_limits limits = {
        .cpu_seconds = request->cpu_seconds,
        .memory_bytes = request->options->memory_bytes,
        .output_bytes = request->options->output_bytes,
    };
    int job = job_create_file(sizeof(struct job));
    bool has_run =
        write_job(request, job)
            ? run_process(execution, request, &limits, job, error)
            : fail(error, EXIT_CANNOT_GRADE, "cannot start the program: %s", g_strerror(errno));
    close(job);
    if (!has_run)
        return false;
    keep(&execution->out, "", 0, 0);
    keep(&execution->err, "", 0, 0);
    records_follow(&execution->records, execution->process.records->str,
                   execution->process.records->len);
    if (execution->records.trouble)
        return fail(error, EXIT_CANNOT_GRADE, "%s", execution->records.trouble);

    struct run run = {request->executable, &limits, &execution->process,
                      .records = &execution->records};
    execution->findings = run_findings(&run);
    execution->ran_away = run_ran_away(&run, execution->findings);
    return true;
}

void execution_clear(struct execution *execution)
{
    process_outcome_clear(&execution->process);
    records_clear(&execution->records);
    g_clear_pointer(&execution->findings, g_ptr_array_unref);
    if (execution->out.text) {
        g_string_free(execution->out.text, TRUE);
        g_string_free(execution->err.text, TRUE);
    }
    *execution = (struct execution){0};
}

struct totals_record execution_totals(const struct execution *execution)
{
    const struct records *records = &execution->records;
    return records->has_totals ? records->totals
                               : (struct totals_record){records->progress.warp_instructions,
                                                        .launches = records->progress.launches};
}
