// The values of statistics, the tolerances for its sums, and the mistakes that can be recognised.
#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "reference_calc.h"

enum { VALUES, COUNT, MEAN, STDDEV, MEDIAN };
// In the order of `variants` in set.ini.
enum variant {
    SKEWED,
    NEGATIVE,
    MOSTLY_NEGATIVE,
    MOSTLY_POSITIVE,
    OFFSET,
    FEW_VALUES,
    TWO_CLUSTERS,
    MAGNITUDES,
    ASCENDING
};

static float draw_value(enum variant variant, size_t index, struct random *random)
{
    float normal = random_normal(random);
    switch (variant) {
    case NEGATIVE:
        return -1 - 10 * normal * normal;
    case MOSTLY_NEGATIVE:
        return 100 * normal - 30;
    case MOSTLY_POSITIVE:
        return 100 * normal + 30;
    case OFFSET:
        return 100000 + normal;
    case FEW_VALUES:
        return (float)random_below(random, 5) - 2;
    case TWO_CLUSTERS:
        return (index % 2 ? -40.0F : 70.0F) + normal;
    case MAGNITUDES:
        return ldexpf(1 + normal * normal, (int)random_below(random, 61) - 30);
    case ASCENDING:
        return (float)index + normal / 16;
    default: // lopsided, so that the mean is not the median
        return 20 + 10 * normal + 3 * normal * normal;
    }
}

void grader_make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0];
    float *values = call->arguments[VALUES].contents;
    for (size_t i = 0; i < count; i++)
        values[i] = draw_value(call->test_case->variant, i, random);

    // Among a million values, the last ones have to stand out for their loss to show.
    if (call->test_case->variant == SKEWED && count > 1024 * 1024)
        values[count - 1] = 10000;
}

// One of the three results, and the range that sound arithmetic can leave it in.
struct result {
    double expected, got, low, high;
};

static struct result result_of(const struct argument *output, double tolerance)
{
    double expected = *(const float *)output->expected;
    return (struct result){expected, *(const float *)output->got, expected - tolerance,
                           expected + tolerance};
}

static bool is_in_range(const struct argument *output, size_t index, const void *context)
{
    (void)output;
    (void)index;
    const struct result *result = context;
    return result->got >= result->low && result->got <= result->high;
}

// Whether the result would be right if `value` had been asked for.
static bool is_near(const struct result *result, double value)
{
    return fabs(result->got - value) <= result->expected - result->low;
}

// The rounding errors of a float sum grow with the square root of the additions in a row. This
// admits every tree, with serial runs within threads and atomic additions of the blocks' sums.
static double sum_tolerance(size_t count)
{
    return (32 + sqrt((double)count)) * FLT_EPSILON;
}

// The size of a typical value, which the rounding errors are in proportion to.
static double magnitude_of(const struct call *call)
{
    double mean = *(const float *)call->arguments[MEAN].expected;
    double stddev = *(const float *)call->arguments[STDDEV].expected;
    return hypot(mean, stddev);
}

// How many values from the start add up to `sum`, if that is all whole groups of 4, 8, ... or one.
static size_t count_values_summed(const struct argument *values, double sum, double tolerance)
{
    double running = 0;
    for (size_t summed = 1; summed < values->count; summed++) {
        running += ((const float *)values->contents)[summed - 1];
        size_t group = summed & -summed; // the largest power of two that divides it
        bool is_natural_end = group == summed || values->count - summed < group;
        if (group >= 4 && is_natural_end && fabs(running - sum) <= tolerance)
            return summed;
    }
    return 0;
}

static bool compare_mean(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *values = &call->arguments[VALUES], *output = &call->arguments[MEAN];
    double count = (double)values->count;
    double tolerance = sum_tolerance(values->count) * magnitude_of(call);
    struct result mean = result_of(output, tolerance);
    if (compare_each(output, is_in_range, &mean, mismatch))
        return true;
    if (mismatch->unwritten_count > 0)
        return false;

    size_t summed = count_values_summed(values, mean.got * count, tolerance * count / 4);
    if (fabs(mean.got / count - mean.expected) <= tolerance && mean.got != 0) {
        mismatch_explain(mismatch, "sum_not_divided", "divide by numElems.",
                         "this is the sum of the values, not their mean");
    } else if (summed > 0) {
        mismatch_explain(mismatch, "end_not_read", FIRST_PART_HINT,
                         "this is the sum of only the first %zu of the %zu values, divided by %zu",
                         summed, values->count, values->count);
    } else if (count > 1000 &&
               fabs(mean.got - mean.expected) <= count * FLT_EPSILON * magnitude_of(call) / 8) {
        mismatch_explain(
            mismatch, "imprecise_sum",
            "either a few values are left out, or they are added one by one to a float, which "
            "drops their low digits. Against that, add in a tree or in a double.",
            "the mean is off by %.2g, where a tree of float additions stays within %.2g",
            fabs(mean.got - mean.expected), tolerance);
        mismatch->is_symptom = true;
    }
    return false;
}

