#include "grader/grading/estimate.h"

#include "grader/declaration/calls.h"
#include "grader/sets/steps.h"

// docs/profile.md states these. The first is of a case's budget of warp instructions, which is
// many times what a plain solution needs. The simulator takes several bytes for each of the second.
static const uint64_t MOST_WORK = 14000000000, MOST_BYTES = 256 << 20;

const struct test_case *estimate_usual_case(const struct problem_set *set, const char *file)
{
    const struct test_case *found = NULL;
    struct source *source = source_read(file, NULL, NULL);
    for (const struct test_case *known = set->cases; known->name && !found; known++)
        if (known->judges_gpu_work &&
            !(source && set_goes_without(set, source, known->entry_point)))
            found = known;
    g_clear_pointer(&source, source_unref);
    return found ? found : set->cases;
}

bool case_can_be_estimated(const struct problem_set *set, const struct test_case *test_case)
{
    if (test_case->tier != TIER_SCALE)
        return true;
    // A set that is all C cannot say how large a case is without making it.
    return set->declaration && set_work(set, test_case) <= MOST_WORK &&
           declaration_call_bytes(set->declaration, test_case) * (test_case->extra_calls + 1) <=
               MOST_BYTES;
}

static bool refuse_case(const struct problem_set *set, const struct test_case *test_case,
                        GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct test_case *known = set->cases; known->name; known++)
        if (known->tier != TIER_EDGE && case_can_be_estimated(set, known))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", known->name);
    return fail(error, EXIT_USAGE,
                "the case '%s' is too large to simulate. Name %s or an edge case.", test_case->name,
                names->str);
}

bool estimate_is_possible(const struct problem_set *set, const struct test_case *test_case,
                          const struct card_model *card, GError **error)
{
    unsigned needed = set_card(set);
    if (needed > card_model_capability(card))
        return fail(error, EXIT_USAGE,
                    "%s needs compute capability %u.%u, and the %s has %.1f. Name another with "
                    "--card.",
                    set->name, needed / 10, needed % 10, card->title, card->capability);
    return case_can_be_estimated(set, test_case) || refuse_case(set, test_case, error);
}

struct grade_options estimate_options(const struct grade_options *base, const char *file,
                                      const struct test_case *test_case,
                                      const struct card_model *card)
{
    struct grade_options options = *base;
    options.file = file;
    options.only_case = test_case;
    options.profiled_card = card;
    options.backend = USE_SIMULATOR;
    options.allow_library = true;
    options.requirements.count = 0;
    options.speed.points = 0;
    return options;
}

const struct profile *result_profile(const struct result *result)
{
    const struct case_result *only = result->cases->len > 0 ? result->cases->pdata[0] : NULL;
    return result->diagnosis.verdict == VERDICT_PASS && only ? only->profile : NULL;
}
