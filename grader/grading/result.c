// Making and releasing results, and the words that all reports use for them.
#include "grader/grading/result.h"

#include <math.h>

#include "grader/sets/call.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

_Static_assert((int)PART_COURSE == TIER_COURSE && (int)PART_EDGE == TIER_EDGE &&
                   (int)PART_SCALE == TIER_SCALE,
               "a tier is a part of the score");

void wrong_output_free(struct wrong_output *output)
{
    if (!output)
        return;
    g_free(output->name);
    g_bytes_unref(output->expected);
    g_bytes_unref(output->got);
    g_free(output);
}

static void deduction_clear(void *deduction)
{
    g_free(((struct deduction *)deduction)->message);
}

struct result *result_new(const struct problem_set *set, const char *file, uint64_t seed)
{
    struct result *result = g_new0(struct result, 1);
    result->diagnosis = diagnosis_new(file, seed);
    result->set = set;
    result->cases = g_ptr_array_new_with_free_func(case_result_free);
    result->deductions = g_array_new(FALSE, FALSE, sizeof(struct deduction));
    g_array_set_clear_func(result->deductions, deduction_clear);
    return result;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    g_ptr_array_unref(result->cases);
    g_array_unref(result->deductions);
    diagnosis_clear(&result->diagnosis);
    g_free(result->repeat_options);
    g_free(result->speed.summary);
    g_free(result);
}

struct case_result *result_case_of(const struct result *result, const struct finding *finding)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        struct case_result *one = result->cases->pdata[i];
        if (one->backend == finding->backend &&
            g_strcmp0(one->test_case->name, finding->case_name) == 0)
            return one;
    }
    return NULL;
}

char *result_command(const struct result *result, const char *verb)
{
    g_autofree char *program = text_shell_word(program_name());
    g_autofree char *path =
        g_strconcat(*result->diagnosis.file == '-' ? "./" : "", result->diagnosis.file, NULL);
    g_autofree char *file = text_shell_word(path);
    // A student has the set from a handout, under its name.
    bool is_handed_out = result->is_for_student || !result->set->operand;
    g_autofree char *set =
        text_shell_word(is_handed_out ? result->set->name : result->set->operand);
    return g_strjoin(" ", program, verb, set, file, NULL);
}

struct case_result *case_result_new(const struct test_case *test_case, enum backend backend)
{
    struct case_result *result = g_new0(struct case_result, 1);
    result->test_case = test_case;
    result->backend = backend;
    result->findings = finding_list_new();
    return result;
}

void case_result_free(void *data)
{
    struct case_result *result = data;
    if (!result)
        return;
    g_ptr_array_unref(result->findings);
    records_clear(&result->records);
    profile_free(result->profile);
    if (result->call)
        call_clear(result->call);
    g_free(result->call);
    g_bytes_unref(result->outputs);
    wrong_output_free(result->wrong_output);
    wrong_output_free(result->right_picture);
    g_free(result->printed);
    g_free(result->trace);
    g_free(result);
}

static char *safety_summary(const struct result *result)
{
    GString *kinds = g_string_new(NULL);
    for (enum finding_kind kind = 0; kind < FINDING_MISMATCH; kind++) {
        if (finding_list_error(result->diagnosis.findings, kind))
            g_string_append_printf(kinds, "%s%s", kinds->len ? ", " : "", finding_kind_name(kind));
    }
    if (kinds->len == 0)
        g_string_assign(kinds, "a requirement is not met");
    if (result->parts[PART_SAFETY].status == CASE_PASSED)
        g_string_assign(kinds, result->diagnosis.was_simulated
                                   ? "no race, memory fault or failed call"
                                   : "no fault; only the simulator finds races");
    else if (result->parts[PART_SAFETY].status == CASE_SKIPPED)
        g_string_assign(kinds, "counts once the course tier passes");
    return g_string_free(kinds, FALSE);
}

static const struct case_result *first_case_of(const struct result *result, enum part part)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        if ((enum part)one->test_case->tier == part)
            return one;
    }
    return NULL;
}

