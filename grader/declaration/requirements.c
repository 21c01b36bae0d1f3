#include "grader/declaration/requirements.h"

#include <math.h>
#include <string.h>

#include "grader/declaration/calls.h"
#include "grader/declaration/reader.h"
#include "grader/support/text.h"

static const char *const names[MEASURE_COUNT + 1] = {
    "parallel",     "work",         "coalesced",    "bank_conflicts", "global_loads",
    "shared_steps", "atomics",      "launches",     "host_copies",    "host_bytes",
    "tensor_cores", "loaded_bytes", "stored_bytes", "scratch_bytes",  "overlap"};

const char *measure_name(enum measure measure)
{
    return names[measure];
}

bool measure_is_minimum(enum measure measure)
{
    return measure == MEASURE_PARALLEL || measure == MEASURE_COALESCED ||
           measure == MEASURE_TENSOR_CORES || measure == MEASURE_OVERLAP;
}

bool measure_is_percentage(enum measure measure)
{
    return measure == MEASURE_COALESCED || measure == MEASURE_BANK_CONFLICTS ||
           measure == MEASURE_OVERLAP;
}

// A limit may use the numbers of the case that it is measured on.
static void read_limit(struct key_file *file, const struct problem_set *set, const char *text,
                       struct requirement *requirement)
{
    const struct test_case *judged = set->cases;
    while (judged->name && !judged->judges_gpu_work)
        judged++;
    struct variables variables =
        judged->declared ? judged->declared->variables : (struct variables){0};
    bool has_sign = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strndup(text, strlen(text) - has_sign);
    bool is_percentage = measure_is_percentage(requirement->measure);
    long double limit = 0;
    bool is_number = expression_evaluate(number, &variables, &limit, NULL);
    if (!is_number || !(limit >= 0 && isfinite(limit)) ||
        (has_sign != is_percentage && limit > 0) ||
        (is_percentage && measure_is_minimum(requirement->measure) && limit > 100))
        key_file_fail(file,
                      "%s takes, between commas: %s, N points, advice and a \"hint\"; or else no. "
                      "'%s' is none of these.",
                      file->name,
                      is_percentage                              ? "a limit such as 90%"
                      : requirement->measure == MEASURE_PARALLEL ? "yes or a number of threads"
                                                                 : "a number as its limit",
                      text);
    requirement->limit = (double)limit;
}

static void read_parts(struct key_file *file, const struct problem_set *set, const char *value,
                       struct requirement *requirement)
{
    g_auto(GStrv) parts = key_file_split(value);
    requirement->is_advice = false;
    double points = -1;
    for (char **part = parts; *part; part++) {
        const char *hint = intern_and_free(key_file_quoted(*part));
        if (hint)
            requirement->hint = hint;
        else if (text_matches("^\\d{1,5}(\\.\\d+)? +points?$", *part))
            points = g_ascii_strtod(*part, NULL);
        else if (g_str_equal(*part, "advice"))
            requirement->is_advice = true;
        else if (!g_str_equal(*part, "yes"))
            read_limit(file, set, *part, requirement);
        else if (requirement->measure == MEASURE_TENSOR_CORES && isnan(requirement->limit))
            requirement->limit = 1;
    }
    if (requirement->is_advice && points > 0)
        key_file_fail(file, "advice earns no points. Leave out one of the two.");
    if (requirement->is_advice || points >= 0)
        requirement->points = MAX(points, 0);
    if (isnan(requirement->limit) && requirement->measure != MEASURE_PARALLEL)
        key_file_fail(file, "%s needs a limit.", file->name);
}

static void read_one(struct key_file *file, const struct problem_set *set,
                     struct requirement stated, struct requirements *requirements)
{
    g_autofree char *value = key_file_value(file, names[stated.measure]);
    if (!value)
        return;
    struct requirement *known = requirements->list, *end = known + requirements->count;
    while (known < end &&
           (known->measure != stated.measure || known->entry_point != stated.entry_point))
        known++;
    if (known == end) {
        *end++ = stated;
        requirements->count++;
    }
    if (!g_str_equal(value, "no")) {
        read_parts(file, set, value, known);
        return;
    }
    memmove(known, known + 1, (size_t)(end - known - 1) * sizeof *known);
    requirements->count--;
}

void requirements_read(struct key_file *file, const struct problem_set *set,
                       struct requirements *requirements)
{
    g_auto(GStrv) sections = g_key_file_get_groups(file->settings, NULL);
    for (char **section = sections; *section; section++) {
        const char *entry_point = after_word(*section, "require");
        if (!entry_point && !g_str_equal(*section, "require"))
            continue;
        g_strfreev(key_file_enter(file, *section, names));
        if (entry_point && !(set->declaration && set->declaration->scores_each_entry &&
                             declaration_find_entry(set->declaration, entry_point)))
            key_file_fail(file,
                          "[require NAME] is for an entry point of a set with scoring = each.");
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
            read_one(file, set, (struct requirement){measure, entry_point, .limit = NAN},
                     requirements);
    }
}

double requirements_points(const struct requirements *requirements)
{
    double points = 0;
    for (unsigned i = 0; i < requirements->count; i++)
        points += requirements->list[i].points;
    return points;
}
