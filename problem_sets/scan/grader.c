// The scan's cases, and the mistakes that can be recognised in its output.
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "grader/sets/scans.h"
#include "problem_sets/scan/reference_calc.h"

enum { IN, OUT };
enum variant { SMALL_VALUES, EXAMPLE, FLAGS, ANY_VALUES };

static const struct test_case cases[] = {
    {"course", TIER_COURSE, "220,480 elements", .size = {220480}, .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "8 elements", .size = {8}, .variant = EXAMPLE},
    {"one", TIER_EDGE, "1 element", .size = {1}},
    {"two", TIER_EDGE, "2 elements", .size = {2}},
    {"size_31", TIER_EDGE, "31 elements", .size = {31}},
    {"size_32", TIER_EDGE, "32 elements", .size = {32}},
    {"size_33", TIER_EDGE, "33 elements", .size = {33}},
    {"size_255", TIER_EDGE, "255 elements", .size = {255}},
    {"one_block", TIER_EDGE, "256 elements", .size = {256}},
    {"size_257", TIER_EDGE, "257 elements", .size = {257}},
    {"size_1023", TIER_EDGE, "1023 elements", .size = {1023}},
    {"size_1024", TIER_EDGE, "1024 elements", .size = {1024}},
    {"size_1025", TIER_EDGE, "1025 elements", .size = {1025}},
    {"flags", TIER_EDGE, "2049 zeros and ones", .size = {2049}, .variant = FLAGS},
    {"wraparound", TIER_EDGE, "3000 values whose sum passes 2^32", .size = {3000},
     .variant = ANY_VALUES},
    {"twice", TIER_EDGE, "two calls of 5000 elements", .size = {5000}, .extra_calls = 1},
    {"prime", TIER_EDGE, "10,007 elements", .size = {10007}},
    {"many_blocks", TIER_EDGE, "1024 x 256 + 1 elements", .size = {1024 * 256 + 1}},
    {"past_million", TIER_EDGE, "1024 x 1024 + 1025 elements", .size = {1024 * 1024 + 1025}},
    {"large_odd", TIER_SCALE, "2^24 + 1 elements", .size = {(1 << 24) + 1}, .variant = ANY_VALUES},
    {"scale", TIER_SCALE, "2^28 elements", .size = {1 << 28}, .variant = ANY_VALUES},
    {0},
};

// Enough for a launch per doubling step with blocks of one thread.
static uint64_t work(const struct test_case *test_case)
{
    return 600 * (uint64_t)test_case->size[0];
}

static unsigned draw_value(enum variant variant, size_t index, struct random *random)
{
    static const unsigned lesson_example[] = {3, 1, 4, 1, 5, 9, 2, 6};
    switch (variant) {
    case SMALL_VALUES:
        return 1 + random_below(random, 99);
    case EXAMPLE:
        return lesson_example[index];
    case FLAGS:
        return random_below(random, 2);
    default:
        return random_u32(random);
    }
}

static void make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0];
    unsigned *in = call_add_buffer(call, "d_in", ROLE_INPUT, ELEMENT_U32, count)->contents;
    call_add_buffer(call, "d_out", ROLE_OUTPUT, ELEMENT_U32, count);
    call_add_scalar(call, "numElems", count);
    for (size_t i = 0; i < count; i++)
        in[i] = draw_value(call->test_case->variant, i, random);
}

static void reference(struct call *call)
{
    const struct argument *in = &call->arguments[IN];
    scan_reference(in->contents, call->arguments[OUT].expected, in->count);
}

static bool is_inclusive(const unsigned *in, const unsigned *expected, const unsigned *got,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (got[i] != expected[i] + in[i])
            return false;
    }
    return true;
}

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    if (compare_exact(out, mismatch))
        return true;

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
    return false;
}

static const struct entry_point entry_points[] = {
    {.name = "your_exclusive_scan",
     .signature =
         "void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t numElems)"},
    {0},
};

static const struct library_kernel library_kernels[] = {{.name_part = "::DeviceScan"}, {0}};

const struct problem_set scan_set = {
    .name = "scan",
    .title = "Exclusive prefix sum",
    .entry_points = entry_points,
    .library_kernels = library_kernels,
    .cases = cases,
    .benchmarks =
        (const struct benchmark[]){
            {"scale", .speedup = 1.15, .rival = "CUB"},
            {0},
        },
    .baselines = (const struct baseline[]){{.label = "CUB", .file = "cub.cu"}, {0}},
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
