// What the comparison of blur makes of right answers and of known mistakes.
#include <glib.h>
#include <string.h>

#include "datasets/picture.h"
#include "tests/sets/trial.h"

enum { FILTER = 2, INPUT = 5, OUTPUT };

enum mistake { NONE, SKIPS_OUTSIDE, WRAPS_AROUND, TRANSPOSES, FLIPS, SUMS_INTEGERS };

// Adds up in double, and in another order than the reference.
static uint8_t blur_level(const struct call *call, enum mistake mistake, int pixel, int channel)
{
    const struct argument *input = &call->arguments[INPUT], *filter = &call->arguments[FILTER];
    int columns = (int)input->columns, rows = (int)input->count / columns,
        reach = (int)filter->columns / 2;
    const float *centre = (const float *)filter->contents + filter->count / 2;
    double sum = 0;
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = reach; dx >= -reach; dx--) {
            int y = pixel / columns + dy, x = pixel % columns + dx;
            if (mistake == WRAPS_AROUND)
                x = (x + columns) % columns;
            int row = CLAMP(y, 0, rows - 1), column = CLAMP(x, 0, columns - 1);
            if (mistake == SKIPS_OUTSIDE && (row != y || column != x))
                continue;
            int place =
                mistake == TRANSPOSES ? dx * (2 * reach + 1) + dy : dy * (2 * reach + 1) + dx;
            float term = centre[mistake == FLIPS ? -place : place] *
                         ((const uint8_t *)input->contents)[4 * (row * columns + column) + channel];
            sum += mistake == SUMS_INTEGERS ? (float)(int)term : term;
        }
    }
    return (uint8_t)sum;
}

static struct trial blur(const char *case_name, enum mistake mistake)
{
    struct trial trial = trial_start("blur", case_name, 1);
    for (int i = 0; i < (int)trial.call.arguments[OUTPUT].count; i++) {
        for (int channel = 0; channel < 3; channel++)
            ((uint8_t *)trial.got[OUTPUT])[4 * i + channel] =
                blur_level(&trial.call, mistake, i, channel);
    }
    return trial;
}

static void expect(const char *case_name, enum mistake mistake, const char *pattern)
{
    struct trial trial = blur(case_name, mistake);
    trial_expect_pattern(&trial, pattern);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("blur");
}

static void test_another_order_of_the_sum_passes(void **state)
{
    (void)state;
    for (const struct test_case *known = set_find("blur", NULL)->cases; known->name; known++) {
        if (known->size[0] * known->size[1] > 10000)
            continue;
        struct trial trial = blur(known->name, NONE);
        trial_expect_pass(&trial);
    }
}

static void test_borders(void **state)
{
    (void)state;
    expect("tiny", SKIPS_OUTSIDE, "border_not_clamped");
    expect("size_31x33", WRAPS_AROUND, "border_not_clamped");
}

static void test_filters_and_sums(void **state)
{
    (void)state;
    expect("asymmetric", TRANSPOSES, "filter_transposed");
    expect("asymmetric", FLIPS, "filter_flipped");
    expect("size_31x33", SUMS_INTEGERS, "integer_sum");
}

static void test_channels(void **state)
{
    (void)state;
    struct trial trial = trial_start("blur", "tiny", 1);
    for (struct pixel *pixel = trial.got[OUTPUT]; pixel < (struct pixel *)trial.got[OUTPUT] + 8;
         pixel++)
        *pixel = (struct pixel){pixel->blue, pixel->green, pixel->red, 255};
    trial_expect_pattern(&trial, "red_blue_swapped");

    trial = trial_start("blur", "tiny", 1);
    ((struct pixel *)trial.got[OUTPUT])[3].alpha = 0;
    trial_expect_pattern(&trial, "wrong_alpha");

    trial = trial_start("blur", "tiny", 1);
    memcpy(trial.got[OUTPUT], trial.call.arguments[INPUT].contents, 8 * sizeof(struct pixel));
    trial_expect_pattern(&trial, "not_blurred");
}

static void test_a_wrong_level_is_placed_by_channel(void **state)
{
    (void)state;
    struct trial trial = trial_start("blur", "size_32x32", 1);
    ((struct pixel *)trial.got[OUTPUT])[16 * 32 + 9].blue += 2;
    struct mismatch mismatch = trial_mismatch(&trial);
    assert_int_equal(mismatch.first_wrong, 16 * 32 + 9);
    assert_int_equal(mismatch.first_wrong_channel, 2);
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases), cmocka_unit_test(test_another_order_of_the_sum_passes),
        cmocka_unit_test(test_borders),   cmocka_unit_test(test_filters_and_sums),
        cmocka_unit_test(test_channels),  cmocka_unit_test(test_a_wrong_level_is_placed_by_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
