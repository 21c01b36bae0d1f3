// What the comparison of bounds makes of right answers and of known mistakes.
#include <float.h>
#include <math.h>
#include <string.h>

#include "tests/sets/trial.h"

enum { XYZ, POINT_COUNT, MIN3, MAX3 };

// A search of the points, as a submission might get it wrong.
struct search {
    float first_min, first_max;
    size_t points, point_step, axis_step;
};

static void expect(const char *case_name, struct search search, const char *pattern)
{
    struct trial trial = trial_start("bounds", case_name, 1);
    const float *xyz = trial.call.arguments[XYZ].contents;
    float *low = trial.got[MIN3], *high = trial.got[MAX3];
    for (size_t axis = 0; axis < 3; axis++) {
        low[axis] = search.first_min;
        high[axis] = search.first_max;
        for (size_t i = 0; i < search.points; i++) {
            float value = xyz[i * search.point_step + axis * search.axis_step];
            low[axis] = fminf(low[axis], value);
            high[axis] = fmaxf(high[axis], value);
        }
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("bounds");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("bounds", "tiny", 1);
    assert_memory_equal(trial.got[MIN3], ((float[]){2, -4, 3}), 3 * sizeof(float));
    assert_memory_equal(trial.got[MAX3], ((float[]){7, -1, 9}), 3 * sizeof(float));
    trial_expect_pass(&trial);
}

static void test_wrong_start_values(void **state)
{
    (void)state;
    expect("tiny", (struct search){INFINITY, 0, 3, 3, 1}, "wrong_start_value");
    expect("all_negative", (struct search){FLT_MAX, FLT_MIN, 700, 3, 1}, "wrong_start_value");
    expect("all_positive", (struct search){0, 0, 700, 3, 1}, "wrong_start_value");
    expect("huge", (struct search){1e30F, -1e30F, 700, 3, 1}, "wrong_start_value");
}

static void test_wrong_walks(void **state)
{
    (void)state;
    expect("size_256", (struct search){INFINITY, -INFINITY, 256, 1, 256}, "planar_layout");
    expect("size_256", (struct search){INFINITY, -INFINITY, 256, 1, 1}, "stride_missing");
    expect("size_256", (struct search){INFINITY, -INFINITY, 768, 1, 0}, "axes_mixed");
    expect("size_1025", (struct search){INFINITY, -INFINITY, 1024, 3, 1}, "end_not_read");
    expect("size_256", (struct search){INFINITY, -INFINITY, 100, 7, 2}, NULL);
}

static void test_swapped_outputs(void **state)
{
    (void)state;
    struct trial trial = trial_start("bounds", "size_33", 1);
    memcpy(trial.got[MIN3], trial.call.arguments[MAX3].expected, 3 * sizeof(float));
    memcpy(trial.got[MAX3], trial.call.arguments[MIN3].expected, 3 * sizeof(float));
    trial_expect_pattern(&trial, "min_max_swapped");
}

static void test_floats_compared_as_integers(void **state)
{
    (void)state;
    struct trial trial = trial_start("bounds", "tiny", 1);
    ((float *)trial.got[MIN3])[1] = -1;
    ((float *)trial.got[MAX3])[1] = -4;
    trial_expect_pattern(&trial, "floats_as_integers");
}

static void test_nan_fails(void **state)
{
    (void)state;
    struct trial trial = trial_start("bounds", "tiny", 1);
    ((float *)trial.got[MAX3])[2] = NAN;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_wrong_start_values),
        cmocka_unit_test(test_wrong_walks),
        cmocka_unit_test(test_swapped_outputs),
        cmocka_unit_test(test_floats_compared_as_integers),
        cmocka_unit_test(test_nan_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