static bool compare_stddev(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *output = &call->arguments[STDDEV];
    size_t count = call->arguments[VALUES].count;
    double expected = *(const float *)output->expected, magnitude = magnitude_of(call);
    // Methods that keep a running mean in a float have each distance off by its last digits.
    double tolerance = sum_tolerance(count) * expected + 2 * FLT_EPSILON * magnitude;
    struct result stddev = result_of(output, tolerance),
                  mean = result_of(&call->arguments[MEAN], 0);
    // Distances from a mean that is a little off are a little longer. That mean has passed.
    stddev.high = hypot(expected, mean.got - mean.expected) + tolerance;
    if (compare_each(output, is_in_range, &stddev, mismatch))
        return true;
    if (mismatch->unwritten_count > 0)
        return false;

    // How far off the difference of two float sums of squares can be.
    double lost = 3 * sum_tolerance(count) * magnitude * magnitude;
    double variance = isnan(stddev.got) ? 0 : stddev.got * stddev.got;
    // A NaN for one value could as well be a division by numElems - 1, and is left unexplained.
    if (count > 1 && is_near(&stddev, expected * sqrt((double)count / (double)(count - 1)))) {
        mismatch_explain(mismatch, "sample_deviation", "divide by numElems, not by numElems - 1.",
                         "this is the deviation of a sample, not of the population");
    } else if (fabs(sqrt(stddev.got) - expected) <= tolerance && lost < expected * expected) {
        mismatch_explain(mismatch, "variance", "take the square root.",
                         "this is the variance, the square of the deviation");
    } else if (fabs(variance - expected * expected) <= lost && (count > 1 || !isnan(stddev.got))) {
        mismatch_explain(mismatch, "cancellation",
                         "E[x^2] - E[x]^2 subtracts two large, nearly equal floats. Find the mean "
                         "first, then add up (x - mean)^2.",
                         "the mean is right, and the deviation is off by no more than floats lose "
                         "in the squares of values near %g",
                         mean.expected);
    }
    return false;
}

// The median that comes of sorting the bits of the floats as integers, signed (`negatives_first`)
// or unsigned. Among themselves, negative floats then come in the reverse of their order.
static double median_of_bits(float *values, size_t count, bool negatives_first)
{
    size_t negatives = 0;
    for (size_t i = 0; i < count; i++)
        negatives += signbit(values[i]) != 0;

    double sum = 0;
    size_t middles[] = {(count - 1) / 2, count / 2};
    for (size_t i = 0; i < 2; i++) {
        size_t place = middles[i], rank;
        if (negatives_first)
            rank = place < negatives ? negatives - 1 - place : place;
        else
            rank = place < count - negatives ? negatives + place : count - 1 - place;
        sum += statistics_select(values, count, rank);
    }
    return sum / 2;
}

static bool compare_median(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *output = &call->arguments[MEDIAN];
    const float *values = call->arguments[VALUES].contents;
    size_t count = call->arguments[VALUES].count;
    if (*(const float *)output->got == *(const float *)output->expected)
        return true;

    // Only the mean of the middle two can be rounded in more than one way.
    g_autofree float *copy = g_memdup2(values, count * sizeof *values);
    double lower = statistics_select(copy, count, (count - 1) / 2);
    double upper = statistics_select(copy, count, count / 2);
    struct result median =
        result_of(output, lower == upper ? 0 : FLT_EPSILON * fmax(fabs(lower), fabs(upper)));
    if (compare_each(output, is_in_range, &median, mismatch))
        return true;

    if (median.got == lower || median.got == upper) {
        mismatch_explain(mismatch, "one_middle_value",
                         "for an even count, average the values at numElems / 2 - 1 and numElems / "
                         "2 of the sorted order.",
                         "this is one of the middle two values, %g and %g, not their mean", lower,
                         upper);
    } else if (is_near(&median, ((double)values[(count - 1) / 2] + values[count / 2]) / 2)) {
        mismatch_explain(mismatch, "not_sorted", "the median is the middle of the sorted order.",
                         "this is the middle of d_values as it lies in memory");
    } else if (is_near(&median, median_of_bits(copy, count, true)) ||
               is_near(&median, median_of_bits(copy, count, false))) {
        mismatch_explain(mismatch, "floats_as_integers",
                         "make a key of each float: flip all bits of a negative one, and set the "
                         "sign bit of any other.",
                         "this is the median of the floats' bits taken as integers, which puts "
                         "negative values in the wrong order");
    }
    return false;
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    return compare_mean(call, mismatch) && compare_stddev(call, mismatch) &&
           compare_median(call, mismatch);
}
