// The inputs with a single zero, and the mistakes that can be recognised in a sorted row.
#include "grader/sets/compare.h"

enum { OUT, IN };
enum { COUNT = 64 };

void grader_make(struct call *call, struct random *random)
{
    (void)random;
    float *values = call->arguments[IN].contents;
    for (size_t i = 0; i < call->arguments[IN].count; i++)
        values[i] = i % COUNT != i / COUNT;
}

static unsigned count_equal(const float *row, float value)
{
    unsigned count = 0;
    for (unsigned i = 0; i < COUNT; i++)
        count += row[i] == value;
    return count;
}

// `sign` is 1 for ascending, and -1 for descending.
static bool is_sorted(const float *values, unsigned count, float sign)
{
    for (unsigned i = 1; i < count; i++)
        if (!(sign * values[i - 1] <= sign * values[i]))
            return false;
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    size_t start = mismatch->first_wrong / COUNT * COUNT;
    const float *in = (const float *)call->arguments[IN].contents + start;
    const float *got = (const float *)call->arguments[OUT].got + start;
    unsigned lost = 0, unmoved = 0;
    for (unsigned i = 0; i < COUNT; i++) {
        lost += count_equal(got, in[i]) < count_equal(in, in[i]);
        unmoved += got[i] == in[i];
    }
    if (mismatch->unwritten_count > 0)
        return;

    if (lost > 0) {
        mismatch_explain(mismatch, "values_lost",
                         "of two partners, one keeps the smaller value and the other the larger. "
                         "See that they find each other, and agree on the direction.",
                         "some values of the input are missing, so this is no reordering of it");
        mismatch->is_symptom = true;
    } else if (unmoved == COUNT) {
        mismatch_explain(mismatch, "input_copied",
                         "in each step, compare each value with its partner's, and exchange them "
                         "if they are in the wrong order.",
                         "d_out is a copy of d_in");
    } else if (is_sorted(got, COUNT, -1)) {
        mismatch_explain(mismatch, "descending", "turn the direction of every comparison round.",
                         "the values are sorted from large to small");
    } else if (is_sorted(got, COUNT / 2, 1) && is_sorted(got + COUNT / 2, COUNT / 2, -1)) {
        mismatch_explain(mismatch, "last_merge_missing",
                         "64 values take six stages, and the last merges runs of 32 into one.",
                         "the first half rises and the second falls, as before the last merge");
    }
}
