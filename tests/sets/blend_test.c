// What the comparison of blend makes of right answers and of known mistakes.
#include <string.h>

#include "problem_sets/blend/reference_calc.h"
#include "tests/sets/trial.h"

enum { SOURCE, ROWS, COLUMNS, DESTINATION, BLENDED };

static struct picture source_of(const struct trial *trial)
{
    const struct argument *arguments = trial->call.arguments;
    return (struct picture){arguments[ROWS].scalar, arguments[COLUMNS].scalar,
                            .pixels = arguments[SOURCE].contents};
}

static struct trial take_steps(const char *case_name, unsigned steps)
{
    struct trial trial = trial_start("blend", case_name, 1);
    struct picture source = source_of(&trial);
    blend_reference(&source, trial.call.arguments[DESTINATION].contents, trial.got[BLENDED], steps);
    return trial;
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("blend");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("blend", "tiny", 1);
    struct pixel *blended =
        memcpy(trial.got[BLENDED], trial.call.arguments[DESTINATION].contents, 9 * sizeof *blended);
    blended[4] = (struct pixel){90, 45, 165, 255};
    trial_expect_pass(&trial);
}

static size_t count_interior(const char *case_name)
{
    struct trial trial = trial_start("blend", case_name, 1);
    struct picture source = source_of(&trial);
    size_t count = 0;
    for (size_t i = 0; i < source.rows * source.columns; i++)
        count += blend_region_of(&source, i) == BLEND_INTERIOR;
    trial_expect_pass(&trial);
    return count;
}

static void test_the_masks_are_as_described(void **state)
{
    (void)state;
    assert_in_range(count_interior("course"), 10500, 11500);
    assert_int_equal(count_interior("tiny"), 1);
    assert_int_equal(count_interior("empty_mask"), 0);
    assert_int_equal(count_interior("touches_border"), 18 * 26);
    assert_true(count_interior("wide") > 500);
}

// Many solutions swap once too often, and the original course accepted that.
static void test_one_step_short_passes(void **state)
{
    (void)state;
    struct trial trial = take_steps("course", BLEND_STEPS - 1);
    trial_expect_pass(&trial);
}

static void test_too_few_steps(void **state)
{
    (void)state;
    struct trial trial = take_steps("prime", 0);
    trial_expect_pattern(&trial, "source_pasted");
    trial = take_steps("prime", 1);
    trial_expect_pattern(&trial, "too_few_steps");
    trial = take_steps("course", 400);
    trial_expect_pattern(&trial, "too_few_steps");
    trial = take_steps("course", 100);
    trial_expect_pattern(&trial, NULL);
}

// The result's pixels in `region` are those of argument `from`.
static void expect_region(enum blend_region region, int from, const char *pattern)
{
    struct trial trial = trial_start("blend", "islands", 1);
    struct picture source = source_of(&trial);
    for (size_t i = 0; i < source.rows * source.columns; i++) {
        if (blend_region_of(&source, i) == region)
            ((struct pixel *)trial.got[BLENDED])[i] =
                ((const struct pixel *)trial.call.arguments[from].contents)[i];
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_wrong_regions(void **state)
{
    (void)state;
    expect_region(BLEND_OUTSIDE, SOURCE, "destination_not_copied");
    expect_region(BLEND_BORDER, SOURCE, "border_changed");
    expect_region(BLEND_INTERIOR, DESTINATION, "nothing_blended");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_the_masks_are_as_described),
        cmocka_unit_test(test_one_step_short_passes),
        cmocka_unit_test(test_too_few_steps),
        cmocka_unit_test(test_wrong_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
