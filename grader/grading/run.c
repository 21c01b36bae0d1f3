// Runs one case: makes its inputs, sets its limits, starts a worker and has the outcome judged.
#include <stdlib.h>
#include <string.h>

#include "grader/asan/start.h"
#include "grader/declaration/calls.h"
#include "grader/declaration/declaration.h"
#include "grader/diagnosis/places.h"
#include "grader/grading/judge.h"
#include "grader/sets/call.h"
#include "grader/sets/steps.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// What every case gets, and how that grows with it. docs/commands.md states these.
enum {
    INSTRUCTION_ALLOWANCE = 150000000,
    SLOWEST_INSTRUCTIONS_PER_SECOND = 2000000,
    HOST_SECONDS = 5,
    HOST_BYTES_PER_SECOND = 4 << 20,
    HOST_WORK_PER_SECOND = 200000000,
    GPU_SECONDS = 20,
    IDLE_SECONDS = 10,
    MEMORY_PER_CASE_BYTE = 8,
    FILE_BYTES = 64 << 20,
};

enum { THREAD_ORDERS = 1021 };

static uint64_t calls_bytes(const struct trial *trial)
{
    uint64_t bytes = 0;
    for (unsigned c = 0; c < trial->call_count; c++)
        bytes += call_bytes(&trial->calls[c]);
    return bytes;
}

static void set_limits(struct trial *trial, const struct run_request *request, struct job *job)
{
    const struct grade_options *options = trial->submission->options;
    double factor = options->limits.time_factor * MAX(request->budget_factor, 1);
    uint64_t bytes = calls_bytes(trial);
    bool is_on_gpu = trial->submission->executable.backend == BACKEND_GPU;
    uint64_t work = is_on_gpu ? 0 : set_work(options->set, request->test_case);
    double host_seconds = factor * (HOST_SECONDS + (double)bytes / HOST_BYTES_PER_SECOND +
                                    (double)work / HOST_WORK_PER_SECOND);

    job->instruction_budget = (uint64_t)(factor * (double)(INSTRUCTION_ALLOWANCE + work));
    trial->result->budget = job->instruction_budget;
    job->host_seconds = (uint32_t)MAX(host_seconds, 1);
    job->device_bytes = options->limits.memory_bytes / 2 + MEMORY_PER_CASE_BYTE * bytes;
    job->device_room = options->set->declaration ? options->set->declaration->device_room : 0;
    trial->limits = (struct process_limits){
        .cpu_seconds = job->host_seconds + 1 +
                       (unsigned)(job->instruction_budget / SLOWEST_INSTRUCTIONS_PER_SECOND),
        .idle_seconds = (unsigned)MAX(factor * IDLE_SECONDS, 1),
        .memory_bytes = options->limits.memory_bytes + MEMORY_PER_CASE_BYTE * bytes,
        .output_bytes = options->limits.output_bytes,
        .file_bytes = FILE_BYTES,
    };
    if (request->debugger)
        job->host_seconds = trial->limits.cpu_seconds = trial->limits.idle_seconds = 0;
    if (is_on_gpu) {
        // Whether the host spins or sleeps while it waits for a kernel is the driver's choice.
        trial->limits.cpu_seconds = (unsigned)(factor * GPU_SECONDS) + job->host_seconds;
        trial->limits.idle_seconds = trial->limits.cpu_seconds;
    }
}

static void describe_job(struct job *job, const struct submission *submission,
                         const struct run_request *request)
{
    const struct grade_options *options = submission->options;
    bool is_simulated = submission->executable.backend == BACKEND_SIMULATOR;
    // The submission can read its job, so it gets too little of a private seed to tell the rest.
    job->seed = options->seed % THREAD_ORDERS;
    job->device = options->device;
    job->timed_runs = request->timed_runs;
    job->is_fast = request->is_fast;
    job->measure_gpu_work = request->test_case->judges_gpu_work;
    job->has_loose_streams = submission->executable.build.has_loose_streams;
    job->profile = job->plays_card = options->profiled_card && is_simulated;
    if (job->profile || job->measure_gpu_work)
        job->card = *grade_card(options);
    job->trace = options->trace && is_simulated;
    job->is_debugged = request->debugger != NULL;
    for (; job->probe_count < request->probe_count; job->probe_count++)
        job->probes[job->probe_count] = request->probes[job->probe_count];
    job_set_foreign_roots(job, submission->lab->toolkit.folder);
}

// The inputs are held by now. Still to come are the outputs, twice, and the reference's scratch.
static bool host_has_room(const struct trial *trial)
{
    g_autofree char *table = NULL;
    if (!g_file_get_contents("/proc/meminfo", &table, NULL, NULL))
        return true;
    g_autofree char *kibibytes = text_capture("^MemAvailable: *(\\d+)", table);
    return !kibibytes || strtoull(kibibytes, NULL, 10) * 1024 > 2 * calls_bytes(trial);
}

