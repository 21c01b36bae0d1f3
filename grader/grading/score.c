// Points come from one back end, the simulator wherever it could run the file, so that a laptop and
// a cluster agree on them. The verdict counts every case on both.
#include <math.h>

#include "grader/declaration/declaration.h"
#include "grader/grading/conclude.h"
#include "grader/grading/method.h"
#include "grader/sets/steps.h"

static bool has_unsupported(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        if (((const struct finding *)findings->pdata[i])->kind == FINDING_UNSUPPORTED)
            return true;
    }
    return false;
}

bool result_is_unsupported(const struct result *result)
{
    bool found = has_unsupported(result->diagnosis.build_findings);
    for (unsigned i = 0; i < result->cases->len; i++)
        found |= has_unsupported(((const struct case_result *)result->cases->pdata[i])->findings);
    return found;
}

static void note_failure(struct part_result *part, const struct case_result *failure,
                         const struct problem_set *set)
{
    if (!part->smallest_failure ||
        set_work(set, failure->test_case) < set_work(set, part->smallest_failure->test_case))
        part->smallest_failure = failure;
}

static bool is_right(const struct case_result *one)
{
    return one->test_case->tier == TIER_SCALE ? one->status == CASE_PASSED : one->output_is_right;
}

static void tally_tiers(struct result *result, enum backend scored)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        struct part_result *part = &result->parts[one->test_case->tier];
        bool is_scale = one->test_case->tier == TIER_SCALE;
        if (one->status != CASE_SKIPPED && !is_right(one))
            note_failure(part, one, result->set);
        if (one->backend != scored && !is_scale)
            continue;
        part->case_count++;
        part->right_count += is_right(one);
        part->skipped_count += one->status == CASE_SKIPPED;
    }
    for (struct part_result *part = result->parts; part <= &result->parts[PART_SCALE]; part++) {
        part->status = part->right_count > 0 ? CASE_PASSED : CASE_SKIPPED;
        if (part->skipped_count > 0 && part != &result->parts[PART_SCALE])
            part->status = CASE_SKIPPED;
        if (part->smallest_failure)
            part->status = CASE_FAILED;
    }
}

static bool has_error(const struct case_group *group, enum finding_kind first,
                      enum finding_kind last)
{
    for (unsigned i = 0; i < group->result->cases->len; i++) {
        const struct case_result *one = group->result->cases->pdata[i];
        if (!case_group_has(group, one))
            continue;
        for (enum finding_kind kind = first; kind <= last; kind++) {
            if (finding_list_error(one->findings, kind))
                return true;
        }
    }
    return false;
}

static double share_right(const struct case_group *group, enum tier tier)
{
    unsigned count = 0, right = 0;
    for (unsigned i = 0; i < group->result->cases->len; i++) {
        const struct case_result *one = group->result->cases->pdata[i];
        if (one->test_case->tier == tier && one->test_case->entry_point == group->entry_point &&
            (one->backend == group->backend || tier == TIER_SCALE)) {
            count++;
            right += is_right(one) || one->is_excused;
        }
    }
    return count ? (double)right / count : 0;
}

// Down to a tenth, so that a part with a failure never rounds up to full marks.
static double points_for(double share, double weight)
{
    return share > 1 - 1e-9 ? weight : floor(10 * weight * share + 1e-9) / 10;
}

// What the groups have earned, each from 0 to 1, added up.
struct shares {
    double parts[PART_COUNT], requirements[MAX_REQUIREMENTS];
};

static bool lacks_price(const struct rubric *rubric, enum finding_kind kind)
{
    return !rubric_price(rubric, finding_kind_name(kind));
}

static bool is_own_work(const struct case_group *group, const struct rubric *rubric)
{
    for (enum finding_kind kind = FINDING_NO_GPU_WORK; kind <= FINDING_LIBRARY_USE; kind++)
        if (has_error(group, kind, kind) && lacks_price(rubric, kind))
            return false;
    return true;
}

// A file that loses the course tier anyway has paid for most of its mistakes. Its deductions shrink
// to the share of the points that the excused cases bring.
static void shrink_deductions(GArray *deductions, unsigned first, const double *weights,
                              double excused)
{
    double whole = weights[PART_COURSE] + weights[PART_EDGE] + weights[PART_SAFETY];
    for (unsigned i = deductions->len; i-- > first;) {
        double *points = &g_array_index(deductions, struct deduction, i).points;
        *points =
            whole > 0 ? floor(10 * *points * excused * weights[PART_EDGE] / whole + 1e-9) / 10 : 0;
        if (*points == 0)
            g_array_remove_index(deductions, i);
    }
}

