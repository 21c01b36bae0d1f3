#include "tests/sets/trial.h"

#include <glib.h>
#include <string.h>

#include "grader/sets/call.h"

struct trial trial_start(const char *set_name, const char *case_name, uint64_t seed)
{
    return trial_start_call(set_name, case_name, 0, seed);
}

struct trial trial_start_call(const char *set_name, const char *case_name, unsigned index,
                              uint64_t seed)
{
    const struct problem_set *set = set_find(set_name, NULL);
    const struct test_case *test_case = case_find(set, case_name, NULL);
    assert_non_null(test_case);

    struct trial trial = {.set = set};
    trial.call = (struct call){test_case, .index = index};
    assert_true(set_make_call(set, NULL, &trial.call, seed, NULL));
    assert_true(set_run_reference(set, NULL, &trial.call, NULL, NULL));
    for (unsigned i = 0; i < trial.call.argument_count; i++) {
        struct argument *argument = &trial.call.arguments[i];
        if (role_is_output(argument->role))
            argument->got = trial.got[i] = g_memdup2(argument->expected, argument_bytes(argument));
    }
    return trial;
}

struct mismatch trial_mismatch(struct trial *trial)
{
    struct mismatch mismatch;
    assert_true(set_compare(trial->set, NULL, &trial->call, &mismatch, NULL));
    assert_non_null(mismatch.output);
    return mismatch;
}

const struct pipeline *pipeline_of(const char *set_name)
{
    const struct pipeline *pipeline;
    assert_true(set_code_pipeline(set_find(set_name, NULL), NULL, &pipeline, NULL));
    return pipeline;
}

static bool finish(struct trial *trial, const char **pattern)
{
    struct mismatch mismatch;
    assert_true(set_compare(trial->set, NULL, &trial->call, &mismatch, NULL));
    bool passed = !mismatch.output;
    *pattern = mismatch.pattern ? mismatch.pattern : "(none)";
    // A sentence that fills its array has been cut short.
    assert_true(strlen(mismatch.explanation) + 1 < sizeof mismatch.explanation);
    assert_true(strlen(mismatch.hint) + 1 < sizeof mismatch.hint);
    for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
        g_free(trial->got[i]);
    call_clear(&trial->call);
    return passed;
}

void trial_expect_pass(struct trial *trial)
{
    const char *name = trial->call.test_case->name, *pattern;
    if (!finish(trial, &pattern))
        fail_msg("a sound answer fails case %s, with the pattern %s", name, pattern);
}

void trial_expect_pattern(struct trial *trial, const char *pattern)
{
    const char *name = trial->call.test_case->name, *found;
    if (finish(trial, &found))
        fail_msg("a wrong answer passes case %s", name);
    assert_string_equal(found, pattern ? pattern : "(none)");
}

void trial_poison(struct trial *trial)
{
    for (unsigned i = 0; i < trial->call.argument_count; i++) {
        const struct argument *argument = &trial->call.arguments[i];
        if (argument->role == ROLE_PRESET_OUTPUT)
            memcpy(trial->got[i], argument->contents, argument_bytes(argument));
        else if (trial->got[i])
            memset(trial->got[i], POISON_BYTE, argument_bytes(argument));
    }
}

void check_all_cases(const char *set_name)
{
    const struct problem_set *set = set_find(set_name, NULL);
    for (const struct test_case *test_case = set->cases; test_case->name; test_case++) {
        if (test_case->tier == TIER_SCALE)
            continue;
        struct trial trial = trial_start(set_name, test_case->name, 1);
        trial_expect_pass(&trial);
        trial = trial_start(set_name, test_case->name, 1);
        trial_poison(&trial);
        trial_expect_pattern(&trial, "never_written");
    }
}
