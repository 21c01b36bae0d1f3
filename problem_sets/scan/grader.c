// The mistakes that can be recognised in a scan's output.
#include <string.h>

#include "grader/sets/compare.h"
#include "grader/sets/scans.h"

enum { IN, OUT };

static bool is_inclusive(const unsigned *in, const unsigned *expected, const unsigned *got,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (got[i] != expected[i] + in[i])
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    const unsigned *in = call->arguments[IN].contents, *expected = out->expected, *got = out->got;
    size_t count = out->count;
    if (is_inclusive(in, expected, got, count)) {
        mismatch_explain(mismatch, "inclusive_scan",
                         "subtract each element's own value, or shift the sums one place right.",
                         "this is the inclusive scan: d_out[i] includes d_in[i], where it should "
                         "be the sum of the elements before it");
    } else if (count > 1 && memcmp(got, in, count * sizeof *in) == 0) {
        mismatch_explain(mismatch, "input_copied",
                         "store the sums, not the values that you loaded.",
                         "d_out is a copy of d_in");
    } else {
        scan_explain_blocks(out, mismatch);
    }
}
