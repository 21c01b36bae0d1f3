// The matrices of nanargmax, and the mistakes that can be recognised in its indices.
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "reference_calc.h"

enum { MATRIX, INDEX, ROWS, COLUMNS };
// In the order of `variants` in set.ini.
enum variant { READINGS, NEGATIVE, TIES, ZEROS, INFINITIES, NAN_ROWS, ODD_NANS };

static float draw_odd_nan(struct random *random)
{
    uint32_t bits = random_u32(random) | 0x7F800001U;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float draw_value(enum variant variant, size_t row, struct random *random)
{
    if (variant == NAN_ROWS || random_below(random, 10) == 0)
        return variant == ODD_NANS ? draw_odd_nan(random) : NAN;
    switch (variant) {
    case NEGATIVE:
        return random_between(random, -100, -1);
    case TIES:
        return (float)random_below(random, 50);
    case ZEROS:
        return random_below(random, 2) ? 0.0F : -0.0F;
    case INFINITIES:
        return row % 4 == 3 && random_below(random, 20) == 0 ? INFINITY : -INFINITY;
    default:
        return random_between(random, -100, 100);
    }
}

// Chance alone would seldom put a row's answer in the places that loops miss.
static void plant_value(enum variant variant, size_t row, float *values, size_t columns,
                        struct random *random)
{
    if (variant == READINGS && row % 8 == 0)
        values[columns - 1] = 101;
    else if (variant == READINGS && row % 8 == 1)
        values[0] = 101;
    else if (variant == NAN_ROWS && row % 2 == 1)
        values[random_below(random, columns)] = 1;
    else if (row % 8 == 2)
        values[0] = NAN;
}

void grader_make(struct call *call, struct random *random)
{
    size_t rows = call->test_case->size[0], columns = call->test_case->size[1];
    enum variant variant = call->test_case->variant;
    for (size_t row = 0; row < rows; row++) {
        float *values = (float *)call->arguments[MATRIX].contents + row * columns;
        for (size_t column = 0; column < columns; column++)
            values[column] = draw_value(variant, row, random);
        plant_value(variant, row, values, columns, random);
    }
}

// A row whose answer is wrong.
struct wrong_row {
    const float *values;
    size_t row;
    int columns, expected, got;
};

static bool names_column(const struct wrong_row *row)
{
    return row->got >= 0 && row->got < row->columns;
}

static bool has_only_nans(const struct wrong_row *row)
{
    return row->expected == -1;
}

static bool chose_first_nan(const struct wrong_row *row)
{
    return row->got == 0 && isnan(row->values[0]);
}

static bool chose_nan(const struct wrong_row *row)
{
    return names_column(row) && isnan(row->values[row->got]);
}

static bool chose_later_tie(const struct wrong_row *row)
{
    return names_column(row) && row->expected >= 0 &&
           row->values[row->got] == row->values[row->expected];
}

static bool found_nothing_below(const struct wrong_row *row, float limit)
{
    return (row->got == -1 || row->got == 0) && row->expected >= 0 &&
           row->values[row->expected] <= limit;
}

static bool missed_minus_infinity(const struct wrong_row *row)
{
    return found_nothing_below(row, -INFINITY);
}

static bool missed_negative(const struct wrong_row *row)
{
    return found_nothing_below(row, 0);
}

static bool gave_flat_index(const struct wrong_row *row)
{
    return row->expected >= 0 && (size_t)row->got == row->row * row->columns + row->expected;
}

// Whether the answer is that of the first group of 32, 64, ... columns, or of the whole groups.
static bool missed_last_columns(const struct wrong_row *row)
{
    if (row->expected < 32)
        return false;
    for (int group = 32; group <= row->expected; group *= 2) {
        int in_first_group, in_whole_groups;
        nanargmax_reference(row->values, &in_first_group, 1, group);
        nanargmax_reference(row->values, &in_whole_groups, 1, row->columns - row->columns % group);
        if (row->got == in_first_group || row->got == in_whole_groups)
            return true;
    }
    return false;
}

static const struct {
    bool (*fits)(const struct wrong_row *row);
    const char *pattern, *explanation, *hint;
} mistakes[] = {
    {has_only_nans, "nan_row_not_minus_one",
     "just the rows that hold only NaNs are wrong: their answer is -1",
     "start with the column -1, and store it even if no number turns up."},
    {missed_minus_infinity, "minus_infinity_skipped",
     "in every wrong row the largest value is -infinity, which counts as a number",
     "-INFINITY > -INFINITY is false. Let the column -1 mean \"nothing yet\", and take the first "
     "number whatever it is."},
    {chose_first_nan, "started_from_nan", "in every wrong row, column 0 holds a NaN and was chosen",
     "no comparison with a NaN is true, so a search that starts from one never moves. Start with "
     "the column -1."},
    {chose_nan, "nan_chosen", "in every wrong row, the column that was chosen holds a NaN",
     "test isnan(value) before you compare: !(a < b) is true when either is a NaN."},
    {chose_later_tie, "tie_not_first",
     "every wrong row has its maximum more than once, and a later column was chosen",
     "when two values are equal, compare their columns: the thread on the left does not always "
     "hold the lower one."},
    {missed_negative, "started_from_zero", "none of the wrong rows has a positive number",
     "do not start the maximum at 0 or FLT_MIN, which is positive. Let the column -1 mean "
     "\"nothing yet\"."},
    {gave_flat_index, "flat_index", "these are indices into the whole matrix, not columns",
     "store the column: leave out row * numCols."},
    {missed_last_columns, "last_columns_missed",
     "every wrong answer is the best of its row's first columns only", FIRST_PART_HINT},
};

static bool fits_every_wrong_row(const struct call *call, bool (*fits)(const struct wrong_row *row))
{
    const struct argument *index = &call->arguments[INDEX];
    const int *expected = index->expected, *got = index->got;
    const float *matrix = call->arguments[MATRIX].contents;
    size_t columns = call->arguments[COLUMNS].scalar;
    for (size_t row = 0; row < index->count; row++) {
        struct wrong_row wrong = {matrix + row * columns, row, (int)columns, expected[row],
                                  got[row]};
        if (got[row] != expected[row] && !fits(&wrong))
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *index = &call->arguments[INDEX];
    if (mismatch->unwritten_count == index->count)
        return;

    for (size_t i = 0; i < sizeof mistakes / sizeof mistakes[0]; i++) {
        if (fits_every_wrong_row(call, mistakes[i].fits)) {
            mismatch_explain(mismatch, mistakes[i].pattern, mistakes[i].hint, "%s",
                             mistakes[i].explanation);
            break;
        }
    }
}
