#include "tests/sets/trial.h"

#include <float.h>
#include <math.h>

enum { IN, OUT };

// In floats, by one thread, with a running maximum from `start`. The sum lacks `missing` values.
static struct trial run(const char *case_name, float start, size_t missing)
{
    struct trial trial = trial_start("softmax", case_name, 1);
    const struct argument *in = &trial.call.arguments[IN];
    for (size_t first = 0; first < in->count; first += in->columns) {
        const float *row = (const float *)in->contents + first;
        float largest = start, sum = 0;
        for (size_t i = 0; i < in->columns - missing; i++) {
            float next = fmaxf(largest, row[i]);
            sum = sum * expf(largest - next) + expf(row[i] - next);
            largest = next;
        }
        for (size_t i = 0; i < in->columns; i++)
            ((float *)trial.got[OUT])[first + i] = expf(row[i] - largest) / sum;
    }
    return trial;
}

static void test_every_case(void **state)
{
    (void)state;
    check_all_cases("softmax");
}

static void test_the_longest_chain_of_roundings_passes(void **state)
{
    (void)state;
    for (const struct test_case *one = set_find("softmax", NULL)->cases; one->name; one++) {
        if (g_str_equal(one->name, "scale"))
            continue;
        struct trial trial = run(one->name, -FLT_MAX, 0);
        trial_expect_pass(&trial);
    }
}

static void test_mistakes(void **state)
{
    (void)state;
    struct trial trial = run("negative", 0, 0);
    trial_expect_pattern(&trial, "exponent_out_of_range");
    trial = run("masked_40", -INFINITY, 0);
    trial_expect_pattern(&trial, "masked_values");
    static const char *const cases[] = {"course", "equal", "long_row"};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        trial = run(cases[c], -FLT_MAX, 1);
        trial_expect_pattern(&trial, "wrong_sum");
    }
    trial = trial_start("softmax", "course", 1);
    ((float *)trial.got[OUT])[5] *= 1.001F;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_case),
                                       cmocka_unit_test(test_the_longest_chain_of_roundings_passes),
                                       cmocka_unit_test(test_mistakes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
