// Picks the cases that get a second opinion: see diagnosis/doubts.h and diagnosis/sanitizer.h.
#include "grader/grading/review.h"

#include "grader/diagnosis/doubts.h"
#include "grader/diagnosis/sanitizer.h"
#include "grader/diagnosis/shapes.h"
#include "grader/diagnosis/values.h"
#include "grader/grading/conclude.h"
#include "grader/grading/judge.h"
#include "grader/grading/schedule.h"

enum { MAX_CASES_FOR_VALUES = 3 };

struct review {
    const struct submission *optimised;
    struct result *result;
    enum optimisation optimisation;
    struct submission *unoptimised; // built when it is first needed
    GHashTable *reruns;             // struct test_case to struct case_result
};

struct case_result *rerun(struct submission *submission, struct run_request request, GError **error)
{
    struct call copy;
    if (submission->options->only_call) {
        copy = *submission->options->only_call;
        request.call = &copy;
    }
    return submission_run(submission, &request, error);
}

static bool prepare_rerun(struct review *review, const struct test_case *test_case, GError **error)
{
    const struct submission *optimised = review->optimised;
    announce(optimised->options, review->result, "checking %s again without the optimiser",
             test_case->description);
    if (!review->unoptimised)
        review->unoptimised =
            submission_build(optimised->lab, optimised->options, optimised->executable.source, NULL,
                             review->optimisation, error);
    return review->unoptimised;
}

static const struct case_result *run_unoptimised(struct review *review,
                                                 const struct case_result *first, GError **error)
{
    const struct test_case *test_case = first->test_case;
    struct case_result *result = g_hash_table_lookup(review->reruns, test_case);
    if (result)
        return result;
    if (!prepare_rerun(review, test_case, error))
        return NULL;
    struct run_request request = {.test_case = test_case,
                                  .budget_factor = first->ran_away ? 1 : UNOPTIMISED_BUDGET_FACTOR};
    result = review->unoptimised->executable.can_run
                 ? rerun(review->unoptimised, request, error)
                 : case_result_new(test_case, BACKEND_SIMULATOR);
    if (result)
        g_hash_table_insert(review->reruns, (void *)test_case, result);
    return result;
}

static bool review_doubted(struct review *review, GError **error)
{
    const GPtrArray *cases = review->result->cases;
    for (unsigned c = 0; c < cases->len; c++) {
        const struct case_result *first = cases->pdata[c];
        for (struct finding *doubted; (doubted = doubts_first(first->findings));) {
            const struct case_result *second = run_unoptimised(review, first, error);
            if (!second)
                return false;
            bool is_complete = second->records.calls_done > second->test_case->extra_calls;
            doubted = g_atomic_rc_box_acquire(doubted);
            for (unsigned other = c; other < cases->len; other++) {
                struct case_result *one = cases->pdata[other];
                doubts_settle(one->findings, doubted, second->findings, is_complete);
                case_result_settle(one);
            }
            finding_unref(doubted);
        }
    }
    return true;
}

// A pattern that says only where the output is wrong or unwritten leaves the cause open.
static bool is_unexplained(const struct finding *first)
{
    return first->kind == FINDING_MISMATCH &&
           (!first->pattern || g_str_has_suffix(first->pattern, "_written"));
}

static size_t count_unwritten(const struct case_result *result)
{
    return result->wrong_output ? result->wrong_output->unwritten_count : 0;
}

// The optimiser drops the store of an unset variable, so these would say "never written" of an
// output that the source does write.
static void drop_unwritten_mismatches(const GPtrArray *cases)
{
    for (unsigned c = 0; c < cases->len; c++) {
        const struct case_result *one = cases->pdata[c];
        struct finding *mismatch = finding_list_error(one->findings, FINDING_MISMATCH);
        if (mismatch && count_unwritten(one))
            g_ptr_array_remove(one->findings, mismatch);
    }
}

