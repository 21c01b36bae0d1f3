#include "grader/grading/estimate.h"

#include "grader/sets/steps.h"

// Of a case's budget of warp instructions, which is several times what a plain solution needs.
static const uint64_t MOST_WORK = UINT64_C(8) << 30;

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
    return test_case->tier != TIER_SCALE || set_work(set, test_case) <= MOST_WORK;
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
