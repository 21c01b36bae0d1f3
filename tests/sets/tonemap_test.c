// What the comparison of tonemap makes of right answers and of known mistakes.
#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "tests/sets/trial.h"

enum { VALUES, CDF, LOWEST, HIGHEST };

// Ways to work out a bin. The first four are sound, and round differently.
enum formula { IN_DOUBLE, BY_BIN_WIDTH, PRODUCT_FIRST, SCALE_AND_OFFSET, ONE_BIN_SHORT, ROUNDED };

static double place_of(enum formula formula, float value, float low, float range, float bins)
{
    switch (formula) {
    case IN_DOUBLE:
        return ((double)value - low) / range * bins;
    case BY_BIN_WIDTH:
        return (value - low) / (range / bins);
    case PRODUCT_FIRST:
        return bins * (value - low) / range;
    case SCALE_AND_OFFSET:
        return fmaf(value, bins / range, -low * (bins / range));
    case ONE_BIN_SHORT:
        return (value - low) / range * (bins - 1);
    default:
        return roundf((value - low) / range * bins);
    }
}

// Leaves the counts in d_cdf.
static struct trial count_bins(const char *case_name, enum formula formula)
{
    struct trial trial = trial_start("tonemap", case_name, 1);
    const struct argument *values = &trial.call.arguments[VALUES];
    size_t bins = trial.call.arguments[CDF].count;
    float low = *(float *)trial.got[LOWEST], range = *(float *)trial.got[HIGHEST] - low;
    unsigned *counts = memset(trial.got[CDF], 0, bins * sizeof(unsigned));
    for (size_t i = 0; i < values->count; i++) {
        double place = range > 0 ? place_of(formula, ((const float *)values->contents)[i], low,
                                            range, (float)bins)
                                 : 0;
        counts[(size_t)CLAMP(place, 0, (double)(bins - 1))]++;
    }
    return trial;
}

static struct trial distribute(const char *case_name, enum formula formula, bool inclusive)
{
    struct trial trial = count_bins(case_name, formula);
    unsigned *cdf = trial.got[CDF], sum = 0;
    for (size_t bin = 0; bin < trial.call.arguments[CDF].count; bin++) {
        unsigned before = sum;
        sum += cdf[bin];
        cdf[bin] = inclusive ? sum : before;
    }
    return trial;
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("tonemap");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("tonemap", "tiny", 1);
    *(float *)trial.got[LOWEST] = -1.5F;
    *(float *)trial.got[HIGHEST] = 2.5F;
    memcpy(trial.got[CDF], (unsigned[]){0, 4, 5, 6}, 4 * sizeof(unsigned));
    trial_expect_pass(&trial);
}

static void test_every_sound_formula_passes(void **state)
{
    (void)state;
    for (const struct test_case *known = set_find("tonemap", NULL)->cases;
         known->tier != TIER_SCALE; known++) {
        for (enum formula formula = IN_DOUBLE; formula <= SCALE_AND_OFFSET; formula++) {
            struct trial trial = distribute(known->name, formula, false);
            trial_expect_pass(&trial);
        }
    }
}

static void test_wrong_distributions(void **state)
{
    (void)state;
    struct trial trial = distribute("course", IN_DOUBLE, true);
    trial_expect_pattern(&trial, "inclusive_scan");
    trial = count_bins("tiny", IN_DOUBLE);
    trial_expect_pattern(&trial, "not_scanned");
    trial = distribute("course", ONE_BIN_SHORT, false);
    trial_expect_pattern(&trial, "wrong_bin_formula");
    trial = distribute("prime", ROUNDED, false);
    trial_expect_pattern(&trial, "wrong_bin_formula");

    trial = trial_start("tonemap", "tiny", 1);
    ((unsigned *)trial.got[CDF])[3]--;
    trial_expect_pattern(&trial, NULL);
}

static void expect_extreme(const char *case_name, int which, float value, const char *pattern)
{
    struct trial trial = trial_start("tonemap", case_name, 1);
    *(float *)trial.got[which] = value;
    trial_expect_pattern(&trial, pattern);
}

static void test_wrong_ranges(void **state)
{
    (void)state;
    expect_extreme("negative", HIGHEST, 0, "max_started_at_zero");
    expect_extreme("negative", HIGHEST, FLT_MIN, "max_started_at_flt_min");
    expect_extreme("negative", HIGHEST, 1, "max_started_at_one");
    expect_extreme("positive", LOWEST, 0, "min_started_at_zero");
    expect_extreme("tiny", HIGHEST, 1.75F, "extreme_missed");
    expect_extreme("tiny", HIGHEST, 2, "range_truncated");
    expect_extreme("tiny", HIGHEST, NAN, NULL);

    struct trial trial = trial_start("tonemap", "tiny", 1);
    *(float *)trial.got[LOWEST] = 2.5F;
    *(float *)trial.got[HIGHEST] = -1.5F;
    trial_expect_pattern(&trial, "min_max_swapped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_every_sound_formula_passes),
        cmocka_unit_test(test_wrong_distributions),
        cmocka_unit_test(test_wrong_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
