// Blurs the picture again with each known mistake, and names the one that gives the same result.
#include "patterns.h"

#include <stdlib.h>

#include "datasets/picture.h"
#include "grader/sets/compare.h"

enum mistake {
    OUTSIDE_IS_BLACK,
    FILTER_TRANSPOSED,
    FILTER_FLIPPED,
    WHOLE_NUMBER_SUM,
    MISTAKE_COUNT
};

static const char clamp_hint[] = "clamp a neighbour's row to 0..numRows - 1 and its column to "
                                 "0..numCols - 1, as signed numbers, before you form its index.";
static const char filter_hint[] =
    "the neighbour dy rows down and dx columns right has the weight "
    "filter[(dy + filterWidth / 2) * filterWidth + dx + filterWidth / 2].";

static const struct {
    const char *pattern, *hint, *explanation;
} mistakes[MISTAKE_COUNT] = {
    [OUTSIDE_IS_BLACK] = {"border_not_clamped", clamp_hint,
                          "the border is too dark: neighbours outside the picture were left out, "
                          "where the nearest pixel should stand in for them"},
    [FILTER_TRANSPOSED] = {"filter_transposed", filter_hint,
                           "the filter was applied with its rows and columns swapped"},
    [FILTER_FLIPPED] = {"filter_flipped", filter_hint,
                        "the filter was applied upside down and mirrored"},
    [WHOLE_NUMBER_SUM] = {"integer_sum", "add up in a float, and convert once at the end.",
                          "the picture is too dark: the sum lost its fraction after every term"},
};

struct blur {
    const uint8_t *levels; // four to a pixel
    ptrdiff_t rows, columns;
    const float *filter;
    int width;
};

static int mistaken_level(const struct blur *blur, enum mistake mistake, size_t pixel,
                          size_t channel)
{
    int width = blur->width, terms = width * width;
    float sum = 0;
    for (int term = 0; term < terms; term++) {
        ptrdiff_t y = (ptrdiff_t)pixel / blur->columns + term / width - width / 2;
        ptrdiff_t x = (ptrdiff_t)pixel % blur->columns + term % width - width / 2;
        if (mistake == OUTSIDE_IS_BLACK &&
            (y < 0 || y >= blur->rows || x < 0 || x >= blur->columns))
            continue;
        int weight = term;
        if (mistake == FILTER_TRANSPOSED)
            weight = term % width * width + term / width;
        if (mistake == FILTER_FLIPPED)
            weight = terms - 1 - term;
        size_t neighbour =
            clamp_index(y, blur->rows) * blur->columns + clamp_index(x, blur->columns);
        sum += blur->filter[weight] * blur->levels[4 * neighbour + channel];
        if (mistake == WHOLE_NUMBER_SUM)
            sum = (float)(int)sum;
    }
    return (int)sum;
}

static bool is_result_of(const struct blur *blur, enum mistake mistake,
                         const struct argument *output)
{
    const uint8_t *got = output->got;
    for (size_t pixel = 0; pixel < output->count; pixel++) {
        for (size_t channel = 0; channel < 3; channel++) {
            if (abs(got[4 * pixel + channel] - mistaken_level(blur, mistake, pixel, channel)) >
                (int)output->tolerance.absolute)
                return false;
        }
    }
    return true;
}

// Whether the picture has a middle, out of the filter's reach from any edge, and all of it is
// right.
static bool has_right_middle(const struct blur *blur, const struct argument *output)
{
    ptrdiff_t reach = blur->width / 2;
    if (blur->rows < 2 * reach + 4 || blur->columns < 2 * reach + 4)
        return false;
    for (ptrdiff_t y = reach; y < blur->rows - reach; y++) {
        ptrdiff_t start = y * blur->columns + reach;
        struct argument row = *output;
        row.got = (const struct pixel *)output->got + start;
        row.count = blur->columns - 2 * reach;
        if (!levels_match(&row, (const struct pixel *)output->expected + start,
                          (int)output->tolerance.absolute, 3))
            return false;
    }
    return true;
}

void blur_explain(const struct argument *input, const struct argument *filter,
                  const struct argument *output, struct mismatch *mismatch)
{
    if (levels_match(output, output->expected, (int)output->tolerance.absolute, 3))
        return; // only alpha is wrong
    if (levels_match(output, input->contents, 0, 3)) {
        mismatch_explain(mismatch, "not_blurred",
                         "write the blurred values to d_output, not the ones that you read.",
                         "the picture came back as sharp as it was");
        return;
    }

    struct blur blur = {input->contents, (ptrdiff_t)(input->count / input->columns),
                        (ptrdiff_t)input->columns, filter->contents, (int)filter->columns};
    for (enum mistake mistake = 0; mistake < MISTAKE_COUNT; mistake++) {
        if (is_result_of(&blur, mistake, output)) {
            mismatch_explain(mismatch, mistakes[mistake].pattern, mistakes[mistake].hint, "%s",
                             mistakes[mistake].explanation);
            return;
        }
    }
    if (!mismatch->pattern && has_right_middle(&blur, output)) {
        mismatch_explain(mismatch, "border_not_clamped", clamp_hint,
                         "only pixels whose neighbours reach outside the picture are wrong");
    }
}
