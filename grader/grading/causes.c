#include "grader/grading/causes.h"

bool case_group_has(const struct case_group *group, const struct case_result *one)
{
    return one->backend == group->backend && one->test_case->tier != TIER_SCALE &&
           one->test_case->entry_point == group->entry_point;
}

bool finding_is_fault(const struct finding *finding)
{
    return finding->is_error && finding->kind <= FINDING_INPUT_MODIFIED;
}

bool case_shows(const struct case_result *one, const struct finding *finding)
{
    for (unsigned i = 0; i < one->findings->len; i++) {
        const struct finding *own = one->findings->pdata[i];
        if (own->is_error == finding->is_error && finding_has_same_cause(own, finding))
            return true;
    }
    return false;
}

// The result's findings have the root causes first.
static const struct finding *first_fault(const struct result *result, const struct case_result *one)
{
    for (unsigned i = 0; i < result->diagnosis.findings->len; i++) {
        const struct finding *finding = result->diagnosis.findings->pdata[i];
        if (finding_is_fault(finding) && case_shows(one, finding))
            return finding;
    }
    return NULL;
}

// It is the first fault of some case, or it comes in one where those before it did no harm.
static bool stands_alone(const struct case_group *group, const struct finding *fault)
{
    const GPtrArray *cases = group->result->cases;
    for (unsigned i = 0; i < cases->len; i++) {
        const struct case_result *one = cases->pdata[i];
        if (case_group_has(group, one) && case_shows(one, fault) &&
            (one->output_is_right || first_fault(group->result, one) == fault))
            return true;
    }
    return false;
}

static bool is_on_line_of(const struct finding *finding, const struct finding *other)
{
    for (unsigned i = 0; i < other->locations->len && finding->locations->len > 0; i++) {
        if (finding_location(other, i)->file == finding_location(finding, 0)->file &&
            finding_location(other, i)->line == finding_location(finding, 0)->line)
            return true;
    }
    return false;
}

// One missing barrier makes several races, and one wrong index can stray at one size and collide at
// another.
static const struct finding *find_same_mistake(const GPtrArray *causes, const struct finding *fault)
{
    for (unsigned i = 0; i < causes->len; i++) {
        const struct finding *cause = causes->pdata[i];
        if (cause->kind == fault->kind || is_on_line_of(fault, cause) ||
            is_on_line_of(cause, fault) ||
            (cause->kind == FINDING_BARRIER_DIVERGENCE && fault->kind == FINDING_RACE))
            return cause;
    }
    return NULL;
}

GPtrArray *causes_find(const struct case_group *group)
{
    GPtrArray *causes = g_ptr_array_new();
    const GPtrArray *findings = group->result->diagnosis.findings;
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *fault = findings->pdata[i];
        if (finding_is_fault(fault) && stands_alone(group, fault) &&
            !find_same_mistake(causes, fault))
            g_ptr_array_add(causes, fault);
    }
    return causes;
}

// These show only in an unoptimised build, which runs one case for all: see review.c.
static bool is_sought_in_one_case(const struct finding *fault)
{
    return fault->is_about_local || (fault->kind == FINDING_UNINITIALIZED_READ && !fault->buffer);
}

const struct finding *cause_of_case(const struct case_group *group, const GPtrArray *causes,
                                    const struct case_result *one)
{
    const struct finding *fault = first_fault(group->result, one);
    if (fault)
        return find_same_mistake(causes, fault);
    for (unsigned i = 0; i < causes->len && !one->output_is_right; i++) {
        const struct finding *cause = causes->pdata[i];
        const struct case_result *sample = result_case_of(group->result, cause);
        if (is_sought_in_one_case(cause) && sample && !sample->output_is_right)
            return cause;
    }
    return NULL;
}

static bool is_harmless_somewhere(const struct case_group *group, const struct finding *fault)
{
    const GPtrArray *cases = group->result->cases;
    for (unsigned i = 0; i < cases->len; i++) {
        const struct case_result *one = cases->pdata[i];
        if (case_group_has(group, one) && one->output_is_right && case_shows(one, fault))
            return true;
    }
    return false;
}

// Otherwise a file that never joins its blocks would gain by also writing past an end.
bool cause_explains_output(const struct case_group *group, const struct finding *cause,
                           const struct case_result *one)
{
    const struct finding *mismatch = finding_list_error(one->findings, FINDING_MISMATCH);
    if (cause->kind == FINDING_RACE || g_strcmp0(mismatch->pattern, "first_block_only") != 0)
        return true;
    for (unsigned i = 0; i < one->findings->len; i++)
        if (finding_is_fault(one->findings->pdata[i]) &&
            !is_harmless_somewhere(group, one->findings->pdata[i]))
            return true;
    return !is_harmless_somewhere(group, cause);
}

// A stray read gives 0, just as a mistake in the method might. Then the file is right without it.
bool cause_explains_pattern(const struct case_group *group, const struct finding *cause)
{
    const GPtrArray *cases = group->result->cases;
    for (unsigned i = 0; i < cases->len && cause && kind_is_memory_fault(cause->kind); i++) {
        const struct case_result *one = cases->pdata[i];
        if (case_group_has(group, one) && one->output_is_right && !case_shows(one, cause))
            return true;
    }
    return false;
}
