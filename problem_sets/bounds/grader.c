// The cases of bounds, and the mistakes that can be recognised in its six numbers.
#include <float.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/bounds/reference_calc.h"

enum { XYZ, POINT_COUNT, MIN3, MAX3 };
enum variant { CLOUD, EXAMPLE, NEGATIVE, POSITIVE, HUGE_VALUES, EXTREMES_FIRST, EXTREMES_LAST };

// The sizes are the points, and how many bytes d_xyz lies past an aligned address.
static const struct test_case cases[] = {
    {"course", TIER_COURSE, "1,000,000 points", .size = {1000000}, .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "3 points", .size = {3}, .variant = EXAMPLE},
    {"one", TIER_EDGE, "1 point", .size = {1}},
    {"two", TIER_EDGE, "2 points", .size = {2}},
    {"size_31", TIER_EDGE, "31 points", .size = {31}, .variant = EXTREMES_LAST},
    {"size_32", TIER_EDGE, "32 points", .size = {32}, .variant = EXTREMES_LAST},
    {"size_33", TIER_EDGE, "33 points", .size = {33}, .variant = EXTREMES_LAST},
    {"size_255", TIER_EDGE, "255 points", .size = {255}, .variant = EXTREMES_LAST},
    {"size_256", TIER_EDGE, "256 points", .size = {256}},
    {"size_257", TIER_EDGE, "257 points", .size = {257}, .variant = EXTREMES_LAST},
    {"size_1023", TIER_EDGE, "1023 points", .size = {1023}, .variant = EXTREMES_LAST},
    {"size_1024", TIER_EDGE, "1024 points", .size = {1024}},
    {"size_1025", TIER_EDGE, "1025 points", .size = {1025}, .variant = EXTREMES_LAST},
    {"all_negative", TIER_EDGE, "700 points with negative coordinates", .size = {700},
     .variant = NEGATIVE},
    {"all_positive", TIER_EDGE, "700 points with positive coordinates", .size = {700},
     .variant = POSITIVE},
    {"huge", TIER_EDGE, "700 points with coordinates near FLT_MAX", .size = {700},
     .variant = HUGE_VALUES},
    {"unaligned", TIER_EDGE, "2050 points, 4 bytes past an aligned address", .size = {2050, 4},
     .variant = EXTREMES_FIRST},
    {"unaligned_one", TIER_EDGE, "1 point, 4 bytes past an aligned address", .size = {1, 4}},
    {"unaligned_12", TIER_EDGE, "3001 points, 12 bytes past an aligned address", .size = {3001, 12},
     .variant = EXTREMES_LAST},
    {"twice", TIER_EDGE, "two calls of 5000 points", .size = {5000}, .extra_calls = 1},
    {"prime", TIER_EDGE, "10,007 points", .size = {10007}},
    {"many_blocks", TIER_EDGE, "1024 x 256 + 1 points", .size = {1024 * 256 + 1},
     .variant = EXTREMES_LAST},
    {"past_million", TIER_EDGE, "1024 x 1024 + 1 points", .size = {1024 * 1024 + 1},
     .variant = EXTREMES_LAST},
    {"large_unaligned", TIER_SCALE, "2^24 + 1 points, 8 bytes past an aligned address",
     .size = {(1 << 24) + 1, 8}, .variant = EXTREMES_LAST},
    {"scale", TIER_SCALE, "2^25 points", .size = {1 << 25}},
    {0},
};

// Enough for six separate reductions with blocks of one thread.
static uint64_t work(const struct test_case *test_case)
{
    return 600 * (uint64_t)test_case->size[0];
}

// The axes have ranges of their own, so that a mix-up of axes shows.
static float draw_coordinate(enum variant variant, size_t axis, struct random *random)
{
    static const float centres[] = {3, -20, 100}, spreads[] = {5, 40, 300};
    switch (variant) {
    case NEGATIVE:
        return -spreads[axis] * random_between(random, 1, 2);
    case POSITIVE:
        return spreads[axis] * random_between(random, 1, 2);
    case HUGE_VALUES:
        return (axis == 1 ? -FLT_MAX : FLT_MAX) * random_between(random, 0.5F, 1);
    default:
        return centres[axis] + spreads[axis] * random_normal(random);
    }
}

