#include "tests/sets/trial.h"

enum { ROW_START, COLUMNS, VALUES, X, Y };

// In floats, with `lanes` partial sums, and at most `most` entries of each row.
static struct trial multiply(const char *case_name, unsigned lanes, unsigned most)
{
    struct trial trial = trial_start("spmv", case_name, 1);
    const struct argument *arguments = trial.call.arguments;
    const unsigned *starts = arguments[ROW_START].contents, *columns = arguments[COLUMNS].contents;
    const float *values = arguments[VALUES].contents, *x = arguments[X].contents;
    assert_int_equal(starts[arguments[Y].count], arguments[VALUES].count);
    for (size_t row = 0; row < arguments[Y].count; row++) {
        float sums[32] = {0}, total = 0;
        for (unsigned entry = starts[row]; entry < starts[row + 1] && entry - starts[row] < most;
             entry++) {
            assert_true(columns[entry] < arguments[Y].count);
            assert_true(entry == starts[row] || columns[entry] > columns[entry - 1]);
            sums[entry % lanes] += values[entry] * x[columns[entry]];
        }
        for (unsigned lane = 0; lane < lanes; lane++)
            total += sums[lane];
        ((float *)trial.got[Y])[row] = total;
    }
    return trial;
}

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("spmv");
}

static void test_any_order_passes(void **state)
{
    (void)state;
    static const char *const cases[] = {"course",     "dense",     "empty_rows",
                                        "long_first", "long_last", "whole_numbers"};
    for (size_t c = 0; c < 2 * G_N_ELEMENTS(cases); c++) {
        struct trial trial = multiply(cases[c / 2], c % 2 ? 32 : 1, UINT32_MAX);
        trial_expect_pass(&trial);
    }
}

static void test_mistakes(void **state)
{
    (void)state;
    struct trial trial = multiply("course", 32, 32);
    trial_expect_pattern(&trial, "long_rows");
    trial = multiply("long_first", 32, 5002);
    trial_expect_pattern(&trial, "long_rows");

    trial = trial_start("spmv", "tiny", 1);
    ((float *)trial.got[Y])[1] = 1e-30F;
    trial_expect_pattern(&trial, "empty_rows");
    trial = trial_start("spmv", "tiny", 1);
    ((float *)trial.got[Y])[0] += 1e-6F;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_any_order_passes),
                                       cmocka_unit_test(test_mistakes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
