// Finds where an output is wrong, and names the patterns that any set can show.
#include "grader/sets/compare.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void mismatch_explain(struct mismatch *mismatch, const char *pattern, const char *hint,
                      const char *explanation, ...)
{
    mismatch->pattern = pattern;
    mismatch->is_symptom = false;
    snprintf(mismatch->hint, sizeof mismatch->hint, "%s", hint);
    va_list values;
    va_start(values, explanation);
    vsnprintf(mismatch->explanation, sizeof mismatch->explanation, explanation, values);
    va_end(values);
}

bool element_is_untouched(const struct argument *output, size_t index)
{
    static const uint64_t poison = POISON_BYTE * UINT64_C(0x0101010101010101);
    size_t bytes = element_bytes(output->type);
    const void *arrived = &poison;
    if (output->role == ROLE_PRESET_OUTPUT)
        arrived = (const unsigned char *)output->contents + index * bytes;
    return memcmp((const unsigned char *)output->got + index * bytes, arrived, bytes) == 0;
}

#define UNWRITTEN_HINT                                                                             \
    "work out which thread should store that element. Is it launched, does its index come out as " \
    "that, and does it get past your bounds check?"

// The part of an output that the submission changed.
struct written_part {
    size_t count;         // of its elements
    size_t end;           // one past its last element
    size_t rows, columns; // of a matrix: the rectangle from the top left corner that holds it
};

static struct written_part find_written_part(const struct argument *output)
{
    struct written_part part = {0};
    for (size_t i = 0; i < output->count; i++) {
        if (element_is_untouched(output, i))
            continue;
        part.count++;
        part.end = i + 1;
        if (output->columns == 0)
            continue;
        part.rows = i / output->columns + 1;
        if (i % output->columns >= part.columns)
            part.columns = i % output->columns + 1;
    }
    return part;
}

// One element for each thread of a block, or two.
static bool is_block_size(size_t count)
{
    return count >= 32 && count <= 2048 && (count & (count - 1)) == 0;
}

static void explain_first_block(const struct argument *output, struct mismatch *mismatch,
                                bool rest_is_untouched)
{
    const char *hint = "if that is what one block takes, look at what is different for the second: "
                       "its index, and whatever it gets from the first.";
    if (rest_is_untouched)
        hint = UNWRITTEN_HINT;
    else if (mismatch->first_wrong == output->columns)
        hint = "that is exactly the first row: look at where the second starts, in every array.";
    mismatch_explain(mismatch, "first_block_only", hint,
                     "the first %zu elements are right, and nearly all the rest are %s",
                     mismatch->first_wrong, rest_is_untouched ? "as they arrived" : "wrong");
}

// For an output whose wrong elements all hold what they arrived with.
static void explain_unwritten(const struct argument *output, struct mismatch *mismatch)
{
    const char *fate = output->role == ROLE_PRESET_OUTPUT ? "left as it arrived" : "never written";
    struct written_part part = find_written_part(output);

    if (part.end == 0 && output->on_host) {
        mismatch_explain(mismatch, "never_written",
                         "this result lives on the host: assign it, or fetch it with cudaMemcpy.",
                         "nothing was stored in %s", output->name);
    } else if (part.end == 0) {
        mismatch_explain(mismatch, "never_written",
                         "see that a kernel or a copy is given this very buffer, and that threads "
                         "get as far as the store.",
                         "%s is just as it was before the call", output->name);
    } else if (part.end <= mismatch->first_wrong) {
        mismatch_explain(
            mismatch, "end_not_written",
            part.end % 32 == 0 ? "that is a whole number of warps, so the grid may be too small: "
                                 "the number of blocks is (n + threads - 1) / threads."
                               : UNWRITTEN_HINT,
            "everything before that is right, and everything from there on was %s", fate);
    } else if (part.columns < output->columns) {
        mismatch_explain(mismatch, "edge_not_written", UNWRITTEN_HINT,
                         "everything outside the top left %zu rows and %zu columns was %s",
                         part.rows, part.columns, fate);
    } else if (output->role == ROLE_OUTPUT) {
        mismatch_explain(mismatch, "partly_written", UNWRITTEN_HINT,
                         "all that was written is right, but %zu of the %zu elements were skipped",
                         mismatch->wrong_count, output->count);
    }
}

static bool has_expected_value(const struct argument *output, size_t index)
{
    return output->row_step <= 1 || index / output->columns % output->row_step == 0;
}

