#include "tests/sets/trial.h"

#include <string.h>

enum { IN, OUT };

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("transpose");
}

static void test_mistakes(void **state)
{
    (void)state;
    enum { ROWS = 132, COLUMNS = 68 };
    struct trial trial = trial_start("transpose", "fours", 1);
    memcpy(trial.got[OUT], trial.call.arguments[IN].contents, sizeof(float) * ROWS * COLUMNS);
    trial_expect_pattern(&trial, "copied");

    trial = trial_start("transpose", "fours", 1);
    const float *in = trial.call.arguments[IN].contents;
    for (size_t row = 0; row < 128; row++)
        for (size_t column = 0; column < 64; column++)
            ((float *)trial
                 .got[OUT])[(column / 16 * 16 + row % 16) * ROWS + row / 16 * 16 + column % 16] =
                in[row * COLUMNS + column];
    trial_expect_pattern(&trial, "tiles_not_turned");

    trial = trial_start("transpose", "fours", 1);
    ((uint32_t *)trial.got[OUT])[100] ^= 1;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_mistakes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
