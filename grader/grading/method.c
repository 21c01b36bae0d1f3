#include "grader/grading/method.h"

#include <math.h>

#include "grader/grading/judge.h"
#include "grader/grading/measures.h"

// More than a warp, wherever the case has enough elements for that.
enum { USUAL_PARALLEL = 64, ELEMENTS_PER_THREAD = 4 };

bool requirement_applies(const struct requirement *requirement, const char *entry_point)
{
    return !requirement->entry_point || requirement->entry_point == entry_point;
}

static double limit_in(const struct requirement *requirement, const struct case_result *one)
{
    return isnan(requirement->limit)
               ? MIN(USUAL_PARALLEL, ceil(one->elements / ELEMENTS_PER_THREAD))
               : requirement->limit;
}

static enum case_status status_in(const struct requirement *requirement,
                                  const struct case_result *one)
{
    if (!one->is_measured || !requirement_applies(requirement, one->test_case->entry_point))
        return CASE_SKIPPED;
    double value = one->measures[requirement->measure], limit = limit_in(requirement, one);
    bool is_met = measure_is_minimum(requirement->measure) ? value >= limit : value <= limit;
    return is_met ? CASE_PASSED : CASE_FAILED;
}

static struct measurement measure_case(enum measure measure, const struct profile *profile,
                                       const struct case_result *one)
{
    return measure_profile(measure, profile, one->elements, one->test_case->extra_calls + 1);
}

static struct finding *describe_failure(const struct requirement *requirement,
                                        const struct profile *profile,
                                        const struct case_result *one)
{
    enum measure measure = requirement->measure;
    struct measurement found = measure_case(measure, profile, one);
    g_autofree char *words = found.words, *note = found.note;
    g_autofree char *limit = measure_format(measure, limit_in(requirement, one));
    struct finding *finding = finding_new(
        FINDING_REQUIREMENT, "%s: for %s, %s, and this exercise %s at %s %s", measure_name(measure),
        one->test_case->description, words, requirement->is_advice ? "aims for" : "requires",
        measure_is_minimum(measure) ? "least" : "most", limit);
    finding->is_error = !requirement->is_advice;
    finding->has_own_points = requirement->points > 0;
    finding->hint = g_strdup(requirement->hint ? requirement->hint : measure_hint(measure));
    if (found.culprit)
        finding_locate(finding, found.culprit->location.file, found.culprit->location.line, note);
    if (found.kernel && (measure == MEASURE_PARALLEL || finding->locations->len == 0)) {
        const struct profile_line *launches = &found.kernel->launches;
        g_autofree char *shape = g_strdup_printf(
            "it is launched here, with %.0f block%s of %.0f thread%s",
            (double)launches->counts.blocks / (double)launches->counts.times,
            launches->counts.blocks == launches->counts.times ? "" : "s",
            (double)launches->counts.threads / (double)MAX(launches->counts.blocks, 1),
            launches->counts.threads == launches->counts.blocks ? "" : "s");
        finding_locate(finding, launches->location.file, launches->location.line, shape);
    }
    return finding;
}

static bool can_be_measured(const struct case_result *one)
{
    return one->test_case->judges_gpu_work && one->output_is_right && one->profile &&
           one->status != CASE_SKIPPED && !finding_list_error(one->findings, FINDING_NO_GPU_WORK) &&
           !finding_list_error(one->findings, FINDING_LIBRARY_USE);
}

static void judge_case(struct submission *submission, struct case_result *one, bool gives_advice)
{
    one->is_measured = true;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct measurement found = measure_case(measure, one->profile, one);
        one->measures[measure] = found.value;
        g_free(found.words);
        g_free(found.note);
    }
    struct profile *located = NULL;
    const struct requirements *requirements = &submission->options->requirements;
    for (unsigned i = 0; i < requirements->count; i++) {
        const struct requirement *requirement = &requirements->list[i];
        if (status_in(requirement, one) != CASE_FAILED || (requirement->is_advice && !gives_advice))
            continue;
        if (!located)
            located = profile_from_records(&submission->executable, &one->records,
                                           &one->profile->card, true);
        case_result_add(one, submission, describe_failure(requirement, located, one));
    }
    profile_free(located);
    case_result_settle(one);
}

void method_judge(struct submission *submission, struct result *result)
{
    // Advice on speed can wait until a file is right.
    bool gives_advice = true;
    for (unsigned i = 0; i < result->cases->len; i++)
        gives_advice &= ((struct case_result *)result->cases->pdata[i])->status != CASE_FAILED;
    for (unsigned i = 0; i < result->cases->len; i++)
        if (can_be_measured(result->cases->pdata[i]))
            judge_case(submission, result->cases->pdata[i], gives_advice);
}

enum case_status method_status(const struct result *result, const struct requirement *requirement,
                               const char *entry_point)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        if (one->is_measured && one->test_case->entry_point == entry_point)
            return status_in(requirement, one);
    }
    return CASE_SKIPPED;
}

void method_tally(struct result *result, const struct requirements *requirements)
{
    struct method_result *method = &result->method;
    *method = (struct method_result){requirements->count, .status = CASE_SKIPPED};
    for (unsigned r = 0; r < requirements->count; r++) {
        const struct requirement *stated = &requirements->list[r];
        struct requirement_result *tally = &method->requirements[r];
        *tally = (struct requirement_result){*stated, .status = CASE_SKIPPED};
        for (unsigned i = 0; i < result->cases->len && tally->status != CASE_FAILED; i++) {
            const struct case_result *one = result->cases->pdata[i];
            if (status_in(stated, one) == CASE_SKIPPED)
                continue;
            tally->status = status_in(stated, one);
            tally->measured = one->measures[stated->measure];
            tally->requirement.limit = limit_in(stated, one);
        }
        if (tally->status != CASE_SKIPPED && method->status != CASE_FAILED)
            method->status = stated->is_advice ? CASE_PASSED : tally->status;
    }
}
