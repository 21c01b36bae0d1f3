// The range must be exact. The distribution may differ from the reference's, since a value within
// rounding of a bin's edge may fall on either side: each entry is held between two bounds.
#include "patterns.h"

#include <float.h>
#include <glib.h>
#include <math.h>

#include "grader/sets/compare.h"
#include "grader/sets/scans.h"

static float got_float(const struct argument *output)
{
    return *(const float *)output->got;
}

static float expected_float(const struct argument *output)
{
    return *(const float *)output->expected;
}

static bool is_same_number(const struct argument *output, size_t index, const void *context)
{
    (void)index, (void)context;
    return got_float(output) == expected_float(output);
}

static size_t find_value(const struct argument *values, float wanted)
{
    size_t i = 0;
    while (i < values->count && ((const float *)values->contents)[i] != wanted)
        i++;
    return i;
}

static void explain_range(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *values = &call->arguments[TONEMAP_VALUES];
    const struct argument *lowest = &call->arguments[TONEMAP_LOWEST],
                          *highest = &call->arguments[TONEMAP_HIGHEST];
    bool is_maximum = mismatch->output == highest;
    float got = got_float(mismatch->output), expected = expected_float(mismatch->output);
    const char *start_hint =
        "start from a value of the picture, or from -INFINITY for a maximum and "
        "INFINITY for a minimum. Threads past the end need the same start.";

    if (element_is_untouched(lowest, 0) && element_is_untouched(highest, 0))
        return; // compare_each() has said that nothing was stored
    if (got_float(lowest) == expected_float(highest) &&
        got_float(highest) == expected_float(lowest)) {
        mismatch_explain(mismatch, "min_max_swapped", "check which result goes to which parameter.",
                         "the minimum and the maximum have changed places");
    } else if (is_maximum && got > expected && got == FLT_MIN) {
        mismatch_explain(mismatch, "max_started_at_flt_min", start_hint,
                         "the maximum is FLT_MIN, which is the smallest positive float and so "
                         "larger than all these values");
    } else if (is_maximum && got > expected && (got == 0 || got == 1)) {
        mismatch_explain(mismatch, got == 0 ? "max_started_at_zero" : "max_started_at_one",
                         start_hint, "the maximum is %g, but every value is less than that", got);
    } else if (!is_maximum && got < expected && got == 0) {
        mismatch_explain(mismatch, "min_started_at_zero", start_hint,
                         "the minimum is 0, but every value is greater than that");
    } else if (find_value(values, got) < values->count) {
        size_t missed = find_value(values, expected);
        mismatch_explain(
            mismatch, "extreme_missed",
            "follow that value through your reduction, and see at which step it is dropped.",
            "%g is a value of the picture, but the %s is at row %zu, column %zu", got,
            is_maximum ? "maximum" : "minimum", missed / values->columns, missed % values->columns);
        mismatch->is_symptom = true;
    } else if (got == truncf(expected)) {
        mismatch_explain(mismatch, "range_truncated",
                         "keep the values in floats all the way, in shared memory too.",
                         "the %s lost its fraction", is_maximum ? "maximum" : "minimum");
    }
}

// For each bin, and one more: how many values can lie before it.
struct bounds {
    unsigned *fewest, *most;
};

// A value's bin is taken to be its share of the range, times `scale`, plus `shift`.
static struct bounds find_bounds(const struct call *call, double scale, double shift)
{
    const struct argument *values = &call->arguments[TONEMAP_VALUES];
    size_t bins = call->arguments[TONEMAP_CDF].count;
    double lowest = expected_float(&call->arguments[TONEMAP_LOWEST]);
    double highest = expected_float(&call->arguments[TONEMAP_HIGHEST]);
    double per_unit = highest > lowest ? scale / (highest - lowest) : 0;
    // A few roundings of the largest number in the formula, in whatever order it is worked out.
    double slack = 4 * FLT_EPSILON * (fabs(lowest) + fabs(highest)) * per_unit;