bool compare_each(const struct argument *output,
                  bool (*is_right)(const struct argument *output, size_t index,
                                   const void *context),
                  const void *context, struct mismatch *mismatch)
{
    size_t first_wrong = 0, wrong = 0, untouched = 0;
    size_t by_stretch[MISMATCH_STRETCHES] = {0}, stretch = mismatch_stretch_length(output->count);
    for (size_t i = 0; i < output->count; i++) {
        if (has_expected_value(output, i) ? is_right(output, i, context)
                                          : !element_is_untouched(output, i))
            continue;
        if (wrong++ == 0)
            first_wrong = i;
        untouched += element_is_untouched(output, i);
        by_stretch[i / stretch]++;
    }
    if (wrong == 0)
        return true;

    // One wrong byte in 256 looks like poison by chance.
    bool by_chance = element_bytes(output->type) == 1 && untouched < wrong / 8;
    *mismatch = (struct mismatch){
        .output = output,
        .first_wrong = first_wrong,
        .wrong_count = wrong,
        .unwritten_count = output->role == ROLE_OUTPUT && !by_chance ? untouched : 0,
    };
    memcpy(mismatch->wrong_by_stretch, by_stretch, sizeof by_stretch);
    size_t rest = output->count - first_wrong;
    // Where just the first 32 are right among written results, a race between warps is likelier.
    bool is_one_warp = first_wrong == 32 && untouched < wrong;
    if (is_block_size(first_wrong) && !is_one_warp && rest >= first_wrong &&
        wrong >= rest - rest / 10)
        explain_first_block(output, mismatch, untouched == wrong);
    else if (untouched == wrong)
        explain_unwritten(output, mismatch);
    mismatch->is_symptom = mismatch->pattern != NULL;
    return false;
}

static bool is_identical(const struct argument *output, size_t index, const void *context)
{
    (void)context;
    size_t bytes = element_bytes(output->type);
    return memcmp((const char *)output->got + index * bytes,
                  (const char *)output->expected + index * bytes, bytes) == 0;
}

bool compare_exact(const struct argument *output, struct mismatch *mismatch)
{
    return memcmp(output->got, output->expected, output->count * element_bytes(output->type)) ==
               0 ||
           compare_each(output, is_identical, NULL, mismatch);
}

// Written as "is within", so that a NaN is not. Nothing finite is near an infinity.
static bool is_within_tolerance(const struct argument *output, size_t index, const void *context)
{
    (void)context;
    long double got = element_get(output->type, output->got, index);
    long double expected = element_get(output->type, output->expected, index);
    return got == expected ||
           (isfinite(expected) &&
            fabsl(got - expected) <=
                output->tolerance.absolute + output->tolerance.relative * fabsl(expected) &&
            !(output->role == ROLE_OUTPUT && element_is_real(output->type) &&
              element_bytes(output->type) > 2 && element_is_untouched(output, index)));
}

static void explain_tolerance(const struct argument *output, struct mismatch *mismatch)
{
    long double got = element_get(output->type, output->got, mismatch->first_wrong);
    long double expected = element_get(output->type, output->expected, mismatch->first_wrong);
    long double allowed = output->tolerance.absolute + output->tolerance.relative * fabsl(expected);
    if (!mismatch->pattern && !element_is_untouched(output, mismatch->first_wrong) && allowed > 0 &&
        isfinite(got - expected))
        snprintf(mismatch->explanation, sizeof mismatch->explanation,
                 "it is off by %.3Lg, and may be off by %.3Lg", fabsl(got - expected), allowed);
}

bool compare_within(const struct argument *output, struct mismatch *mismatch)
{
    if (output->type == ELEMENT_RGBA || output->is_picture)
        return compare_levels(output, (int)output->tolerance.absolute, 4, mismatch);
    if (!element_is_real(output->type) &&
        output->tolerance.absolute + output->tolerance.relative == 0)
        return compare_exact(output, mismatch);
    if (compare_each(output, is_within_tolerance, NULL, mismatch))
        return true;
    explain_tolerance(output, mismatch);
    return false;
}

struct level_test {
    int tolerance;
    unsigned channels;
};