// The optimiser may give an unset variable any value, often the very one that the student forgot.
// So the output can be right, or wrong in a way that looks like another mistake. The same goes for
// a local array's overrun.
static bool review_variables(struct review *review, GError **error)
{
    struct result *result = review->result;
    if (result->is_cut_off)
        return true;
    result_merge_findings(result);
    const struct finding *worst = diagnosis_first_error(&result->diagnosis);
    struct case_result *first = worst ? result_case_of(result, worst) : result->cases->pdata[0];
    // The case of an entry point that the file goes without says nothing of the others.
    if (worst && !first->records.findings) {
        worst = NULL;
        for (unsigned i = result->cases->len; i-- > 0;) {
            struct case_result *one = result->cases->pdata[i];
            first = one->records.findings ? one : first;
        }
    }
    if (!doubts_may_hide_overrun(worst) ||
        (worst && review->optimised->options->seeks_only_verdict) || first->ran_away ||
        first->status == CASE_SKIPPED || first->records.totals.launches == 0)
        return true;

    bool may_be_unset = worst && is_unexplained(worst);
    if (!may_be_unset) {
        struct survey survey = {0};
        if (!submission_survey(review->optimised, &survey, error))
            return false;
        may_be_unset = doubts_may_hide_unset_variable(worst) &&
                       (survey.has_unset_variable || (worst && survey.has_shared_scalar));
        if (!may_be_unset && !survey.has_local_array)
            return true;
    }
    const struct case_result *second = run_unoptimised(review, first, error);
    if (!second)
        return false;
    if (may_be_unset)
        doubts_add_unset_variables(first->findings, second->findings, !first->output_is_right);
    doubts_add_overruns(first->findings, second->findings);
    if (count_unwritten(first) > count_unwritten(second) &&
        finding_list_error(first->findings, FINDING_UNINITIALIZED_READ))
        drop_unwritten_mismatches(result->cases);
    case_result_settle(first);
    return true;
}

// The findings stand without their values, so what goes wrong here is no error.
static void add_values(const struct submission *optimised, struct result *result)
{
    struct review review = {optimised, result, .optimisation = DEBUGGABLE};
    result_merge_findings(result);
    for (unsigned i = 0; i < MAX_CASES_FOR_VALUES; i++) {
        struct questions questions = values_ask(&result->diagnosis);
        if (questions.count == 0)
            break;
        struct run_request request = {result_case_of(result, questions.findings[0])->test_case,
                                      .budget_factor = UNOPTIMISED_BUDGET_FACTOR,
                                      .probes = questions.probes, .probe_count = questions.count};
        if (!prepare_rerun(&review, request.test_case, NULL) ||
            !review.unoptimised->executable.can_run)
            break;
        struct case_result *second = rerun(review.unoptimised, request, NULL);
        if (second)
            values_answer(&questions, result->diagnosis.source, &second->records);
        case_result_free(second);
    }
    submission_free(review.unoptimised);
}

static void add_shapes(const struct submission *submission, struct result *result)
{
    result_merge_findings(result);
    g_autoptr(GPtrArray) ptx = g_ptr_array_new_with_free_func(g_free);
    if (shapes_are_wanted(&result->diagnosis) &&
        submission_survey(submission, &(struct survey){.ptx = ptx}, NULL))
        shapes_add(&result->diagnosis, ptx);
}

static bool run_review(bool (*step)(struct review *review, GError **error), struct review review,
                       GError **error)
{
    g_autoptr(GHashTable) reruns = g_hash_table_new_full(NULL, NULL, NULL, case_result_free);
    review.reruns = reruns;
    bool is_done = step(&review, error);
    submission_free(review.unoptimised);
    return is_done;
}

bool review_unoptimised(const struct submission *optimised, struct result *result, GError **error)
{
    struct review doubts = {optimised, result, .optimisation = UNOPTIMISED},
                  variables = {optimised, result, .optimisation = DEBUGGABLE};
    if (!run_review(review_doubted, doubts, error) ||
        !run_review(review_variables, variables, error))
        return false;
    if (!optimised->options->seeks_only_verdict) {
        add_values(optimised, result);
        add_shapes(optimised, result);
    }
    return true;
}

void review_with_sanitizer(struct submission *submission, struct result *result)
{
    result_merge_findings(result);
    struct finding *fault = sanitizer_first_fault(&result->diagnosis);
    g_auto(GStrv) prefix = fault ? sanitizer_words(&submission->executable) : NULL;
    if (!prefix)
        return;
    announce(submission->options, result, "asking compute-sanitizer for the line");
    struct run_request request = {
        .test_case = result_case_of(result, fault)->test_case,
        .budget_factor = SANITIZER_BUDGET_FACTOR,
        .prefix = (const char *const *)prefix,
        .settings = sanitizer_settings,
    };
    case_result_free(rerun(submission, request, NULL));
    sanitizer_locate(&submission->executable, fault);
}
