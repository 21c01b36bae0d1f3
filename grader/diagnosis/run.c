#include "grader/diagnosis/run.h"

#include <inttypes.h>
#include <signal.h>

#include "grader/diagnosis/early_return.h"
#include "grader/diagnosis/places.h"
#include "grader/diagnosis/slips.h"
#include "grader/support/text.h"

static struct finding *ending(struct finding *finding, const char *hint)
{
    finding->hint = g_strdup(hint);
    finding->ends_case = true;
    return finding;
}

static struct finding *explain_broken_limit(const struct run *run)
{
    static const struct {
        enum finding_kind kind;
        const char *hint;
        const char *option; // of a whole program's check
    } limits[] = {
        [LIMIT_TIME] = {FINDING_TIMEOUT, "look for a loop whose condition never becomes false.",
                        NULL},
        [LIMIT_IDLE] = {FINDING_TIMEOUT, "it sleeps, or waits for something that never happens.",
                        NULL},
        [LIMIT_MEMORY] = {FINDING_CRASH,
                          "look for an allocation in a loop, or a size that is far too large.",
                          "--max-memory"},
        [LIMIT_OUTPUT] = {FINDING_CRASH, "look for a loop that never ends, or print less.",
                          "--max-output"},
    };
    enum broken_limit limit = run->process->broken_limit;
    if (limit == LIMIT_NONE)
        return NULL;
    g_autofree char *words = process_limit_words(limit, run->limits);
    const char *option = source_is_program(run->executable->source) ? limits[limit].option : NULL;
    g_autofree char *hint = g_strconcat(limits[limit].hint, option ? " If it is meant, " : NULL,
                                        option, " raises the limit.", NULL);
    struct finding *finding = finding_new(limits[limit].kind, "the program was stopped %s", words);
    // The figure in the message grows with the case.
    g_free(finding->cause);
    finding->cause = g_strdup(limits[limit].hint);
    return ending(finding, hint);
}

static struct finding *explain_silent_end(const struct run *run)
{
    int signal = run->process->signal;
    if (signal == SIGKILL)
        return ending(finding_new(FINDING_CRASH, "the program was killed"),
                      "the system does that when it runs out of memory.");
    if (signal)
        return ending(finding_new(FINDING_CRASH, "the program died of signal %d (%s)", signal,
                                  g_strsignal(signal)),
                      "look for a write past the end of a host array.");
    if (!run->records->is_garbled)
        return NULL;
    return ending(finding_new(FINDING_CRASH, "the program damaged its report to cs344"),
                  "look for a stray write in host code, or to a file that you did not open.");
}

// A process that is stopped for breaking a limit knows where it was, but takes it for a timeout.
static void adopt_location(struct finding *limit, const struct finding *timeout)
{
    for (unsigned i = 0; i < timeout->locations->len; i++) {
        const struct location *location = finding_location(timeout, i);
        finding_locate(limit, location->file, location->line, NULL);
    }
}

static void add(const struct run *run, GPtrArray *findings, struct finding *finding)
{
    if (!finding)
        return;
    finding->backend = run->executable->backend;
    // A wild address that was computed from an undefined value follows from it.
    if (kind_is_memory_fault(finding->kind) &&
        finding_list_error(findings, FINDING_UNINITIALIZED_READ))
        finding->rank = kind_rank(FINDING_UNINITIALIZED_READ) + 1;
    slips_explain(finding, run->executable->source, run->records->kernels);
    g_ptr_array_add(findings, finding);
}

static bool is_host_crash(const struct finding_record *record)
{
    return record->kind == FINDING_CRASH && !*record->places[0].file;
}

// Whether host code failed, by an assertion, a signal or its status, with no error to explain it.
static bool fails_unexplained(const struct run *run)
{
    bool fails = run->process->exit_code != 0;
    for (unsigned i = 0; i < run->records->findings->len; i++) {
        const struct finding_record *record =
            &g_array_index(run->records->findings, struct finding_record, i);
        if (record->severity == SEVERITY_ERROR && !is_host_crash(record))
            return false;
        fails |= is_host_crash(record);
    }
    return fails && run->process->broken_limit == LIMIT_NONE && !run->process->was_interrupted;
}