static bool is_near_level(const struct argument *output, size_t index, const void *context)
{
    const struct level_test *test = context;
    size_t bytes = element_bytes(output->type);
    const uint8_t *got = (const uint8_t *)output->got + index * bytes;
    const uint8_t *expected = (const uint8_t *)output->expected + index * bytes;
    for (size_t channel = 0; channel < test->channels && channel < bytes; channel++) {
        if (abs(got[channel] - expected[channel]) > test->tolerance)
            return false;
    }
    return true;
}

static bool is_transposed(const struct argument *output, const struct level_test *test)
{
    size_t bytes = element_bytes(output->type), columns = output->columns;
    size_t rows = output->count / columns;
    for (size_t i = 0; i < output->count; i++) {
        struct argument moved = *output;
        moved.got = (const char *)output->got + (i % columns * rows + i / columns) * bytes;
        moved.expected = (char *)output->expected + i * bytes;
        if (!is_near_level(&moved, 0, test))
            return false;
    }
    return true;
}

// Whether the written part ends where a mix-up of the two sides would make it end: at the length of
// the shorter side, rounded up to whole blocks, or at the last index with the wrong row length.
static bool ends_at_other_side(const struct argument *output)
{
    enum { WIDEST_BLOCK = 32 };
    size_t columns = output->columns, rows = output->count / columns;
    struct written_part part = find_written_part(output);
    // It has no gaps, but for the few results that happen to be what was there.
    size_t most = part.count + part.count / 16;
    if (columns > rows && rows > 1 && part.end == (rows - 1) * rows + columns)
        return most >= part.end;
    size_t shorter = rows < columns ? rows : columns, longer = rows + columns - shorter;
    size_t across = rows < columns ? part.rows : part.columns;
    size_t along = rows < columns ? part.columns : part.rows;
    return shorter > WIDEST_BLOCK && longer > shorter + 2 * (size_t)WIDEST_BLOCK &&
           across == shorter && along >= shorter && along <= shorter + WIDEST_BLOCK &&
           most >= across * along;
}

static bool has_red_for_blue(const struct argument *output, int tolerance)
{
    const uint8_t *got = output->got, *expected = output->expected;
    for (size_t i = 0; i < 4 * output->count; i += 4) {
        for (size_t channel = 0; channel < 3; channel++) {
            if (abs(got[i + channel] - expected[i + 2 - channel]) > tolerance)
                return false;
        }
    }
    return true;
}

static void explain_picture(const struct argument *output, const struct level_test *test,
                            struct mismatch *mismatch)
{
    static const char sides_hint[] = "x counts columns and y counts rows, in the grid and in the "
                                     "kernel. A pixel lies at row * numCols + column.";
    bool is_rgba = output->type == ELEMENT_RGBA;
    if (is_rgba && levels_match(output, output->expected, test->tolerance, 3)) {
        mismatch_explain(mismatch, "wrong_alpha", "set .w of every output pixel to 255.",
                         "the colours are right, and only alpha is wrong");
    } else if (is_rgba && has_red_for_blue(output, test->tolerance)) {
        mismatch_explain(mismatch, "red_blue_swapped",
                         "in a uchar4, .x is red, .y green and .z blue.",
                         "red and blue have changed places");
    } else if (output->columns && is_transposed(output, test)) {
        mismatch_explain(mismatch, "rows_columns_swapped", sides_hint,
                         "the picture is transposed: each row was stored as a column");
    } else if (output->columns && ends_at_other_side(output)) {
        mismatch_explain(mismatch, "rows_columns_swapped", sides_hint,
                         "the picture has %zu rows and %zu columns, and was written only as far as "
                         "a mix-up of those two numbers reaches",
                         output->count / output->columns, output->columns);
    }
}

bool compare_levels(const struct argument *output, int tolerance, unsigned channels,
                    struct mismatch *mismatch)
{
    struct level_test test = {tolerance, channels};
    if (compare_each(output, is_near_level, &test, mismatch))
        return true;

    explain_picture(output, &test, mismatch);
    for (test.channels = 1; is_near_level(output, mismatch->first_wrong, &test); test.channels++)
        mismatch->first_wrong_channel++;
    return false;
}

bool levels_match(const struct argument *output, const void *levels, int tolerance,
                  unsigned channels)
{
    struct level_test test = {tolerance, channels};
    struct argument supposed = *output;
    supposed.expected = (void *)levels;
    for (size_t i = 0; i < output->count; i++) {
        if (!is_near_level(&supposed, i, &test))
            return false;
    }
    return true;
}
