#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/reverse/reference_calc.h"

enum { IN, OUT };

static const struct test_case cases[] = {
    {"course", TIER_COURSE, "100,000 elements", .size = {100000}, .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "8 elements", .size = {8}},
    {"one", TIER_EDGE, "1 element", .size = {1}},
    {"size_1025", TIER_EDGE, "1025 elements", .size = {1025}},
    {"scale", TIER_SCALE, "2^26 elements", .size = {1 << 26}},
    {0},
};

static uint64_t work(const struct test_case *test_case)
{
    return 100 * (uint64_t)test_case->size[0];
}

static void make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0];
    unsigned *in = call_add_buffer(call, "d_in", ROLE_INPUT, ELEMENT_U32, count)->contents;
    call_add_buffer(call, "d_out", ROLE_OUTPUT, ELEMENT_U32, count);
    call_add_scalar(call, "numElems", count);
    for (size_t i = 0; i < count; i++)
        in[i] = random_below(random, 1000);
}

static void reference(struct call *call)
{
    const struct argument *in = &call->arguments[IN];
    reverse_reference(in->contents, call->arguments[OUT].expected, in->count);
}

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    if (compare_exact(out, mismatch))
        return true;
    if (memcmp(out->got, call->arguments[IN].contents, out->count * sizeof(unsigned)) == 0)
        mismatch_explain(mismatch, "not_reversed", "read from the other end.",
                         "d_out is a plain copy of d_in");
    return false;
}

static const struct entry_point entry_points[] = {
    {.name = "your_reverse",
     .signature = "void your_reverse(const unsigned *d_in, unsigned *d_out, size_t numElems)"},
    {0},
};

const struct problem_set reverse_set = {
    .name = "reverse",
    .title = "Reversing an array",
    .elective = true,
    .entry_points = entry_points,
    .library_kernels = (const struct library_kernel[]){{0}},
    .cases = cases,
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
