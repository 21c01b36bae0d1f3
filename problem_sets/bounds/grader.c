// The points of bounds, and the mistakes that can be recognised in its six numbers.
#include <float.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"

enum { XYZ, POINT_COUNT, MIN3, MAX3 };
// In the order of `variants` in set.ini.
enum variant { CLOUD, NEGATIVE, POSITIVE, HUGE_VALUES, EXTREMES_FIRST, EXTREMES_LAST };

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

void grader_make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0];
    enum variant variant = call->test_case->variant;

    // A later call has a smaller box, which a result left over from the call before would hide.
    float *xyz = call->arguments[XYZ].contents;
    for (size_t i = 0; i < 3 * count; i++)
        xyz[i] = draw_coordinate(variant, i % 3, random) / (float)(1 + call->index);

    if (variant == EXTREMES_FIRST || variant == EXTREMES_LAST) {
        float *point = variant == EXTREMES_FIRST ? xyz : xyz + 3 * (count - 1);
        point[0] = random_between(random, 50, 60);
        point[1] = random_between(random, -500, -400);
        point[2] = random_between(random, 3000, 4000);
    }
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

void grader_explain(const struct call *call, struct mismatch *mismatch)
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
