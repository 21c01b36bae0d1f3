#include "tests/sets/trial.h"

enum { FLAGS, COUNTS };

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("warp_reduce");
}

// In this case, row r has a flag in lane r alone.
static void test_which_lanes_count(void **state)
{
    (void)state;
    static const char *const patterns[] = {"ballot_not_counted", "upper_half_missed",
                                           "odd_lanes_missed", "nothing_counted"};
    for (unsigned p = 0; p < 4; p++) {
        struct trial trial = trial_start("warp_reduce", "single_warp_reduce", 1);
        for (unsigned lane = 0; lane < 32; lane++)
            ((unsigned *)trial.got[COUNTS])[lane] =
                (unsigned[]){1U << lane, lane < 16, lane % 2 == 0, lane != 7}[p];
        trial_expect_pattern(&trial, patterns[p]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_which_lanes_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
