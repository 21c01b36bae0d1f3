// A tolerance that follows the size of the values, and the mistakes that give another attention.
#include <glib.h>
#include <math.h>

#include "grader/sets/compare.h"
#include "reference_calc.h"

enum { Q, K, V, OUT, HEADS, LENGTH, WIDTH, CAUSAL };
enum { SAMPLED_ROWS = 16, MAX_WIDTH = 128 };

const char *grader_refuse(const struct call *call)
{
    size_t width = call->arguments[WIDTH].scalar;
    return width == 64 || width == 128 ? NULL : "the width must be 64 or 128";
}

// Whether rows from all over the output, the first wrong one among them, are what these give.
static bool follows(const struct call *call, const struct argument *out, size_t wrong_row,
                    bool causal, double scale)
{
    size_t length = call->arguments[LENGTH].scalar, width = out->columns, rows = out->count / width;
    g_autofree float *q = reference_borrow(&call->arguments[Q]);
    g_autofree float *k = reference_borrow(&call->arguments[K]);
    g_autofree float *v = reference_borrow(&call->arguments[V]);
    float supposed[MAX_WIDTH];
    for (size_t sample = 0; sample <= SAMPLED_ROWS; sample++) {
        size_t row = sample ? (sample * rows - 1) / SAMPLED_ROWS : wrong_row;
        size_t head = row / length * length * width;
        attend(q + row * width, k + head, v + head, supposed, causal ? row % length + 1 : length,
               width, scale);
        for (size_t i = 0; i < width; i++)
            if (!(fabsl(element_get(out->type, out->got, row * width + i) - supposed[i]) <=
                  out->tolerance.absolute + out->tolerance.relative * fabsf(supposed[i])))
                return false;
    }
    return true;
}

static void explain(const struct call *call, const struct argument *out, struct mismatch *mismatch)
{
    size_t row = mismatch->first_wrong / out->columns;
    bool causal = call->arguments[CAUSAL].scalar;
    if (follows(call, out, row, !causal, 1 / sqrt((double)out->columns)))
        mismatch_explain(mismatch, "wrong_mask",
                         "query i sees keys 0 to i if causal is true, and otherwise all of them.",
                         "this is the answer for causal = %s", causal ? "false" : "true");
    else if (follows(call, out, row, causal, 1))
        mismatch_explain(mismatch, "scores_not_scaled", "divide each score by sqrtf(width).",
                         "this is the answer for scores that were not scaled");
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *values = &call->arguments[V];
    double largest = 0;
    for (size_t i = 0; i < values->count; i++)
        largest = fmax(largest, fabs((double)element_get(values->type, values->contents, i)));
    struct argument out = call->arguments[OUT];
    out.tolerance.absolute *= largest;
    if (compare_within(&out, mismatch))
        return true;
    explain(call, &out, mismatch);
    mismatch->output = &call->arguments[OUT];
    return false;
}
