// What the comparison of histogram makes of right answers and of known mistakes.
#include <string.h>

#include "tests/sets/trial.h"

enum { VALUES, BINS };

// Counts every `step`th of the first `count` values `weight` times.
static struct trial count_values(const char *case_name, size_t count, size_t step, unsigned weight)
{
    struct trial trial = trial_start("histogram", case_name, 1);
    trial_poison(&trial);
    const unsigned *values = trial.call.arguments[VALUES].contents;
    for (size_t i = 0; i < count; i += step)
        ((unsigned *)trial.got[BINS])[values[i]] += weight;
    return trial;
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("histogram");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("histogram", "tiny", 1);
    memcpy(trial.got[BINS], (unsigned[]){2, 1, 4, 1}, 4 * sizeof(unsigned));
    trial_expect_pass(&trial);
}

static void test_the_course_case_is_a_bell_curve(void **state)
{
    (void)state;
    struct trial trial = trial_start("histogram", "course", 1);
    size_t near_middle = 0;
    for (size_t bin = 412; bin < 612; bin++)
        near_middle += ((unsigned *)trial.got[BINS])[bin];
    assert_in_range(near_middle, 10240000 / 100 * 66, 10240000 / 100 * 70);
    trial_expect_pass(&trial);
}

static void test_values_missed_or_repeated(void **state)
{
    (void)state;
    struct trial trial = count_values("prime", 9984, 1, 1);
    trial_expect_pattern(&trial, "end_not_counted");
    trial = count_values("prime", 10007, 2, 1);
    trial_expect_pattern(&trial, "counts_lost");
    trial = count_values("prime", 10007, 1, 3);
    trial_expect_pattern(&trial, "counted_repeatedly");
    // Any count of one bin is that of the first so many values.
    trial = count_values("same_bin", 4000, 1, 1);
    trial_expect_pattern(&trial, "counts_lost");
}

static void test_bins_missed_or_padded(void **state)
{
    (void)state;
    struct trial trial = trial_start("histogram", "bins_4096", 1);
    memset((unsigned *)trial.got[BINS] + 1024, 0, 3072 * sizeof(unsigned));
    trial_expect_pattern(&trial, "high_bins_empty");

    trial = trial_start("histogram", "size_255", 1);
    ((unsigned *)trial.got[BINS])[0]++;
    trial_expect_pattern(&trial, "padding_counted");

    trial = trial_start("histogram", "size_255", 1);
    ((unsigned *)trial.got[BINS])[5]++;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_the_course_case_is_a_bell_curve),
        cmocka_unit_test(test_values_missed_or_repeated),
        cmocka_unit_test(test_bins_missed_or_padded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