static void score_group(const struct case_group *group, const struct rubric *rubric,
                        const double *weights, struct shares *shares)
{
    struct result *result = group->result;
    unsigned first_deduction = result->deductions->len;
    double own_edge = share_right(group, TIER_EDGE);
    bool is_safe = !has_error(group, FINDING_COMPILE_ERROR, FINDING_LIBRARY_USE);
    bool earns_safety = rubric->count > 0 ? rubric_apply(rubric, group) : is_safe;
    bool has_course = share_right(group, TIER_COURSE) == 1, earns = is_own_work(group, rubric);
    if (!has_course)
        shrink_deductions(result->deductions, first_deduction, weights,
                          share_right(group, TIER_EDGE) - own_edge);
    for (unsigned i = 0; i < result->method.count; i++) {
        const struct requirement *stated = &result->method.requirements[i].requirement;
        enum case_status status = method_status(result, stated, group->entry_point);
        // One that has no points of its own costs what any other error does.
        if (status == CASE_FAILED && !stated->is_advice && stated->points == 0) {
            is_safe = false;
            earns_safety &= !lacks_price(rubric, FINDING_REQUIREMENT);
        }
        shares->requirements[i] +=
            has_course && earns &&
            (status == CASE_PASSED ||
             (result->method.is_waived && requirement_applies(stated, group->entry_point)));
    }
    is_safe &= !result->is_cut_off;
    earns_safety &= earns && has_course && !result->is_cut_off;

    struct part_result *safety = &result->parts[PART_SAFETY];
    if (!is_safe || (!has_course && safety->status != CASE_FAILED))
        safety->status = is_safe ? CASE_SKIPPED : CASE_FAILED;
    safety->is_excused |= earns_safety && !is_safe;
    shares->parts[PART_COURSE] += earns && has_course;
    shares->parts[PART_EDGE] += earns * share_right(group, TIER_EDGE);
    shares->parts[PART_SCALE] += earns * share_right(group, TIER_SCALE);
    shares->parts[PART_SAFETY] += earns_safety;
}

// The last ones take only what is left, so that the figures add up to a score of at least 0.
static void take_deductions(struct result *result)
{
    for (unsigned i = 0; i < result->deductions->len; i++) {
        struct deduction *deduction = &g_array_index(result->deductions, struct deduction, i);
        deduction->points = MIN(deduction->points, result->score);
        result->score = round(1e6 * (result->score - deduction->points)) / 1e6;
    }
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        struct part_result *part = &result->parts[one->test_case->tier];
        part->is_excused |= one->is_excused && part->points > 0;
    }
}

static void award_points(struct result *result, enum backend scored,
                         const struct grade_options *options)
{
    static const struct rubric none;
    const double *weights = options->weights;
    const struct declaration *declaration = result->set->declaration;
    bool are_apart = declaration && declaration->scores_each_entry;
    unsigned groups = are_apart ? declaration->entry_count : 1;
    struct shares shares = {0};
    result->parts[PART_SAFETY].status = CASE_PASSED;
    for (unsigned i = 0; i < groups; i++) {
        struct case_group group = {result, scored, are_apart ? declaration->entries[i].name : NULL,
                                   1.0 / groups};
        score_group(&group, result->is_partial ? &none : &options->rubric, weights, &shares);
    }

    struct method_result *method = &result->method;
    for (unsigned i = 0; i < method->count; i++) {
        struct requirement_result *one = &method->requirements[i];
        one->points =
            points_for(shares.requirements[i] / (one->requirement.entry_point ? 1 : groups),
                       one->requirement.points);
        method->points += one->points;
        method->weight += one->requirement.points;
    }
    result->score = method->points;
    result->max_score = method->weight;
    for (int i = 0; i < PART_COUNT; i++) {
        result->parts[i].weight = weights[i];
        result->parts[i].points = points_for(shares.parts[i] / groups, weights[i]);
        result->score += result->parts[i].points;
        result->max_score += weights[i];
    }
    take_deductions(result);
}

static void give_verdict(struct result *result, bool lacks_support)
{
    bool has_failed = result->diagnosis.findings->len > 0 &&
                      ((const struct finding *)result->diagnosis.findings->pdata[0])->is_error;
    const struct case_result *unrun = NULL;
    bool has_passed_any = false;
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        has_failed |= one->status == CASE_FAILED;
        has_passed_any |= one->status == CASE_PASSED;
        bool is_needed = one->backend == BACKEND_GPU
                             ? !result->diagnosis.was_simulated || result_is_unsupported(result)
                             : !result->diagnosis.gpu_name;
        if (one->status == CASE_SKIPPED &&
            (result->is_partial || (is_needed && one->test_case->tier != TIER_SCALE)))
            unrun = one;
    }

    g_clear_pointer(&result->diagnosis.error, g_free);
    if (lacks_support && !finding_list_error(result->diagnosis.findings, FINDING_COMPILE_ERROR))
        result->diagnosis.error = g_strdup("the simulator lacks something that this file uses");
    else if (!has_failed && unrun && !(result->is_partial && has_passed_any))
        result->diagnosis.error =
            g_strdup_printf("the case %s was skipped: %s", unrun->test_case->name, unrun->reason);
    result->diagnosis.verdict = result->diagnosis.error ? VERDICT_ERROR
                                : has_failed            ? VERDICT_FAIL
                                                        : VERDICT_PASS;
}

void result_conclude(struct result *result, const struct grade_options *options)
{
    bool is_unsupported = result_is_unsupported(result);
    bool gpu_decides =
        result->diagnosis.gpu_name && (!result->diagnosis.was_simulated || is_unsupported);
    enum backend scored = gpu_decides ? BACKEND_GPU : BACKEND_SIMULATOR;

    result_merge_findings(result);
    for (int i = 0; i < PART_COUNT; i++)
        result->parts[i] = (struct part_result){0};
    g_array_set_size(result->deductions, 0);
    for (unsigned i = 0; i < result->cases->len; i++)
        ((struct case_result *)result->cases->pdata[i])->is_excused = false;
    tally_tiers(result, scored);
    method_tally(result, &options->requirements);
    result->method.is_waived = gpu_decides;
    award_points(result, scored, options);
    give_verdict(result, is_unsupported && !gpu_decides);
}
