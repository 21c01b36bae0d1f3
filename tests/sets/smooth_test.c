#include "tests/sets/trial.h"

enum { SMOOTHED, VALUES };

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("smooth");
}

static void test_any_order_of_the_sum_passes(void **state)
{
    (void)state;
    static const char *const cases[] = {"many_blocks", "both_signs", "whole_numbers"};
    for (size_t c = 0; c < 6; c++) {
        struct trial trial = trial_start("smooth", cases[c / 2], 1);
        const float *v = trial.call.arguments[VALUES].contents;
        for (size_t i = 1; i + 1 < trial.call.arguments[VALUES].count; i++)
            ((float *)trial.got[SMOOTHED])[i] = c % 2 ? (v[i - 1] + v[i + 1]) / 4 + v[i] / 2
                                                      : v[i - 1] / 4 + (v[i] / 2 + v[i + 1] / 4);
        trial_expect_pass(&trial);
    }
}

static void test_where_it_is_wrong(void **state)
{
    (void)state;
    static const struct {
        size_t index;
        const char *pattern;
    } places[] = {{0, "wrong_ends"},
                  {4095, "wrong_ends"},
                  {255, "wrong_halo"},
                  {512, "wrong_halo"},
                  {513, NULL}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct trial trial = trial_start("smooth", "course", 1);
        ((float *)trial.got[SMOOTHED])[places[i].index] += 1e-5F;
        trial_expect_pattern(&trial, places[i].pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_any_order_of_the_sum_passes),
                                       cmocka_unit_test(test_where_it_is_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
