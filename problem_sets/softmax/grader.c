// Rows with a trap in them, and the mistakes that can be recognised by which rows are wrong.
#include <math.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"

enum { IN, OUT };
enum { PLAIN, MASKED, LAST_IS_LARGEST };

// expf() overflows above the first, and is 0 or nearly so below the second.
static const float highest_exponent = 88, lowest_exponent = -87;

// The rows take turns to keep only their last value, their first half, or a random half.
static void mask(float *values, size_t row, size_t columns, struct random *random)
{
    size_t kept = row % 3 == 0 ? columns - 1 : row % 3 == 1 ? 0 : columns / 2;
    for (size_t i = 0; i < columns; i++)
        if (i != kept &&
            (row % 3 == 0 || (row % 3 == 1 ? 2 * i >= columns : random_below(random, 2))))
            values[i] = -INFINITY;
}

void grader_make(struct call *call, struct random *random)
{
    const struct argument *in = &call->arguments[IN];
    for (size_t row = 0; row < in->shape[0]; row++) {
        float *values = (float *)in->contents + row * in->columns;
        if (call->test_case->variant == MASKED)
            mask(values, row, in->columns, random);
        else // a large part of the sum, however long the row; in some, too large to be overlooked
            values[in->columns - 1] = row % 4 == 3 ? 100 : 13;
    }
}

struct row {
    float largest;
    bool is_masked, has_nan;
};

static struct row describe_row(const float *values, size_t columns)
{
    struct row row = {.largest = -INFINITY};
    for (size_t i = 0; i < columns; i++) {
        row.largest = fmaxf(row.largest, values[i]);
        row.is_masked |= values[i] == -INFINITY;
        row.has_nan |= isnan(values[i]);
    }
    return row;
}

const char *grader_refuse(const struct call *call)
{
    const struct argument *in = &call->arguments[IN];
    for (size_t first = 0; first < in->count; first += in->columns) {
        struct row row = describe_row((const float *)in->contents + first, in->columns);
        if (row.has_nan || !isfinite(row.largest))
            return "every row needs a finite value, and none may have NaN or +infinity";
    }
    return NULL;
}

// What a row adds up to, if it is the right one times a factor; otherwise NaN.
static double common_factor(const float *got, const float *expected, size_t columns)
{
    double sum = 0;
    for (size_t i = 0; i < columns; i++)
        sum += got[i];
    for (size_t i = 0; i < columns; i++)
        if (!(fabs(got[i] / sum - expected[i]) <= 1e-4 * expected[i] + 1e-12))
            return NAN;
    return sum;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    size_t columns = out->columns, row = mismatch->first_wrong / columns;
    const float *got = (const float *)out->got + row * columns;
    struct row given =
        describe_row((const float *)call->arguments[IN].contents + row * columns, columns);
    bool has_nan = describe_row(got, columns).has_nan;
    double factor = common_factor(got, (const float *)out->expected + row * columns, columns);
    if (mismatch->unwritten_count > 0)
        return;

    if (has_nan && (given.largest > highest_exponent || given.largest < lowest_exponent))
        mismatch_explain(
            mismatch, "exponent_out_of_range",
            "expf gives infinity above 88, and 0 below -104. Subtract the largest value of the "
            "whole row first, and start the search for it below any value.",
            "row %zu has NaN, and its largest input is %g", row, given.largest);
    else if (has_nan && given.is_masked)
        mismatch_explain(mismatch, "masked_values",
                         "-infinity minus -infinity is NaN. If a running maximum starts at "
                         "-INFINITY, start it at -FLT_MAX.",
                         "row %zu has NaN, and some of its inputs are -infinity", row);
    else if (!isnan(factor) && columns > 1)
        mismatch_explain(mismatch, "wrong_sum",
                         "look at the sum that you divide by. Does each value reach it once, and "
                         "is it scaled whenever the maximum grows?",
                         "row %zu has the right proportions, but adds up to %.6g and not to 1", row,
                         factor);
}