    struct bounds bounds = {g_new0(unsigned, bins + 1), g_new0(unsigned, bins + 1)};
    for (size_t i = 0; i < values->count; i++) {
        double place = (((const float *)values->contents)[i] - lowest) * per_unit + shift;
        bounds.fewest[1 + (size_t)CLAMP(place + slack, 0, (double)(bins - 1))]++;
        bounds.most[1 + (size_t)CLAMP(place - slack, 0, (double)(bins - 1))]++;
    }
    for (size_t bin = 1; bin <= bins; bin++) {
        bounds.fewest[bin] += bounds.fewest[bin - 1];
        bounds.most[bin] += bounds.most[bin - 1];
    }
    return bounds;
}

static void bounds_free(struct bounds *bounds)
{
    g_free(bounds->fewest);
    g_free(bounds->most);
}

static bool allows(const struct bounds *bounds, size_t bin, uint64_t before)
{
    return before >= bounds->fewest[bin] && before <= bounds->most[bin];
}

static bool is_within_bounds(const struct argument *cdf, size_t bin, const void *bounds)
{
    return allows(bounds, bin, ((const unsigned *)cdf->got)[bin]);
}

enum reading { EXCLUSIVE_SCAN, INCLUSIVE_SCAN, COUNTS };

static const struct mistake {
    enum reading reading;
    double scale_change, shift;
    const char *pattern, *hint, *explanation;
} mistakes[] = {
    {INCLUSIVE_SCAN, 0, 0, "inclusive_scan",
     "d_cdf[b] counts the values in the bins before b, so d_cdf[0] is 0.",
     "this is the inclusive scan of the right histogram"},
    {COUNTS, 0, 0, "not_scanned", "one step is left: the exclusive scan of these counts.",
     "d_cdf holds the histogram itself"},
    {EXCLUSIVE_SCAN, -1, 0, "wrong_bin_formula",
     "multiply by numBins, and then limit the result to numBins - 1.",
     "the values were spread over numBins - 1 bins"},
    {EXCLUSIVE_SCAN, 0, 0.5, "wrong_bin_formula",
     "cut the fraction off: convert to an integer without rounding.",
     "each value's bin was rounded to the nearest, not down"},
};

static bool is_result_of(const struct call *call, const struct mistake *mistake)
{
    const struct argument *cdf = &call->arguments[TONEMAP_CDF];
    struct bounds bounds =
        find_bounds(call, (double)cdf->count + mistake->scale_change, mistake->shift);
    bool fits = true;
    uint64_t before = 0;
    for (size_t bin = 0; bin < cdf->count && fits; bin++) {
        unsigned got = ((const unsigned *)cdf->got)[bin];
        before = mistake->reading == COUNTS ? before + got : got;
        fits = allows(&bounds, bin + (mistake->reading != EXCLUSIVE_SCAN), before);
    }
    bounds_free(&bounds);
    return fits;
}

static bool compare_cdf(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *cdf = &call->arguments[TONEMAP_CDF];
    struct bounds bounds = find_bounds(call, (double)cdf->count, 0);
    bool is_right = compare_each(cdf, is_within_bounds, &bounds, mismatch);
    bounds_free(&bounds);
    if (is_right)
        return true;

    scan_explain_blocks(cdf, mismatch);
    // With a single bin, counts and their inclusive scan are the same thing.
    for (size_t i = 0; cdf->count > 1 && i < G_N_ELEMENTS(mistakes); i++) {
        if (is_result_of(call, &mistakes[i])) {
            mismatch_explain(mismatch, mistakes[i].pattern, mistakes[i].hint, "%s",
                             mistakes[i].explanation);
            return false;
        }
    }
    if (expected_float(&call->arguments[TONEMAP_LOWEST]) ==
            expected_float(&call->arguments[TONEMAP_HIGHEST]) &&
        cdf->count > 1 && mismatch->first_wrong == 1 && ((const unsigned *)cdf->got)[1] == 0) {
        mismatch_explain(
            mismatch, "constant_picture",
            "when the range is 0, do not divide by it: put every value in bin 0, and scan as "
            "usual.",
            "all values are equal, so they belong in bin 0, but d_cdf counts none there");
    }
    return false;
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    if (compare_each(&call->arguments[TONEMAP_LOWEST], is_same_number, NULL, mismatch) &&
        compare_each(&call->arguments[TONEMAP_HIGHEST], is_same_number, NULL, mismatch))
        return compare_cdf(call, mismatch);
    explain_range(call, mismatch);
    return false;
}
