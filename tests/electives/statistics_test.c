// What the comparison of statistics makes of right answers and of known mistakes.
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sets/trial.h"

enum { VALUES, COUNT, MEAN, STDDEV, MEDIAN };

static float *result(struct trial *trial, unsigned which)
{
    return trial->got[which];
}

// As a GPU would: a tree within each block, and one atomic addition after another of their sums.
static float sum_in_blocks(const struct argument *input, size_t block, float centre, bool squared)
{
    const float *values = input->contents;
    float total = 0, sums[1024] = {0};
    for (size_t start = 0; start < input->count; start += block) {
        for (size_t i = 0; i < block; i++) {
            float distance = start + i < input->count ? values[start + i] - centre : 0;
            sums[i] = squared ? distance * distance : distance;
        }
        for (size_t half = block / 2; half > 0; half /= 2) {
            for (size_t i = 0; i < half; i++)
                sums[i] += sums[i + half];
        }
        total += sums[0];
    }
    return total;
}

static void use_two_passes(struct trial *trial, size_t block)
{
    const struct argument *input = &trial->call.arguments[VALUES];
    float mean = *result(trial, MEAN) = sum_in_blocks(input, block, 0, false) / (float)input->count;
    *result(trial, STDDEV) = sqrtf(sum_in_blocks(input, block, mean, true) / (float)input->count);
}

// Welford's method in 64 threads, whose results are merged by Chan's formula.
static void use_running_means(struct trial *trial)
{
    const struct argument *input = &trial->call.arguments[VALUES];
    float count = 0, mean = 0, squares = 0;
    for (size_t thread = 0; thread < 64 && thread < input->count; thread++) {
        float own_count = 0, own_mean = 0, own_squares = 0;
        for (size_t i = thread; i < input->count; i += 64) {
            float value = ((const float *)input->contents)[i], step = value - own_mean;
            own_mean += step / ++own_count;
            own_squares += step * (value - own_mean);
        }
        float step = own_mean - mean, share = own_count / (count + own_count);
        squares += own_squares + step * step * count * share;
        mean += step * share;
        count += own_count;
    }
    *result(trial, MEAN) = mean;
    *result(trial, STDDEV) = sqrtf(squares / count);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("statistics");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("statistics", "tiny", 1);
    assert_true(*result(&trial, MEAN) == 5 && *result(&trial, STDDEV) == 2);
    assert_true(*result(&trial, MEDIAN) == 4.5F);
    trial_expect_pass(&trial);
}

static void test_sound_float_sums_pass(void **state)
{
    (void)state;
    for (const struct test_case *test_case = set_find("statistics", NULL)->cases; test_case->name;
         test_case++) {
        uint64_t seeds = test_case->size[0] > 100000 ? 1 : 25;
        for (uint64_t seed = 1; seed <= seeds && test_case->tier != TIER_SCALE; seed++) {
            for (size_t block = 32; block <= 1024; block *= 32) {
                struct trial trial = trial_start("statistics", test_case->name, seed);
                use_two_passes(&trial, block);
                trial_expect_pass(&trial);
            }
            struct trial trial = trial_start("statistics", test_case->name, seed);
            use_running_means(&trial);
            trial_expect_pass(&trial);
        }
    }
}

static void use_mean_of_squares(struct trial *trial)
{
    const struct argument *input = &trial->call.arguments[VALUES];
    float count = (float)input->count;
    float mean = *result(trial, MEAN) = sum_in_blocks(input, 256, 0, false) / count;
    *result(trial, STDDEV) = sqrtf(sum_in_blocks(input, 256, 0, true) / count - mean * mean);
}

static void test_mean_of_squares_fails_only_with_an_offset(void **state)
{
    (void)state;
    struct trial trial = trial_start("statistics", "course", 1);
    use_mean_of_squares(&trial);
    trial_expect_pass(&trial);
    for (uint64_t seed = 1; seed <= 100; seed++) {
        trial = trial_start("statistics", "large_offset", seed);
        use_mean_of_squares(&trial);
        trial_expect_pattern(&trial, "cancellation");
    }
}

static void expect_scaled(const char *case_name, unsigned which, float factor, const char *pattern)
{
    struct trial trial = trial_start("statistics", case_name, 1);
    *result(&trial, which) *= factor;
    trial_expect_pattern(&trial, pattern);
}

static void test_wrong_formulas(void **state)
{
    (void)state;
    expect_scaled("tiny", MEAN, 8, "sum_not_divided");
    expect_scaled("course", MEAN, 1.001F, "imprecise_sum");
    expect_scaled("tiny", STDDEV, sqrtf(8.0F / 7), "sample_deviation");
    expect_scaled("size_1025", STDDEV, sqrtf(1025.0F / 1024), "sample_deviation");
    expect_scaled("tiny", STDDEV, 2, "variance");
    expect_scaled("size_33", MEAN, NAN, NULL);
    expect_scaled("size_33", STDDEV, NAN, NULL);
    expect_scaled("size_33", STDDEV, 1.5F, NULL);
    expect_scaled("size_33", MEDIAN, 1.0000002F, NULL);
}

static void test_a_lost_last_block(void **state)
{
    (void)state;
    struct trial trial = trial_start("statistics", "size_1023", 1);
    struct argument whole_blocks = trial.call.arguments[VALUES];
    whole_blocks.count = 768;
    *result(&trial, MEAN) = sum_in_blocks(&whole_blocks, 256, 0, false) / 1023;
    trial_expect_pattern(&trial, "end_not_read");
}

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int by_unsigned_bits(const void *a, const void *b)
{
    uint32_t left, right;
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    return (left > right) - (left < right);
}

static int by_signed_bits(const void *a, const void *b)
{
    int32_t left, right;
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    return (left > right) - (left < right);
}

static struct trial median_by_sorting(const char *case_name,
                                      int (*order)(const void *, const void *))
{
    struct trial trial = trial_start("statistics", case_name, 1);
    size_t count = trial.call.arguments[VALUES].count;
    g_autofree float *copy =
        g_memdup2(trial.call.arguments[VALUES].contents, count * sizeof(float));
    if (order)
        qsort(copy, count, sizeof *copy, order);
    *result(&trial, MEDIAN) = (copy[(count - 1) / 2] + copy[count / 2]) / 2;
    return trial;
}

static void test_the_median_is_that_of_a_sort(void **state)
{
    (void)state;
    for (const struct test_case *test_case = set_find("statistics", NULL)->cases; test_case->name;
         test_case++) {
        if (test_case->size[0] > 100000)
            continue;
        struct trial trial = median_by_sorting(test_case->name, by_value);
        trial_expect_pass(&trial);
    }
}

static void test_wrong_medians(void **state)
{
    (void)state;
    struct trial trial = median_by_sorting("size_255", NULL);
    trial_expect_pattern(&trial, "not_sorted");
    trial = median_by_sorting("mostly_positive", by_unsigned_bits);
    trial_expect_pattern(&trial, "floats_as_integers");
    trial = median_by_sorting("mostly_negative", by_signed_bits);
    trial_expect_pattern(&trial, "floats_as_integers");
    trial = trial_start("statistics", "tiny", 1);
    *result(&trial, MEDIAN) = 5;
    trial_expect_pattern(&trial, "one_middle_value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_sound_float_sums_pass),
        cmocka_unit_test(test_mean_of_squares_fails_only_with_an_offset),
        cmocka_unit_test(test_wrong_formulas),
        cmocka_unit_test(test_a_lost_last_block),
        cmocka_unit_test(test_the_median_is_that_of_a_sort),
        cmocka_unit_test(test_wrong_medians),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
