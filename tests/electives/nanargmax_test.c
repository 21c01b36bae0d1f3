// What the comparison of nanargmax makes of right answers and of known mistakes.
#include <math.h>

#include "tests/sets/trial.h"

enum { MATRIX, INDEX };
enum mistake {
    ZERO_FOR_NONE,
    FROM_MINUS_INFINITY,
    FROM_FIRST,
    NAN_WINS,
    LAST_TIE,
    FROM_ZERO,
    FLAT,
    ONE_BLOCK,
    SMALLEST
};

static bool takes_over(enum mistake mistake, float value, float best, bool has_best)
{
    switch (mistake) {
    case FROM_MINUS_INFINITY:
        return value > (has_best ? best : -INFINITY);
    case FROM_ZERO:
        return value > (has_best ? best : 0);
    case FROM_FIRST:
        return !has_best || value > best;
    case NAN_WINS:
        return !has_best || isnan(value) || value > best;
    case LAST_TIE:
        return !isnan(value) && (!has_best || value >= best);
    case SMALLEST:
        return !isnan(value) && (!has_best || value < best);
    default:
        return !isnan(value) && (!has_best || value > best);
    }
}

static void expect(enum mistake mistake, const char *case_name, const char *pattern)
{
    struct trial trial = trial_start("nanargmax", case_name, 1);
    int rows = (int)trial.call.test_case->size[0], columns = (int)trial.call.test_case->size[1];
    for (int row = 0; row < rows; row++) {
        const float *values = (const float *)trial.call.arguments[MATRIX].contents + row * columns;
        int best = -1;
        for (int column = 0; column < (mistake == ONE_BLOCK ? 256 : columns); column++) {
            if (takes_over(mistake, values[column], best < 0 ? 0 : values[best], best >= 0))
                best = column;
        }
        if (mistake == ZERO_FOR_NONE && best < 0)
            best = 0;
        ((int *)trial.got[INDEX])[row] = best + (mistake == FLAT ? row * columns : 0);
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("nanargmax");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("nanargmax", "tiny", 1);
    assert_memory_equal(trial.got[INDEX], ((int[]){1, -1, 2}), 3 * sizeof(int));
    trial_expect_pass(&trial);
}

static void test_mistakes_are_named(void **state)
{
    (void)state;
    expect(ZERO_FOR_NONE, "nan_rows", "nan_row_not_minus_one");
    expect(FROM_MINUS_INFINITY, "infinities", "minus_infinity_skipped");
    expect(FROM_FIRST, "tiny", "started_from_nan");
    expect(NAN_WINS, "size_33", "nan_chosen");
    expect(LAST_TIE, "ties", "tie_not_first");
    expect(LAST_TIE, "zeros", "tie_not_first");
    expect(FROM_ZERO, "all_negative", "started_from_zero");
    expect(FLAT, "size_33", "flat_index");
    expect(ONE_BLOCK, "size_257", "last_columns_missed");
    expect(ONE_BLOCK, "prime", "last_columns_missed");
}

static void test_an_unknown_mistake_gets_no_name(void **state)
{
    (void)state;
    expect(SMALLEST, "size_257", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_mistakes_are_named),
        cmocka_unit_test(test_an_unknown_mistake_gets_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
