// Where a finding needs a second opinion (see diagnosis/doubts.h and diagnosis/sanitizer.h),
// another build of the program runs unseen, on the same input.
#include <unistd.h>

#include "grader/check/checking.h"
#include "grader/diagnosis/doubts.h"
#include "grader/diagnosis/sanitizer.h"
#include "grader/diagnosis/shapes.h"
#include "grader/diagnosis/values.h"

enum {
    DEBUGGABLE_BUDGET = 500000000, // an unset variable shows early, or is not worth the wait
    OVERRUN_BUDGET = 30000000,     // many a correct program has a local array
    SPARE_INSTRUCTIONS = 100000000,
    SPARE_SECONDS = 30,
    SECOND_RUN_TIME_FACTOR = 10,
};

// `second` stays zeros if the build cannot run.
static bool run_again(const struct checking *checking, struct execution_request request,
                      struct execution *second, GError **error)
{
    if (!request.executable->can_run)
        return true;
    request.options = checking->options;
    request.is_second = true;
    request.input = input_reopen(&checking->input);
    request.cpu_seconds =
        SPARE_SECONDS + SECOND_RUN_TIME_FACTOR * checking->first.process.cpu_seconds;
    bool has_run = execution_run(second, &request, error);
    close(request.input);
    return has_run;
}

static bool run_unoptimised(const struct checking *checking, enum optimisation optimisation,
                            struct execution_request request, struct execution *second,
                            GError **error)
{
    checking_announce(checking, "checking again without the optimiser");
    struct executable executable;
    request.executable = &executable;
    bool is_done = checking_build(checking, &executable,
                                  checking_request(checking, optimisation, true), error) &&
                   run_again(checking, request, second, error);
    executable_clear(&executable);
    if (!second->findings)
        second->findings = finding_list_new();
    return is_done;
}

static bool review_doubts(struct checking *checking, GError **error)
{
    const struct execution *first = &checking->first;
    if (!doubts_first(first->findings))
        return true;
    struct totals_record totals = execution_totals(first);
    struct execution_request request = {
        .budget = SPARE_INSTRUCTIONS + UNOPTIMISED_BUDGET_FACTOR * totals.warp_instructions,
        .last_launch = first->records.has_fresh_doubt ? 0 : first->records.last_doubted_launch,
    };
    struct execution second = {0};
    bool is_done = run_unoptimised(checking, UNOPTIMISED, request, &second, error);
    bool got_far_enough = second.records.has_totals && !second.ran_away &&
                          second.records.totals.launches >=
                              (request.last_launch ? request.last_launch : totals.launches);
    for (struct finding *doubted; is_done && (doubted = doubts_first(first->findings));) {
        doubted = g_atomic_rc_box_acquire(doubted);
        doubts_settle(first->findings, doubted, second.findings, got_far_enough);
        finding_unref(doubted);
    }
    execution_clear(&second);
    return is_done;
}

// A source is for one thread only, so this reads its own.
static void survey_ahead(const void *context, const struct supervision *supervision)
{
    const struct checking *checking = context;
    struct program_request request = checking_request(checking, DEBUGGABLE, true);
    g_auto(GStrv) paths = nvcc_line_files(request.line, true);
    struct source *source = source_read_program((const char *const *)paths,
                                                foreign_roots_new(request.toolkit->folder), NULL);
    if (!source)
        return;
    request.source = source;
    request.jobs--;
    survey_program(&(struct survey){0}, &request, supervision, NULL);
    source_unref(source);
}

struct side_job *checking_prepare_review(const struct checking *checking)
{
    const struct check_options *options = checking->options;
    struct supervision supervision = {checking->lab->workspace, options->cancellable,
                                      .interrupt = options->interrupt};
    return checking->device || options->jobs < 2
               ? NULL
               : side_job_new(survey_ahead, checking, &supervision);
}

// The optimiser may give an unset variable any value, and so hide it. It can hide a local
// array's overrun too.
static bool review_variables(struct checking *checking, GError **error)
{
    const struct execution *first = &checking->first;
    checking_merge(checking);
    const struct finding *worst = diagnosis_first_error(&checking->result->diagnosis);
    if (checking->options->is_fast || first->ran_away || !doubts_may_hide_overrun(worst) ||
        execution_totals(first).launches == 0)
        return true;
    checking_announce(checking, "looking for variables that are never set");
    struct survey survey = {0};
    struct program_request request = checking_request(checking, DEBUGGABLE, true);
    bool has_failed = first->process.exit_code != 0 || worst;
    side_job_wait(checking->survey_ahead);
    if (!survey_program(&survey, &request, &checking->executable.supervision, error))
        return false;
    bool may_be_unset = doubts_may_hide_unset_variable(worst) &&
                        (survey.has_unset_variable || (has_failed && survey.has_shared_scalar));
    if (!may_be_unset && !survey.has_local_array)
        return true;
    struct execution second = {0};
    bool is_done = run_unoptimised(
        checking, DEBUGGABLE,
        (struct execution_request){.budget = may_be_unset ? DEBUGGABLE_BUDGET : OVERRUN_BUDGET},
        &second, error);
    if (may_be_unset)
        doubts_add_unset_variables(first->findings, second.findings, has_failed);
    doubts_add_overruns(first->findings, second.findings);
    execution_clear(&second);
    return is_done;
}

// The findings stand without their values, so what goes wrong here is no error.
static void add_values(struct checking *checking)
{
    checking_merge(checking);
    struct questions questions = values_ask(&checking->result->diagnosis);
    if (questions.count == 0)
        return;
    struct execution second = {0};
    run_unoptimised(checking, DEBUGGABLE,
                    (struct execution_request){.budget = VALUES_BUDGET,
                                               .probes = questions.probes,
                                               .probe_count = questions.count},
                    &second, NULL);
    values_answer(&questions, checking->result->diagnosis.source, &second.records);
    execution_clear(&second);
}

void checking_add_shapes(struct checking *checking)
{
    checking_merge(checking);
    if (checking->device || checking->result->was_interrupted ||
        !shapes_are_wanted(&checking->result->diagnosis))
        return;
    g_autoptr(GPtrArray) ptx = g_ptr_array_new_with_free_func(g_free);
    struct program_request request = checking_request(checking, DEBUGGABLE, true);
    side_job_wait(checking->survey_ahead);
    if (survey_program(&(struct survey){.ptx = ptx}, &request, &checking->executable.supervision,
                       NULL))
        shapes_add(&checking->result->diagnosis, ptx);
}

static void review_with_sanitizer(struct checking *checking)
{
    checking_merge(checking);
    struct finding *fault = sanitizer_first_fault(&checking->result->diagnosis);
    if (!fault)
        return;
    checking_announce(checking, "asking compute-sanitizer for the line");
    struct executable executable;
    struct execution second = {0};
    bool is_built =
        checking_build(checking, &executable, checking_request(checking, OPTIMISED, true), NULL);
    g_auto(GStrv) prefix = is_built ? sanitizer_words(&executable) : NULL;
    struct execution_request request = {&executable, .prefix = (const char *const *)prefix,
                                        .settings = sanitizer_settings};
    if (prefix && run_again(checking, request, &second, NULL))
        sanitizer_locate(&executable, fault);
    execution_clear(&second);
    executable_clear(&executable);
}

bool checking_review(struct checking *checking, GError **error)
{
    if (checking->device) {
        review_with_sanitizer(checking);
        return true;
    }
    if (!review_doubts(checking, error) || !review_variables(checking, error))
        return false;
    add_values(checking);
    return true;
}
