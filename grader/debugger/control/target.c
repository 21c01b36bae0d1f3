#include "grader/debugger/control/target.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "grader/check/checking.h"
#include "grader/diagnosis/doubts.h"
#include "grader/sets/code.h"
#include "grader/sets/elements.h"
#include "grader/sets/files.h"
#include "grader/sets/registry.h"

// What an optimised build may take, unseen, of a program that has no limit of its own.
enum { UNSEEN_SECONDS = 60 };
// A -G build takes about so many times the instructions.
enum { DEBUGGABLE_BUDGET_FACTOR = 10 };

static bool build_whole(struct target *target, struct executable *executable,
                        enum optimisation optimisation, GError **error)
{
    struct check_result result = {.diagnosis = target->diagnosis};
    struct checking checking = {target->lab, &target->program, .result = &result};
    return checking_build(&checking, executable,
                          checking_request(&checking, optimisation, optimisation == OPTIMISED),
                          error);
}

static bool open_program(struct target *target, GError **error)
{
    g_auto(GStrv) sources = nvcc_line_files(target->program.line, true);
    target->diagnosis = diagnosis_new(*sources ? *sources : "", target->program.seed);
    target->arguments = g_strdupv((char **)target->program.arguments);
    if (!check_files(target->program.line, error) ||
        !(target->diagnosis.source = source_read_program(
              (const char *const *)sources, foreign_roots_new(target->lab->toolkit.folder), error)))
        return false;
    target->executable = &target->built;
    return build_whole(target, &target->built, DEBUGGABLE, error);
}

static bool open_set(struct target *target, GError **error)
{
    struct grade_options *options = &target->set;
    options->keep_calls = options->allow_library = true;
    target->diagnosis = diagnosis_new(options->file, options->seed);
    if (!options->only_case && !(options->only_case = case_find(options->set, "tiny", NULL)))
        options->only_case = options->set->cases;
    if (options->only_case->tier == TIER_SCALE)
        return fail(error, EXIT_USAGE,
                    "the case '%s' is too large to simulate. Choose another with --case.",
                    options->only_case->name);
    target->diagnosis.source = set_read_source(options->set, options->file, NULL, error);
    if (!target->diagnosis.source ||
        !set_code_prepare(options->set, &(struct supervision){.workspace = target->lab->workspace},
                          error))
        return false;
    target->submission =
        submission_build(target->lab, options, target->diagnosis.source, NULL, DEBUGGABLE, error);
    target->executable = target->submission ? &target->submission->executable : NULL;
    return target->executable;
}

struct target *target_build(const struct lab *lab, const struct target_request *request,
                            GError **error)
{
    struct target *target = g_new0(struct target, 1);
    target->lab = lab;
    target->input_path = g_strdup(request->input_path);
    if (request->set)
        target->set = *request->set;
    else
        target->program = *request->program;
    if (!(request->set ? open_set(target, error) : open_program(target, error))) {
        target_free(target);
        return NULL;
    }
    diagnosis_add_build(&target->diagnosis, target->executable);
    diagnosis_begin_merging(&target->diagnosis);
    return target;
}

void target_free(struct target *target)
{
    if (!target)
        return;
    if (target->executable == &target->built)
        executable_clear(&target->built);
    submission_free(target->submission);
    diagnosis_clear(&target->diagnosis);
    for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
        g_free(target->argument_names[i]);
    g_strfreev(target->arguments);
    g_free(target->input_path);
    g_free(target);
}

static void keep_findings(struct ending *ending, GPtrArray *findings, bool ran_away,
                          bool is_optimised)
{
    struct diagnosis merged = {.findings = ending->findings};
    if (!is_optimised)
        doubts_let_stand(findings);
    diagnosis_merge_run(&merged, findings, ran_away);
    diagnosis_rank(&merged);
}

