#include "tests/sets/trial.h"

enum { IN, OUT };

static void test_two_roundings_pass_and_more_does_not(void **state)
{
    (void)state;
    for (int is_off = 0; is_off < 2; is_off++) {
        struct trial trial = trial_start("streams", "size_65537", 1);
        const float *in = trial.call.arguments[IN].contents;
        for (size_t i = 0; i < trial.call.arguments[IN].count; i++) {
            volatile float square = in[i] * in[i];
            ((float *)trial.got[OUT])[i] = square + 1;
        }
        if (is_off) {
            ((float *)trial.got[OUT])[65536] *= 1.000001F;
            trial_expect_pattern(&trial, NULL);
        } else {
            trial_expect_pass(&trial);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_two_roundings_pass_and_more_does_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
