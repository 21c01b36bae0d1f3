// Sparse matrices of several shapes, and a tolerance for each row.
#include <glib.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "grader/sets/products.h"

enum { ROW_START, COLUMNS, VALUES, X, Y };
enum { POWER_LAW, EXAMPLE, EVEN, GAPS, LONG_FIRST, LONG_LAST };

// The row of rank r has a share of 1 / (r + 3), and the ranks are shuffled.
static void share_by_power_law(unsigned *lengths, size_t rows, size_t entries,
                               struct random *random)
{
    double total = 0;
    for (size_t rank = 0; rank < rows; rank++)
        total += 1 / ((double)rank + 3);
    for (size_t rank = 0; rank < rows; rank++) {
        size_t place = random_below(random, (uint32_t)rank + 1);
        lengths[rank] = lengths[place];
        lengths[place] = (unsigned)fmin((double)entries / total / ((double)rank + 3), (double)rows);
    }
}

// Runs of 20 rows with entries, between longer runs of empty ones.
static bool lies_in_gap(size_t row)
{
    return row % 100 < 40 || row % 100 >= 60;
}

static void choose_lengths(unsigned *lengths, size_t rows, size_t entries, int variant,
                           struct random *random)
{
    bool is_overfull = entries > rows * rows;
    if (variant == POWER_LAW)
        share_by_power_law(lengths, rows, entries, random);
    else if (variant == LONG_FIRST || variant == LONG_LAST)
        lengths[variant == LONG_FIRST ? 0 : rows - 1] = (unsigned)MIN(rows, entries);
    size_t left = entries;
    for (size_t row = 0; row < rows; row++) {
        if (variant == EVEN)
            lengths[row] = (unsigned)(entries / rows);
        left -= lengths[row];
    }
    // What is left over goes to any row that has room. A student's own sizes may leave none.
    while (left > 0) {
        size_t row = random_below(random, (uint32_t)rows);
        if ((lengths[row] < rows || is_overfull) && !(variant == GAPS && lies_in_gap(row))) {
            lengths[row]++;
            left--;
        }
    }
}

void grader_make(struct call *call, struct random *random)
{
    unsigned *starts = call->arguments[ROW_START].contents;
    unsigned *columns = call->arguments[COLUMNS].contents;
    size_t rows = call->arguments[Y].count;
    if (call->test_case->variant == EXAMPLE) {
        memcpy(starts, (unsigned[]){0, 2, 2, 6, 7}, 5 * sizeof *starts);
        memcpy(columns, (unsigned[]){0, 2, 0, 1, 2, 3, 3}, 7 * sizeof *columns);
        return;
    }
    choose_lengths(starts + 1, rows, call->arguments[COLUMNS].count, call->test_case->variant,
                   random);
    // A row is cut into as many stretches as it has entries, and has one somewhere in each.
    for (size_t row = 0; row < rows; row++) {
        size_t length = starts[row + 1];
        starts[row + 1] += starts[row];
        for (size_t i = 0, first = 0; i < length; i++) {
            size_t end = (i + 1) * rows / length;
            columns[starts[row] + i] =
                (unsigned)first + random_below(random, (uint32_t)(end - first));
            first = end;
        }
    }
}

const char *grader_refuse(const struct call *call)
{
    const unsigned *starts = call->arguments[ROW_START].contents;
    const unsigned *columns = call->arguments[COLUMNS].contents;
    size_t rows = call->arguments[Y].count, entries = call->arguments[COLUMNS].count;
    bool is_sound = starts[0] == 0 && starts[rows] == entries;
    for (size_t row = 0; row < rows; row++)
        is_sound &= starts[row] <= starts[row + 1];
    if (!is_sound)
        return "d_rowStart must rise from 0 to numEntries";
    for (size_t entry = 0; entry < entries; entry++)
        if (columns[entry] >= rows)
            return "every column must be less than numRows";
    return NULL;
}

static size_t length_of(const struct call *call, size_t row)
{
    const unsigned *starts = call->arguments[ROW_START].contents;
    return starts[row + 1] - starts[row];
}

static bool is_right(const struct argument *y, size_t row, const void *context)
{
    const struct call *call = context;
    size_t first = ((const unsigned *)call->arguments[ROW_START].contents)[row];
    const unsigned *columns = call->arguments[COLUMNS].contents;
    const float *values = call->arguments[VALUES].contents, *x = call->arguments[X].contents;
    double got = ((const float *)y->got)[row], expected = ((const float *)y->expected)[row];
    if (got == expected)
        return true;

    double magnitude = 0;
    bool is_whole = true;
    for (size_t entry = first; entry < first + length_of(call, row); entry++) {
        double product = (double)values[entry] * x[columns[entry]];
        magnitude += fabs(product);
        is_whole = is_whole && product == floor(product);
    }
    // Floats add whole numbers below 2^24 exactly, in any order.
    return !(is_whole && magnitude < 0x1p24) && !element_is_untouched(y, row) &&
           fabs(got - expected) <= sum_tolerance(length_of(call, row), magnitude);
}

static void explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *y = &call->arguments[Y];
    size_t longest_right = 0, shortest_wrong = SIZE_MAX, longest_wrong = 0;
    for (size_t row = 0; row < y->count; row++) {
        size_t length = length_of(call, row);
        if (is_right(y, row, call)) {
            longest_right = MAX(longest_right, length);
        } else {
            shortest_wrong = MIN(shortest_wrong, length);
            longest_wrong = MAX(longest_wrong, length);
        }
    }
    if (longest_wrong == 0 && longest_right > 0)
        mismatch_explain(mismatch, "empty_rows",
                         "a row with no entries gives 0, and d_y arrives holding garbage: "
                         "something has to store that 0.",
                         "only rows with no entries are wrong");
    else if (mismatch->unwritten_count == 0 && longest_right > 0 && longest_right < shortest_wrong)
        mismatch_explain(
            mismatch, "long_rows",
            "follow the last entries of a long row. Does some thread take them, and does its sum "
            "reach the result?",
            "every row of up to %zu entries is right, and every row of %zu or more is wrong",
            longest_right, shortest_wrong);
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    if (compare_each(&call->arguments[Y], is_right, call, mismatch))
        return true;
    explain(call, mismatch);
    return false;
}
