#include "grader/sets/steps.h"

#include <math.h>

#include "grader/compile/definition.h"
#include "grader/declaration/calls.h"
#include "grader/declaration/generate.h"
#include "grader/sets/call.h"
#include "grader/sets/code.h"
#include "grader/sets/elements.h"

static bool defines(const struct source *source, const char *name)
{
    struct definition definition = definition_find(source, name);
    bool is_found = definition.file != NULL;
    definition_clear(&definition);
    return is_found;
}

bool set_goes_without(const struct problem_set *set, const struct source *source, const char *name)
{
    if (!name || !set->declaration || !set->declaration->scores_each_entry || defines(source, name))
        return false;
    for (const struct entry_point *entry = set->entry_points; entry->name; entry++)
        if (defines(source, entry->name))
            return true;
    return false;
}

struct adapter set_adapter(const struct problem_set *set, const struct source *source)
{
    const struct declaration *declaration = set->declaration;
    if (!declaration)
        return (struct adapter){.library = set->name};
    bool is_called[MAX_ENTRY_POINTS] = {0};
    for (unsigned i = 0; i < declaration->entry_count; i++)
        is_called[i] = !set_goes_without(set, source, declaration->entries[i].name);
    return (struct adapter){NULL, generate_adapter(declaration, is_called),
                            declaration->entries->kind != ENTRY_HOST, declaration->takes_old_cuda,
                            .card = declaration->card};
}

unsigned set_card(const struct problem_set *set)
{
    return set->declaration ? set->declaration->card : 0;
}

uint64_t set_work(const struct problem_set *set, const struct test_case *test_case)
{
    return set->declaration ? declaration_budget(set->declaration, test_case)
                            : set->work(test_case);
}

bool set_make_call(const struct problem_set *set, const struct supervision *supervision,
                   struct call *call, uint64_t seed, GError **error)
{
    struct random random = call_random(set, call->test_case->name, call->index, seed);
    struct step_outcome outcome;
    const struct declaration *declaration = set->declaration;
    if (declaration && !declaration_make_call(declaration, call, &random, error))
        return false;
    if ((!declaration || declaration_needs_maker(declaration, call->test_case)) &&
        !set_code_run(set, supervision, STEP_MAKE, call, &random, &outcome, error))
        return false;
    if (declaration)
        declaration_copy_twins(declaration, call);
    return true;
}

bool set_make_picture_call(const struct problem_set *set, const struct pipeline *pipeline,
                           struct call *call, const struct pipeline_request *request,
                           GError **error)
{
    if (set->declaration && !declaration_make_call(set->declaration, call, NULL, error))
        return false;
    pipeline->make(call, request);
    if (set->declaration)
        declaration_copy_twins(set->declaration, call);
    return true;
}

bool set_run_reference(const struct problem_set *set, const struct supervision *supervision,
                       struct call *call, double *microseconds, GError **error)
{
    struct step_outcome outcome;
    bool has_run = set_code_run(set, supervision, STEP_REFERENCE, call, NULL, &outcome, error);
    if (has_run && microseconds)
        *microseconds = outcome.microseconds;
    return has_run;
}

bool set_compare(const struct problem_set *set, const struct supervision *supervision,
                 struct call *call, struct mismatch *mismatch, GError **error)
{
    struct step_outcome outcome;
    if (!set_code_run(set, supervision, STEP_COMPARE, call, NULL, &outcome, error))
        return false;
    *mismatch = outcome.is_right ? (struct mismatch){0} : outcome.mismatch;
    const struct argument *output = mismatch->output;
    for (size_t i = 0; output && !set_code_compares(set) && i < output->count; i++)
        if (isnan(element_get(output->type, output->expected, i)))
            return set_code_blame(set, call, error,
                                  "the reference gives NaN for %s[%zu], which no answer matches.",
                                  output->name, i);
    return true;
}