unsigned result_shown_parts(const struct result *result, enum part shown[PART_COUNT])
{
    static const enum part order[] = {PART_COURSE, PART_EDGE, PART_SAFETY, PART_SCALE};
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (order[i] == PART_SAFETY || result->parts[order[i]].case_count > 0)
            shown[count++] = order[i];
    return count;
}

static char *describe_part(const struct result *result, enum part part)
{
    const struct part_result *tally = &result->parts[part];
    const struct case_result *first = first_case_of(result, part);
    if (part == PART_SAFETY)
        return safety_summary(result);
    if (!first)
        return g_strdup("not run");
    if (tally->status == CASE_SKIPPED && tally->right_count == 0)
        return g_strdup(first->reason);

    GString *summary = g_string_new(NULL);
    const struct case_result *failure = tally->smallest_failure;
    if (failure)
        g_string_printf(summary, "fails at %s%s", failure->test_case->description,
                        failure->backend == BACKEND_GPU && result->diagnosis.was_simulated
                            ? " on the GPU"
                            : "");
    else if (tally->case_count == 1)
        g_string_assign(summary, first->test_case->description);
    if (tally->case_count > 1)
        g_string_append_printf(summary, "%s%u of %u cases right", failure ? "; " : "",
                               tally->right_count, tally->case_count);
    if (tally->skipped_count > 0)
        g_string_append_printf(summary, ", %u skipped", tally->skipped_count);
    return g_string_free(summary, FALSE);
}

char *part_summary(const struct result *result, enum part part)
{
    g_autofree char *summary = describe_part(result, part);
    return g_strconcat(summary, result->parts[part].is_excused ? "; see the deductions" : "", NULL);
}

char *measure_format(enum measure measure, double value)
{
    if (measure_is_percentage(measure))
        return g_strdup_printf("%.*g%%", value < 1000 ? 4 : 9, value < 1000 ? value : round(value));
    return value >= 1000 ? text_count((uint64_t)MIN(round(value), 1e18))
                         : g_strdup_printf("%.4g", value);
}

char *method_summary(const struct result *result)
{
    GString *summary = g_string_new(NULL);
    for (unsigned i = 0; i < result->method.count; i++) {
        const struct requirement_result *one = &result->method.requirements[i];
        const struct requirement *stated = &one->requirement;
        g_autofree char *measured = measure_format(stated->measure, one->measured);
        g_autofree char *limit = measure_format(stated->measure, stated->limit);
        if (one->status == CASE_SKIPPED)
            continue;
        g_string_append_printf(summary, "%s%s %s", summary->len ? "; " : "",
                               measure_name(stated->measure), measured);
        if (stated->entry_point)
            g_string_append_printf(summary, " in %s", stated->entry_point);
        if (one->status == CASE_FAILED)
            g_string_append_printf(summary, " (%s %s %s)", stated->is_advice ? "aim for" : "needs",
                                   measure_is_minimum(stated->measure) ? "at least" : "at most",
                                   limit);
    }
    if (summary->len == 0)
        g_string_assign(summary, result->diagnosis.was_simulated && !result->method.is_waived
                                     ? "measured once the course tier passes"
                                     : "only the simulator measures it");
    return g_string_free(summary, FALSE);
}

enum case_status speed_status(const struct speed_result *speed)
{
    return speed->points > 0 ? CASE_PASSED : speed->speedup > 0 ? CASE_FAILED : CASE_SKIPPED;
}

const char *speed_basis_name(enum speed_basis basis)
{
    return (const char *[]){"whole_run", "full_card"}[basis];
}

const char *status_name(enum case_status status)
{
    return (const char *[]){"pass", "fail", "skipped"}[status];
}

const char *status_word(enum case_status status)
{
    return (const char *[]){"passed", "failed", "skipped"}[status];
}

const char *part_name(enum part part)
{
    return (const char *[]){"course", "edge", "scale", "safety"}[part];
}
