#include "grader/sets/isolation.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/sets/call.h"
#include "grader/sets/parcel.h"
#include "grader/support/paths.h"

// docs/set-reference.md states these.
enum { SECONDS = 10, BYTES_PER_SECOND = 4 << 20, WORK_PER_SECOND = 200000000, MEMORY_PER_BYTE = 8 };

static bool explain_end(const struct isolation *isolation, const struct process *process,
                        const struct process_outcome *outcome, GError **error)
{
    static const char *const culprits[] = {"grader_make()", "the reference",
                                           "the comparison in grader.c", "grader_refuse()",
                                           "loading its C"};
    g_autofree char *limit = process_limit_words(outcome->broken_limit, &process->limits);
    g_autofree char *fate =
        outcome->broken_limit != LIMIT_NONE ? g_strconcat("was stopped ", limit, NULL)
        : outcome->signal == SIGSEGV
            ? g_strdup("crashed, perhaps by going past the end of an array")
        : outcome->signal ? g_strdup_printf("crashed (%s)", g_strsignal(outcome->signal))
                          : g_strdup_printf("ended early, with status %d", outcome->exit_code);
    const char *printed = g_strchomp(outcome->output->str);
    printed += MAX(strlen(printed), 400) - 400;
    return fail(error, EXIT_FAILED, "%s %s.%s%s", culprits[isolation->step], fate,
                *printed ? " It printed:\n" : "", printed);
}

// Returns the parcel with the answer.
static struct parcel *run(const struct isolation *isolation, const int *files, GError **error)
{
    struct random random = isolation->random ? *isolation->random : (struct random){0};
    if (files[1] < 0 || !parcel_write(files[0], isolation->step, isolation->call, random)) {
        fail(error, EXIT_CANNOT_GRADE, "cannot hand the inputs to the set: %s", g_strerror(errno));
        return NULL;
    }
    g_autofree char *program = path_of_library("run_set");
    uint64_t bytes = call_bytes(isolation->call);
    struct process process = {.words = (const char *[]){program, isolation->module, NULL},
                              .folder = isolation->supervision->workspace->folder,
                              .limits = tool_limits,
                              .job_and_results = files};
    process.limits.cpu_seconds =
        (unsigned)(SECONDS + bytes / BYTES_PER_SECOND + isolation->work / WORK_PER_SECOND);
    process.limits.idle_seconds = SECONDS;
    process.limits.memory_bytes += MEMORY_PER_BYTE * bytes;
    process.limits.file_bytes = 0;
    // It is the instructor's code, and gets the answers: the students' sandbox is no place for it.
    struct supervision supervision = *isolation->supervision;
    supervision.sandbox = NULL;
    struct process_outcome outcome;
    if (!process_run(&supervision, &process, &outcome, error))
        return NULL;

    struct parcel *parcel = outcome.exit_code == 0 ? parcel_open(files[0]) : NULL;
    if (!parcel || !parcel->is_done) {
        g_clear_pointer(&parcel, parcel_close);
        explain_end(isolation, &process, &outcome, error);
    }
    process_outcome_clear(&outcome);
    return parcel;
}

static bool take_inputs(struct call *call, const struct parcel *made, GError **error)
{
    if (!made || made->call.argument_count != call->argument_count)
        return fail(error, EXIT_FAILED, "grader_make() added an argument. set.ini has them all.");
    for (unsigned i = 0; i < call->argument_count; i++) {
        struct argument *argument = &call->arguments[i];
        const struct argument *theirs = &made->call.arguments[i];
        argument->scalar = theirs->scalar;
        argument->tolerance = theirs->tolerance;
        if (argument->contents && !argument->expected && argument->count != theirs->count)
            argument_allocate(argument, theirs->count);
        if (argument->contents && theirs->contents)
            memcpy(argument->contents, theirs->contents,
                   MIN(argument_bytes(argument), argument_bytes(theirs)));
    }
    return true;
}

static bool take_outcome(const struct call *call, const struct parcel *parcel,
                         struct step_outcome *outcome, GError **error)
{
    *outcome = parcel->outcome;
    for (unsigned i = 0; i < call->argument_count && parcel->step == STEP_REFERENCE; i++)
        if (call->arguments[i].expected)
            memcpy(call->arguments[i].expected, parcel->call.arguments[i].expected,
                   argument_bytes(&call->arguments[i]));
    if (parcel->step != STEP_COMPARE || outcome->is_right)
        return true;

    struct mismatch *mismatch = &outcome->mismatch;
    unsigned index = (unsigned)parcel->wrong_output;
    if (index >= call->argument_count || !role_is_output(call->arguments[index].role) ||
        mismatch->first_wrong >= call->arguments[index].count)
        return fail(error, EXIT_FAILED,
                    "grader_compare() refused an output, and did not say which element of which. "
                    "compare_each() does that.");
    mismatch->output = &call->arguments[index];
    mismatch->pattern = *parcel->pattern ? g_intern_string(parcel->pattern) : NULL;
    return true;
}

static bool run_with_files(const struct isolation *isolation, struct step_outcome *outcome,
                           unsigned *steps, GError **error)
{
    int files[] = {memfd_create("cs344", MFD_CLOEXEC), memfd_create("cs344", MFD_CLOEXEC)};
    struct parcel *answer = run(isolation, files, error);
    struct parcel *made = answer && isolation->step == STEP_MAKE ? parcel_open(files[1]) : NULL;
    bool is_done = answer && take_outcome(isolation->call, answer, outcome, error) &&
                   (isolation->step != STEP_MAKE || take_inputs(isolation->call, made, error));
    *steps = answer ? answer->steps : 0;
    parcel_close(answer);
    parcel_close(made);
    close(files[0]);
    close(files[1]);
    return is_done;
}

bool isolation_run(const struct isolation *isolation, struct step_outcome *outcome, GError **error)
{
    return run_with_files(isolation, outcome, &(unsigned){0}, error);
}

bool isolation_list_steps(const char *module, const struct supervision *supervision,
                          unsigned *steps, GError **error)
{
    struct call nothing = {.test_case = &(struct test_case){0}};
    struct isolation isolation = {module, supervision, STEP_COUNT, .call = &nothing};
    return run_with_files(&isolation, &(struct step_outcome){0}, steps, error);
}
