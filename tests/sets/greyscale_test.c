// What the comparison of greyscale makes of right answers and of known mistakes.
#include <string.h>

#include "datasets/picture.h"
#include "tests/sets/trial.h"

enum { PIXELS = 1, GREY };
enum { COURSE_ROWS = 313, COURSE_COLUMNS = 557 };

static struct trial weigh(const char *case_name, double red, double green, double blue,
                          double rounding)
{
    struct trial trial = trial_start("greyscale", case_name, 1);
    const struct pixel *pixels = trial.call.arguments[PIXELS].contents;
    for (size_t i = 0; i < trial.call.arguments[GREY].count; i++)
        ((uint8_t *)trial.got[GREY])[i] = (uint8_t)(red * pixels[i].red + green * pixels[i].green +
                                                    blue * pixels[i].blue + rounding);
    return trial;
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("greyscale");
}

static void test_doubles_and_rounding_pass(void **state)
{
    (void)state;
    struct trial trial = weigh("extremes", .299, .587, .114, 0);
    trial_expect_pass(&trial);
    trial = weigh("course", .299, .587, .114, 0.5);
    trial_expect_pass(&trial);
}

static void test_wrong_weights(void **state)
{
    (void)state;
    struct trial trial = weigh("tiny", .114, .587, .299, 0);
    trial_expect_pattern(&trial, "red_blue_swapped");
    trial = weigh("tiny", 1 / 3., 1 / 3., 1 / 3., 0);
    trial_expect_pattern(&trial, "plain_average");
    trial = weigh("course", .299, .114, .587, 0);
    trial_expect_pattern(&trial, "wrong_weights");
    trial = weigh("course", 1, 0, 0, 0);
    trial_expect_pattern(&trial, "one_channel");
    trial = weigh("course", .299, .587, .1, 0);
    trial_expect_pattern(&trial, NULL);
}

// A grid of `rows` by `columns` threads, in which a row is taken to be `stride` long.
static void expect_cover(size_t rows, size_t columns, size_t stride, const char *pattern)
{
    struct trial trial = trial_start("greyscale", "course", 1);
    trial_poison(&trial);
    const uint8_t *expected = trial.call.arguments[GREY].expected;
    for (size_t row = 0; row < rows; row++)
        memcpy((uint8_t *)trial.got[GREY] + row * stride, expected + row * stride, columns);
    trial_expect_pattern(&trial, pattern);
}

static void test_grids_that_miss_pixels(void **state)
{
    (void)state;
    expect_cover(304, 544, COURSE_COLUMNS, "edge_not_written");
    expect_cover(304, COURSE_COLUMNS, COURSE_COLUMNS, "end_not_written");
    expect_cover(COURSE_ROWS, 320, COURSE_COLUMNS, "rows_columns_swapped");
    expect_cover(COURSE_ROWS, COURSE_COLUMNS, COURSE_ROWS, "rows_columns_swapped");
}

// Its last row is where a mix-up of the sides would end, but that leaves no gaps.
static void test_scattered_rows_are_no_mix_up(void **state)
{
    (void)state;
    struct trial trial = trial_start("greyscale", "prime", 1);
    trial_poison(&trial);
    const uint8_t *expected = trial.call.arguments[GREY].expected;
    for (size_t row = 0; row < 64; row += 9)
        memcpy((uint8_t *)trial.got[GREY] + row * 41, expected + row * 41, 41);
    trial_expect_pattern(&trial, "partly_written");
}

static void test_transposed(void **state)
{
    (void)state;
    struct trial trial = trial_start("greyscale", "prime", 1);
    const uint8_t *expected = trial.call.arguments[GREY].expected;
    for (size_t i = 0; i < trial.call.arguments[GREY].count; i++)
        ((uint8_t *)trial.got[GREY])[i % 41 * 127 + i / 41] = expected[i];
    trial_expect_pattern(&trial, "rows_columns_swapped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),     cmocka_unit_test(test_doubles_and_rounding_pass),
        cmocka_unit_test(test_wrong_weights), cmocka_unit_test(test_grids_that_miss_pixels),
        cmocka_unit_test(test_transposed),    cmocka_unit_test(test_scattered_rows_are_no_mix_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
