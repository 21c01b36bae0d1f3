// The mistakes that can be recognised by where a smoothed array is wrong.
#include "grader/sets/compare.h"

enum { SMOOTHED };
enum { BLOCK = 256 };

// Whether all is right but for the ends of each stretch of that length.
static bool is_right_inside(const struct argument *output, size_t length)
{
    for (size_t start = 1; start < output->count; start += length) {
        struct argument inside = *output;
        inside.got = (const float *)output->got + start;
        inside.expected = (float *)output->expected + start;
        inside.count = length - 2;
        if (!compare_within(&inside, &(struct mismatch){0}))
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *output = &call->arguments[SMOOTHED];
    if (mismatch->unwritten_count > 0)
        return;
    if (is_right_inside(output, output->count)) {
        mismatch_explain(mismatch, "wrong_ends",
                         "look at the two slots beside the block's own. Each holds the next value "
                         "of the array, or where there is none, the block's own first or last.",
                         "only the first or the last value of the array is wrong");
    } else if (is_right_inside(output, BLOCK)) {
        mismatch_explain(mismatch, "wrong_halo",
                         "a block's first and last value have a neighbour in another block's part: "
                         "load those two from v. Only the ends of the whole array are clamped.",
                         "only values at the edge of a block are wrong");
    }
}