// Garbage that the host was given is the likely cause. It is not certain, so these come last,
// where they rank first but do not make an echo of the crash.
static void blame_garbage(const struct run *run, GPtrArray *findings, const GPtrArray *suspects)
{
    for (unsigned i = 0; i < suspects->len; i++) {
        struct finding *finding = suspects->pdata[i];
        g_autofree char *message = finding->message;
        finding->message = g_strconcat(message, ". The host code then fails", NULL);
        finding->is_error = true;
        add(run, findings, finding);
    }
}

// How often a kernel was launched in all, or 0 if the run ended before the program meant it to.
static uint64_t launch_count(const struct run *run, const struct launch_record *launch)
{
    bool ended_early = run->process->broken_limit != LIMIT_NONE || run->records->positions->len > 0;
    for (unsigned i = 0; i < run->records->findings->len; i++)
        ended_early |= g_array_index(run->records->findings, struct finding_record, i).ends_case;
    for (unsigned i = 0; i < run->records->last_launches->len && !ended_early; i++) {
        const struct launch_record *last =
            &g_array_index(run->records->last_launches, struct launch_record, i);
        if (last->kernel_id == launch->kernel_id && last->number >= launch->number)
            return last->number;
    }
    return 0;
}

static void add_launch(const struct run *run, struct finding *finding,
                       const struct finding_record *record)
{
    uint64_t number = record->launch.number, count = launch_count(run, &record->launch);
    // One launch is no more to blame than another for what the file lacks, or for their number.
    if (number == 0 || MAX(number, count) < 2 || record->is_in_host_loop ||
        record->kind == FINDING_UNSUPPORTED || record->kind == FINDING_COMPILE_ERROR)
        return;
    finding->launch = (struct finding_launch){text_printable(record->launch.kernel), number, count};
    g_autofree char *kernel = g_strconcat("kernel ", finding->launch.kernel, NULL);
    GString *message = g_string_new(finding->message);
    bool ends_with_kernel = g_str_has_suffix(message->str, kernel);
    g_string_append_printf(message, " (%slaunch %" PRIu64, ends_with_kernel ? "" : "found in ",
                           number);
    if (count)
        g_string_append_printf(message, " of %" PRIu64, count);
    if (!ends_with_kernel)
        g_string_append_printf(message, " of %s", kernel);
    g_free(finding->message);
    finding->message = g_string_free(g_string_append_c(message, ')'), FALSE);
}

GPtrArray *run_findings(const struct run *run)
{
    GPtrArray *findings = finding_list_new();
    struct finding *limit = explain_broken_limit(run);
    bool is_program = source_is_program(run->executable->source);
    bool needs_cause = fails_unexplained(run);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    if (is_program)
        run->executable->modules = run->records->modules;
    for (unsigned i = 0; i < run->records->findings->len; i++) {
        const struct finding_record *record =
            &g_array_index(run->records->findings, struct finding_record, i);
        struct finding *finding = finding_from_record(run->executable, record, run->argument_names);
        add_launch(run, finding, record);
        if (record->severity == SEVERITY_ERROR_IF_WRONG)
            finding->is_error =
                run->output_is_wrong || (needs_cause && record->kind == FINDING_MEMSET_VALUE);
        if (limit && finding->kind == FINDING_TIMEOUT) {
            adopt_location(limit, finding);
            finding_unref(finding);
        } else if (record->unless_returned && may_be_early_return(finding)) {
            finding_unref(finding);
        } else if (needs_cause && record->kind == FINDING_UNINITIALIZED_READ &&
                   record->severity == SEVERITY_ERROR_IF_WRONG) {
            g_ptr_array_add(suspects, finding);
        } else {
            add(run, findings, finding);
        }
    }
    add(run, findings, limit);
    if (run->process->was_interrupted || run->records->positions->len > 0)
        add(run, findings, finding_from_positions(run->executable, run->records->positions));
    else if (!findings_explain_end(findings))
        add(run, findings, explain_silent_end(run));
    blame_garbage(run, findings, suspects);
    if (is_program)
        run->executable->modules = NULL;
    return findings;
}

bool run_ran_away(const struct run *run, const GPtrArray *findings)
{
    return run->process->broken_limit != LIMIT_NONE ||
           finding_list_error(findings, FINDING_TIMEOUT);
}

bool findings_explain_end(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if ((finding->ends_case && finding->is_error) || finding->kind == FINDING_UNSUPPORTED)
            return true;
    }
    return false;
}
