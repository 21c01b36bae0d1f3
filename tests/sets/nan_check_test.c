// What the comparison of nan_check makes of right answers and of known mistakes.
#include <float.h>
#include <math.h>
#include <string.h>

#include "tests/sets/trial.h"

enum { MATRIX, ANSWER = 3 };

// `found` lasts from call to call, as a variable on the device would.
typedef bool (*search)(const float *values, size_t count, bool *found);

// Runs every case that is not large. Some call must fail, and each first failure with `pattern`.
static void expect(search has_nonfinite, const char *pattern)
{
    unsigned failures = 0;
    for (const struct test_case *known = set_find("nan_check", NULL)->cases; known->name; known++) {
        bool found = false, is_right = known->size[0] * known->size[1] < 100000;
        for (unsigned index = 0; is_right && index <= known->extra_calls; index++) {
            struct trial trial = trial_start_call("nan_check", known->name, index, 1);
            const struct argument *matrix = &trial.call.arguments[MATRIX];
            bool *answer = trial.got[ANSWER], expected = *answer;
            *answer = has_nonfinite(matrix->contents, matrix->count, &found);
            is_right = *answer == expected;
            failures += !is_right;
            if (is_right)
                trial_expect_pass(&trial);
            else
                trial_expect_pattern(&trial, pattern);
        }
    }
    assert_true(pattern ? failures > 0 : failures == 0);
}

static bool never_clears(const float *values, size_t count, bool *found)
{
    for (size_t i = 0; i < count; i++)
        *found |= !isfinite(values[i]);
    return *found;
}

static bool is_sound(const float *values, size_t count, bool *found)
{
    *found = false;
    return never_clears(values, count, found);
}

static bool drops_the_last(const float *values, size_t count, bool *found)
{
    return is_sound(values, count > 1 ? count - 1 : 1, found);
}

static bool tests_for_nan(const float *values, size_t count, bool *found)
{
    *found = false;
    for (size_t i = 0; i < count; i++)
        *found |= isnan(values[i]);
    return *found;
}

static bool knows_one_nan(const float *values, size_t count, bool *found)
{
    *found = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        *found |= isinf(values[i]) || bits == 0x7FC00000;
    }
    return *found;
}

static bool tests_the_sum(const float *values, size_t count, bool *found)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return is_sound(&sum, 1, found);
}

static bool finds_nothing(const float *values, size_t count, bool *found)
{
    (void)count;
    return is_sound(values, 0, found);
}

static bool always_finds(const float *values, size_t count, bool *found)
{
    return !finds_nothing(values, count, found);
}

static void test_a_sound_search_passes(void **state)
{
    (void)state;
    expect(is_sound, NULL);
}

static void test_misses(void **state)
{
    (void)state;
    expect(tests_for_nan, "infinity_missed");
    expect(knows_one_nan, "unusual_nan_missed");
    expect(drops_the_last, "part_not_checked");
    expect(finds_nothing, "nan_missed");
}

static void test_false_alarms(void **state)
{
    (void)state;
    expect(never_clears, "stale_flag");
    expect(tests_the_sum, "finite_value_rejected");
    expect(always_finds, "false_alarm");
}

static void test_the_course_has_both_answers(void **state)
{
    (void)state;
    struct trial trial = trial_start("nan_check", "course", 1);
    assert_false(*(bool *)trial.got[ANSWER]);
    trial_expect_pass(&trial);
    trial = trial_start("nan_check", "course_nan", 1);
    assert_true(*(bool *)trial.got[ANSWER]);
    trial_expect_pass(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_sound_search_passes),
        cmocka_unit_test(test_misses),
        cmocka_unit_test(test_false_alarms),
        cmocka_unit_test(test_the_course_has_both_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