static void make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0];
    enum variant variant = call->test_case->variant;
    struct argument *points = call_add_buffer(call, "d_xyz", ROLE_INPUT, ELEMENT_F32, 3 * count);
    points->columns = 3;
    points->misalignment = call->test_case->size[1];
    call_add_scalar(call, "numPoints", count);
    call_add_buffer(call, "d_min3", ROLE_OUTPUT, ELEMENT_F32, 3);
    call_add_buffer(call, "d_max3", ROLE_OUTPUT, ELEMENT_F32, 3);

    // A later call has a smaller box, which a result left over from the call before would hide.
    float *xyz = points->contents;
    for (size_t i = 0; i < 3 * count; i++)
        xyz[i] = draw_coordinate(variant, i % 3, random) / (float)(1 + call->index);

    static const float example[] = {2, -1, 5, 7, -4, 3, 4, -2, 9};
    if (variant == EXAMPLE)
        memcpy(xyz, example, sizeof example);
    if (variant == EXTREMES_FIRST || variant == EXTREMES_LAST) {
        float *point = variant == EXTREMES_FIRST ? xyz : xyz + 3 * (count - 1);
        point[0] = random_between(random, 50, 60);
        point[1] = random_between(random, -500, -400);
        point[2] = random_between(random, 3000, 4000);
    }
}

static void reference(struct call *call)
{
    bounds_reference(call->arguments[XYZ].contents, call->arguments[POINT_COUNT].scalar,
                     call->arguments[MIN3].expected, call->arguments[MAX3].expected);
}

// Unlike a comparison of bits, it lets -0 stand for 0.
static bool is_equal(const struct argument *output, size_t axis, const void *context)
{
    (void)context;
    return ((const float *)output->got)[axis] == ((const float *)output->expected)[axis];
}

struct box {
    float low[3], high[3];
};

static bool is_answer(const struct call *call, const struct box *box)
{
    const float *low = call->arguments[MIN3].got, *high = call->arguments[MAX3].got;
    for (size_t axis = 0; axis < 3; axis++) {
        if (low[axis] != box->low[axis] || high[axis] != box->high[axis])
            return false;
    }
    return true;
}

// The box that comes of reading coordinate `axis` of point i at i * point_step + axis * axis_step.
static struct box box_of(const float *xyz, size_t count, size_t point_step, size_t axis_step)
{
    struct box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            float value = xyz[i * point_step + axis * axis_step];
            box.low[axis] = fminf(box.low[axis], value);
            box.high[axis] = fmaxf(box.high[axis], value);
        }
    }
    return box;
}

// Whether the wrong output is the right one with its first wrong number taken in as a further
// point on all axes, although no point has that coordinate.
static bool is_start_value(const struct call *call, const struct mismatch *mismatch)
{
    const struct argument *points = &call->arguments[XYZ], *output = mismatch->output;
    const float *got = output->got, *expected = output->expected;
    float start = got[mismatch->first_wrong];
    float (*combine)(float, float) = output == &call->arguments[MIN3] ? fminf : fmaxf;
    for (size_t axis = 0; axis < 3; axis++) {
        if (got[axis] != combine(expected[axis], start))
            return false;
    }
    for (size_t i = 0; i < points->count; i++) {
        if (((const float *)points->contents)[i] == start)
            return false;
    }
    return mismatch->unwritten_count == 0;
}

// Whether the answer is what atomicMin and atomicMax make of the bits of the floats.
static bool is_ordered_as_integers(const struct call *call)
{
    const int32_t *bits = call->arguments[XYZ].contents;
    int32_t ends[6] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN, INT32_MIN};
    for (size_t i = 0; i < call->arguments[XYZ].count; i++) {
        int32_t *low = &ends[i % 3], *high = low + 3;
        *low = bits[i] < *low ? bits[i] : *low;
        *high = bits[i] > *high ? bits[i] : *high;
    }
    struct box box;
    memcpy(&box, ends, sizeof box);
    return is_answer(call, &box);
}

