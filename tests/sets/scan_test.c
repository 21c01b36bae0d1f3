// What the comparison of scan makes of right answers and of known mistakes.
#include <string.h>

#include "tests/sets/trial.h"

enum { IN, OUT };

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("scan");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("scan", "tiny", 1);
    memcpy(trial.got[OUT], (unsigned[]){0, 3, 4, 8, 9, 14, 23, 25}, 8 * sizeof(unsigned));
    trial_expect_pass(&trial);
}

static void test_inclusive_and_copied(void **state)
{
    (void)state;
    struct trial trial = trial_start("scan", "tiny", 1);
    memcpy(trial.got[OUT], (unsigned[]){3, 4, 8, 9, 14, 23, 25, 31}, 8 * sizeof(unsigned));
    trial_expect_pattern(&trial, "inclusive_scan");

    trial = trial_start("scan", "tiny", 1);
    memcpy(trial.got[OUT], trial.call.arguments[IN].contents, 8 * sizeof(unsigned));
    trial_expect_pattern(&trial, "input_copied");
}

static void expect_blocks(size_t block, bool adds_previous_total, const char *pattern)
{
    struct trial trial = trial_start("scan", "prime", 1);
    const unsigned *in = trial.call.arguments[IN].contents;
    unsigned *out = trial.got[OUT], sum = 0, offset = 0;
    for (size_t i = 0; i < trial.call.arguments[IN].count; i++) {
        if (i % block == 0) {
            offset = adds_previous_total ? sum : 0;
            sum = 0;
        }
        out[i] = offset + sum;
        sum += in[i];
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_blocks_that_do_not_meet(void **state)
{
    (void)state;
    expect_blocks(256, false, "first_block_only");
    expect_blocks(192, false, "first_block_only");
    expect_blocks(512, true, "block_totals_not_scanned");
}

static void expect_lost_elements(size_t block, size_t end, const char *pattern)
{
    struct trial trial = trial_start("scan", "prime", 1);
    const unsigned *in = trial.call.arguments[IN].contents;
    unsigned *out = trial.got[OUT], sum = 0;
    for (size_t i = 0; i < trial.call.arguments[IN].count; i++) {
        out[i] = sum;
        sum += i < end && i % block == block - 1 ? 0 : in[i];
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_totals_from_exclusive_sums(void **state)
{
    (void)state;
    expect_lost_elements(256, SIZE_MAX, "total_lacks_last");
    expect_lost_elements(192, SIZE_MAX, "total_lacks_last");
    expect_lost_elements(6000, SIZE_MAX, NULL);
    expect_lost_elements(192, 1000, NULL);
}

static void expect_gap(size_t first, size_t count, const char *pattern)
{
    struct trial trial = trial_start("scan", "prime", 1);
    memset((unsigned *)trial.got[OUT] + first, POISON_BYTE, count * sizeof(unsigned));
    trial_expect_pattern(&trial, pattern);
}

static void test_unwritten_parts(void **state)
{
    (void)state;
    expect_gap(9984, 23, "end_not_written");
    expect_gap(1024, 10007 - 1024, "first_block_only");
    expect_gap(0, 1, "partly_written");
}

static void test_a_right_first_warp_has_no_name(void **state)
{
    (void)state;
    struct trial trial = trial_start("scan", "one_block", 1);
    for (size_t i = 32; i < 256; i++)
        ((unsigned *)trial.got[OUT])[i]++;
    trial_expect_pattern(&trial, NULL);
}

static void test_one_wrong_sum_has_no_name(void **state)
{
    (void)state;
    struct trial trial = trial_start("scan", "prime", 1);
    ((unsigned *)trial.got[OUT])[256]++;
    trial_expect_pattern(&trial, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_inclusive_and_copied),
        cmocka_unit_test(test_blocks_that_do_not_meet),
        cmocka_unit_test(test_totals_from_exclusive_sums),
        cmocka_unit_test(test_unwritten_parts),
        cmocka_unit_test(test_a_right_first_warp_has_no_name),
        cmocka_unit_test(test_one_wrong_sum_has_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
