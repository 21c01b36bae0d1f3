#include "tests/sets/trial.h"

#include <string.h>

enum { OUT, IN };

static void reverse(float *values, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        float moved = values[i];
        values[i] = values[count - 1 - i];
        values[count - 1 - i] = moved;
    }
}

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("batcher");
}

static void test_wrong_orders(void **state)
{
    (void)state;
    struct trial trial = trial_start("batcher", "course", 1);
    reverse(trial.got[OUT], 64);
    trial_expect_pattern(&trial, "descending");

    trial = trial_start("batcher", "course", 1);
    reverse((float *)trial.got[OUT] + 32, 32);
    trial_expect_pattern(&trial, "last_merge_missing");

    trial = trial_start("batcher", "course", 1);
    memcpy(trial.got[OUT], trial.call.arguments[IN].contents, 64 * sizeof(float));
    trial_expect_pattern(&trial, "input_copied");

    trial = trial_start("batcher", "negative", 1);
    reverse((float *)trial.got[OUT] + 100, 2);
    trial_expect_pattern(&trial, NULL);
}

static void test_a_lost_value(void **state)
{
    (void)state;
    struct trial trial = trial_start("batcher", "negative", 1);
    float *got = trial.got[OUT];
    got[100] = got[101];
    trial_expect_pattern(&trial, "values_lost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_wrong_orders),
                                       cmocka_unit_test(test_a_lost_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
