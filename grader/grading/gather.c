// Gathers the findings of all cases into one for each cause.
#include <inttypes.h>

#include "grader/grading/conclude.h"

// A mistake that truly explains the output of one case explains most of the others that are wrong.
static bool fits_by_chance(const struct result *result, const struct finding *named)
{
    enum { MOST_BY_CHANCE = 2, UNEXPLAINED_FOR_EACH = 3 };
    unsigned fitting = 0, unexplained = 0;
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        const struct finding *mismatch = finding_list_error(one->findings, FINDING_MISMATCH);
        if (mismatch && one->backend == named->backend) {
            fitting += finding_has_same_cause(mismatch, named);
            unexplained += !mismatch->pattern;
        }
    }
    return fitting <= MOST_BY_CHANCE && unexplained > UNEXPLAINED_FOR_EACH * fitting;
}

static void drop_chance_patterns(const struct result *result)
{
    GPtrArray *merged = result->diagnosis.findings;
    for (unsigned i = merged->len; i-- > 0;) {
        const struct finding *finding = merged->pdata[i];
        if (finding->pattern && !finding->is_symptom && fits_by_chance(result, finding))
            g_ptr_array_remove_index(merged, i);
    }
}

// Beside a mismatch that says more, one adds nothing, unless it prints `tiny` in full.
static void drop_vague_mismatches(GPtrArray *merged)
{
    int most = 0;
    for (unsigned i = 0; i < merged->len; i++)
        most = MAX(most, finding_insight(merged->pdata[i]));
    for (unsigned i = merged->len; i-- > 0;) {
        const struct finding *finding = merged->pdata[i];
        if (finding->kind == FINDING_MISMATCH && finding_insight(finding) < most &&
            !g_str_equal(finding->case_name, "tiny"))
            g_ptr_array_remove_index(merged, i);
    }
}

static void offer_commands(const struct result *result, struct finding *finding)
{
    const struct test_case *test_case = result_case_of(result, finding)->test_case;
    g_autofree char *grade = result_command(result, "grade"),
                    *debug = result_command(result, "debug");
    g_autofree char *seed = g_strdup_printf(" --seed %" PRIu64, result->diagnosis.seed);
    bool shows_seed = !result->diagnosis.seed_is_private;
    if (!result->is_partial && !finding->again)
        finding->again = g_strconcat(grade, " --case ", finding->case_name, shows_seed ? seed : "",
                                     result->repeat_options, NULL);
    g_autofree char *start =
        g_strconcat(debug, " --case ", finding->case_name,
                    shows_seed && result->diagnosis.seed != 1 ? seed : "", NULL);
    if (test_case->tier != TIER_SCALE && !test_case->is_users)
        finding_offer_debugger(finding, start, "");
}

void result_cut_off(struct result *result, const char *step)
{
    if (result->is_cut_off)
        return;
    result->is_cut_off = true;
    struct finding *finding = finding_new(
        FINDING_TIMEOUT, "the time for grading ran out %s, so only what has passed counts", step);
    g_autofree char *command = result_command(result, "grade");
    finding->hint = g_strdup_printf("look for code that is slow to compile, waits or never ends. "
                                    "On your own machine, '%s' has no such deadline.",
                                    command);
    g_ptr_array_add(result->diagnosis.build_findings, finding);
}

void result_merge_findings(struct result *result)
{
    struct diagnosis *diagnosis = &result->diagnosis;
    diagnosis_begin_merging(diagnosis);
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        diagnosis_merge_run(diagnosis, one->findings, one->ran_away);
    }
    drop_chance_patterns(result);
    drop_vague_mismatches(diagnosis->findings);
    diagnosis_rank(diagnosis);
    for (unsigned i = 0; i < diagnosis->findings->len; i++) {
        struct finding *finding = diagnosis->findings->pdata[i];
        if (finding->case_name && result_case_of(result, finding))
            offer_commands(result, finding);
    }
}