// The most points from the start whose box is the answer, or 0 if there is no such run.
static size_t count_points_seen(const struct call *call)
{
    const float *xyz = call->arguments[XYZ].contents;
    struct box box = box_of(xyz, 1, 3, 1);
    size_t seen = 0;
    for (size_t i = 0; i < call->arguments[POINT_COUNT].scalar; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            box.low[axis] = fminf(box.low[axis], xyz[3 * i + axis]);
            box.high[axis] = fmaxf(box.high[axis], xyz[3 * i + axis]);
        }
        if (is_answer(call, &box))
            seen = i + 1;
    }
    return seen;
}

static void explain(const struct call *call, struct mismatch *mismatch)
{
    const float *xyz = call->arguments[XYZ].contents;
    size_t count = call->arguments[POINT_COUNT].scalar, seen = count_points_seen(call);
    struct box planar = box_of(xyz, count, 1, count), unstrided = box_of(xyz, count, 1, 1);
    struct box mixed = box_of(xyz, 3 * count, 1, 0), swapped;
    memcpy(swapped.low, call->arguments[MAX3].expected, sizeof swapped.low);
    memcpy(swapped.high, call->arguments[MIN3].expected, sizeof swapped.high);

    const char *layout = "point i is xyz[3 * i], xyz[3 * i + 1] and xyz[3 * i + 2].";
    if (is_start_value(call, mismatch)) {
        mismatch_explain(
            mismatch, "wrong_start_value",
            "start a minimum at INFINITY and a maximum at -INFINITY, also in threads that have no "
            "point. FLT_MIN is a tiny positive number.",
            "%s holds %g, which no point has: it looks like the value that the search started from",
            mismatch->output->name, ((const float *)mismatch->output->got)[mismatch->first_wrong]);
    } else if (is_answer(call, &swapped)) {
        mismatch_explain(mismatch, "min_max_swapped",
                         "check the comparisons, and the order of the kernel's arguments.",
                         "d_min3 holds the maxima, and d_max3 the minima");
    } else if (is_answer(call, &planar)) {
        mismatch_explain(mismatch, "planar_layout", layout,
                         "the array was read as xxx...yyy...zzz, but it is xyzxyz...");
    } else if (is_answer(call, &unstrided)) {
        mismatch_explain(mismatch, "stride_missing", layout,
                         "point i was read from xyz[i], xyz[i + 1] and xyz[i + 2]");
    } else if (is_answer(call, &mixed)) {
        mismatch_explain(mismatch, "axes_mixed", layout,
                         "every axis got the minimum and maximum of all three axes together");
    } else if (is_ordered_as_integers(call)) {
        mismatch_explain(mismatch, "floats_as_integers",
                         "the bits of negative floats count backwards. Use fminf and fmaxf, or "
                         "turn the bits into an ordered key before atomicMin.",
                         "this is the result of comparing the floats' bits as integers");
    } else if (seen > 0) {
        mismatch_explain(mismatch, "end_not_read", FIRST_PART_HINT,
                         "this is the box of the first %zu of the %zu points", seen, count);
    }
}

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    if (compare_each(&call->arguments[MIN3], is_equal, NULL, mismatch) &&
        compare_each(&call->arguments[MAX3], is_equal, NULL, mismatch))
        return true;
    explain(call, mismatch);
    return false;
}

const struct problem_set bounds_set = {
    .name = "bounds",
    .title = "Bounding box of xyz points",
    .elective = true,
    .entry_points =
        (const struct entry_point[]){
            {.name = "your_bounds",
             .signature = "void your_bounds(const float *d_xyz, size_t numPoints, float *d_min3, "
                          "float *d_max3)"},
            {0},
        },
    .library_kernels =
        (const struct library_kernel[]){
            {.name_part = "::DeviceReduce"},
            {.name_part = "::DeviceSegmentedReduce"},
            {.name_part = "::__reduce::"},
            {0},
        },
    .cases = cases,
    .benchmarks =
        (const struct benchmark[]){
            {"scale", .speedup = 0.85, .rival = MEMORY_FLOOR},
            {0},
        },
    .baselines = (const struct baseline[]){{.label = "CUB", .file = "cub.cu"}, {0}},
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