static bool start_worker(struct trial *trial, const struct run_request *request, GError **error)
{
    const struct submission *submission = trial->submission;
    g_autofree struct job *job = g_new0(struct job, 1);
    describe_job(job, submission, request);
    set_limits(trial, request, job);

    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    if (request->prefix)
        g_strv_builder_addv(list, (const char **)request->prefix);
    g_strv_builder_add(list, submission->executable.build.program);
    g_auto(GStrv) words = g_strv_builder_end(list);
    g_autofree char *library = path_of_library(ASAN_LIBRARY);
    g_autofree char *setting = g_strconcat(ASAN_VARIABLE "=", library, NULL);
    struct process process = {
        .words = (const char *const *)words,
        .folder = submission->executable.build.folder,
        .settings = request->settings ? request->settings : (const char *[]){setting, NULL},
        .limits = trial->limits,
        .debugger = request->debugger,
    };
    struct supervision supervision = submission->executable.supervision;
    if (request->cancellable)
        supervision.cancellable = request->cancellable;
    if (!worker_run(&supervision, &process, job, trial->calls, trial->call_count, &trial->outcome,
                    error))
        return false;
    return !trial->outcome.records.trouble ||
           fail(error, EXIT_CANNOT_GRADE, "%s", trial->outcome.records.trouble);
}

static void keep_outcome(struct trial *trial, const struct run_request *request)
{
    struct case_result *result = trial->result;
    struct worker_outcome *outcome = &trial->outcome;
    if (outcome->process.output->len > 0) {
        GString *output = outcome->process.output;
        for (size_t i = 0; i < output->len; i++)
            output->str[i] = output->str[i] ? output->str[i] : '\1';
        result->printed = source_restore_names(trial->submission->executable.source, output->str);
    }
    struct executable *executable = &trial->submission->executable;
    if (outcome->records.trace->len > 0)
        result->trace =
            trace_from_records(executable, outcome->records.trace, trial->argument_names);
    const struct grade_options *options = trial->submission->options;
    result->profile = profile_from_records(executable, &outcome->records, grade_card(options),
                                           options->profiled_card != NULL);
    for (unsigned i = 0; result->profile && i < trial->calls->argument_count; i++) {
        const struct argument *argument = &trial->calls->arguments[i];
        result->profile->host_bytes += argument->on_host ? argument_bytes(argument) : 0;
    }
    result->elements = declaration_elements(options->set->declaration, trial->calls);
    result->records = outcome->records;
    outcome->records = (struct records){0};
    if (options->keep_calls && !request->call &&
        (options->only_case || result->findings->len > 0)) {
        struct call *shown = &trial->calls[trial->shown_call];
        result->call = g_memdup2(shown, sizeof *shown);
        shown->argument_count = 0;
    }
    if (request->call || result->call)
        result->outputs = g_steal_pointer(&outcome->outputs);
}

static bool run_trial(struct trial *trial, const struct run_request *request, GError **error)
{
    struct case_result *result = trial->result;
    if (request->test_case->tier == TIER_SCALE && !host_has_room(trial))
        result->reason = "this machine has too little free memory";
    else if (!start_worker(trial, request, error))
        return false;
    else if (trial->outcome.records.device_is_too_small)
        result->reason = "the GPU has too little free memory";

    if (result->reason) {
        result->status = CASE_SKIPPED;
        return true;
    }
    if (!trial_judge(trial, error))
        return false;
    keep_outcome(trial, request);
    return true;
}

static bool make_calls(struct trial *trial, const struct run_request *request, GError **error)
{
    const struct submission *submission = trial->submission;
    const struct grade_options *options = submission->options;
    for (unsigned c = 0; c < trial->call_count && !request->call; c++) {
        trial->calls[c] = (struct call){request->test_case, .index = c};
        if (!set_make_call(options->set, &submission->executable.supervision, &trial->calls[c],
                           options->seed, error))
            return false;
    }
    for (unsigned i = 0; i < trial->calls->argument_count; i++) {
        trial->calls->arguments[i].got = NULL;
        trial->argument_names[i] = submission_argument_name(submission, trial->calls, i);
        if (request->argument_names && !request->argument_names[i])
            request->argument_names[i] = g_strdup(trial->argument_names[i]);
    }
    return true;
}

struct case_result *submission_run(struct submission *submission, const struct run_request *request,
                                   GError **error)
{
    const struct test_case *test_case = request->test_case;
    g_autofree struct call *made = g_new0(struct call, MAX_CALLS);
    struct trial trial = {
        .submission = submission,
        .calls = request->call ? request->call : made,
        .call_count = request->call ? 1 : MIN(test_case->extra_calls + 1, MAX_CALLS),
        .result = case_result_new(test_case, submission->executable.backend),
    };
    if (set_goes_without(submission->options->set, submission->executable.source,
                         test_case->entry_point)) {
        case_result_add(trial.result, submission,
                        submission_lack(submission, test_case->entry_point));
        case_result_settle(trial.result);
    } else if (!make_calls(&trial, request, error) || !run_trial(&trial, request, error)) {
        g_clear_pointer(&trial.result, case_result_free);
    }
    worker_outcome_clear(&trial.outcome);
    for (unsigned c = 0; c < MAX_CALLS; c++)
        call_clear(&made[c]);
    return trial.result;
}