static void find_wrong_element(const struct target *target, const struct case_result *result,
                               struct ending *ending)
{
    const struct wrong_output *wrong = result->wrong_output;
    for (unsigned i = 0; wrong && result->call && i < result->call->argument_count; i++) {
        if (result->call->arguments[i].on_host ||
            g_strcmp0(target->argument_names[i], wrong->name) != 0)
            continue;
        ending->has_wrong_element = true;
        ending->call = result->call->index;
        ending->argument = i;
        ending->index = wrong->first_wrong;
        ending->element_bytes = element_bytes(wrong->type);
    }
}

static void run_case(struct target *target, struct submission *submission,
                     struct run_request request, struct ending *ending)
{
    request.test_case = target->set.only_case;
    request.argument_names = target->argument_names;
    struct case_result *result = submission_run(submission, &request, &ending->error);
    if (!result)
        return;
    keep_findings(ending, result->findings, result->ran_away, !request.debugger);
    find_wrong_element(target, result, ending);
    case_result_free(result);
}

static void run_program(struct target *target, struct execution_request request,
                        struct ending *ending)
{
    struct check_options options = target->program;
    options.interrupt = NULL; // Ctrl-C pauses it, and does not end it
    options.arguments = (const char *const *)target->arguments;
    struct process_debugger debugger =
        request.debugger ? *request.debugger : (struct process_debugger){0};
    int file = target->input_path ? open(target->input_path, O_RDONLY | O_CLOEXEC) : -1;
    if (target->input_path && file < 0) {
        fail(&ending->error, EXIT_USAGE, "cannot read %s: %s", target->input_path,
             g_strerror(errno));
        return;
    }
    debugger.input = request.input = target->input_path || request.is_second ? file : options.input;
    request.debugger = request.debugger ? &debugger : NULL;
    request.options = &options;
    request.budget = options.budget;
    struct execution execution = {0};
    if (execution_run(&execution, &request, &ending->error)) {
        keep_findings(ending, execution.findings, execution.ran_away, request.is_second);
        int signal = execution.process.signal;
        ending->exit_code = signal ? 128 + signal : execution.process.exit_code;
    }
    execution_clear(&execution);
    if (file >= 0)
        close(file);
}

void target_run(struct target *target, const struct process_debugger *debugger,
                GCancellable *cancellable, struct ending *ending)
{
    *ending = (struct ending){.findings = finding_list_new()};
    if (target->submission) {
        run_case(target, target->submission,
                 (struct run_request){
                     .budget_factor = target->is_expected_to_hang ? 1 : DEBUGGABLE_BUDGET_FACTOR,
                     .cancellable = cancellable,
                     .debugger = debugger},
                 ending);
        return;
    }
    target->built.supervision.cancellable = cancellable;
    run_program(target, (struct execution_request){&target->built, .debugger = debugger}, ending);
    target->built.supervision.cancellable = NULL;
}

bool target_run_optimised(struct target *target, struct ending *ending)
{
    *ending = (struct ending){.findings = finding_list_new()};
    if (target->submission) {
        struct submission *optimised = submission_build(
            target->lab, &target->set, target->diagnosis.source, NULL, OPTIMISED, NULL);
        bool can_run = optimised && optimised->executable.can_run;
        if (can_run)
            run_case(target, optimised, (struct run_request){0}, ending);
        submission_free(optimised);
        return can_run && !ending->error;
    }
    const struct build *first = &target->built.build;
    if (first->leaves_traces || (first->reads_input && !target->input_path))
        return false;
    struct executable optimised;
    bool can_run = build_whole(target, &optimised, OPTIMISED, NULL) && optimised.can_run;
    optimised.supervision.interrupt = target->program.interrupt;
    if (can_run)
        run_program(target,
                    (struct execution_request){&optimised, .is_second = true,
                                               .cpu_seconds = UNSEEN_SECONDS},
                    ending);
    executable_clear(&optimised);
    return can_run && !ending->error;
}

void ending_clear(struct ending *ending)
{
    g_clear_error(&ending->error);
    g_clear_pointer(&ending->findings, g_ptr_array_unref);
}
