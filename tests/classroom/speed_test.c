// From a ratio of speeds to points.
#include "tests/grader/testing.h"

#include "grader/classroom/speed.h"

static void points_rise_evenly_between_the_two_ratios(void **state)
{
    (void)state;
    struct speed_rule rule = {.points = 10, .zero_at = 0.5, .full_at = 2.5};
    static const double expected[][2] = {{0, 0},       {0.5, 0},  {1, 2.5}, {1.5, 5},
                                         {2.499, 9.9}, {2.5, 10}, {80, 10}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_float_equal(speed_points(&rule, expected[i][0]), expected[i][1], 1e-6);
}

static void the_last_bits_change_no_grade(void **state)
{
    (void)state;
    struct speed_rule rule = {.points = 10, .full_at = 1};
    assert_true(speed_points(&rule, speedup_rounded(1 - 1e-7)) == 10);
    assert_true(speedup_rounded(0.00123456) == 0.00123);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(points_rise_evenly_between_the_two_ratios),
                                       cmocka_unit_test(the_last_bits_change_no_grade)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
