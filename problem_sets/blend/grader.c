// The blend's pictures, the mistakes that can be recognised in the result, and the pipeline.
#include <glib.h>
#include <stdio.h>

#include "datasets/samples.h"
#include "grader/sets/compare.h"
#include "grader/sets/pipeline.h"
#include "reference_calc.h"

enum { SOURCE, ROWS, COLUMNS, DESTINATION, BLENDED };

// Which pixels of the source are not white, in the order of `variants` in set.ini.
enum variant { OVAL, BALLOON, EXAMPLE, EMPTY, ISLANDS, WHOLE, NEARLY_WHITE };

static void set_inputs(struct call *call, const struct picture *source,
                       const struct picture *destination)
{
    argument_set_picture(&call->arguments[SOURCE], source);
    argument_set_picture(&call->arguments[DESTINATION], destination);
}

static int tolerance_of(const struct call *call)
{
    return (int)call->arguments[BLENDED].tolerance.absolute;
}

static bool is_in_shape(enum variant variant, size_t row, size_t column,
                        const struct picture *source)
{
    if (variant == WHOLE || variant == EMPTY)
        return variant == WHOLE;

    // An oval that leaves a white margin, in the whole picture or in each half of it.
    size_t width = variant == ISLANDS ? source->columns / 2 : source->columns;
    double x = (2.0 * (double)(column % width) + 1 - (double)width) / ((double)width - 2);
    double y = (2.0 * (double)row + 1 - (double)source->rows) / ((double)source->rows - 2);
    return x * x + y * y <= 1;
}

static struct picture draw_source(const struct test_case *test_case, struct random *random)
{
    struct picture source = picture_new(test_case->size[0], test_case->size[1]);
    draw_noise(source.pixels, source.rows * source.columns, random);
    for (size_t i = 0; i < source.rows * source.columns; i++) {
        bool inside =
            is_in_shape(test_case->variant, i / source.columns, i % source.columns, &source);
        if (!inside || test_case->variant == NEARLY_WHITE)
            source.pixels[i] = (struct pixel){255, 255, 255, 255};
        if (inside)
            ((uint8_t *)&source.pixels[i])[i % 3] &= 254; // so that it cannot be white
    }
    return source;
}

// The lesson's example is the red of these 3 x 3 pictures.
static struct picture draw_example(const uint8_t *levels)
{
    struct picture picture = picture_new(3, 3);
    for (size_t i = 0; i < 9; i++)
        picture.pixels[i] = (struct pixel){levels[i], levels[i] / 2, 255 - levels[i], 255};
    return picture;
}

void grader_make(struct call *call, struct random *random)
{
    struct picture source, destination;
    if (call->test_case->variant == BALLOON) {
        source = draw_balloon(random);
        destination = draw_evening(random);
    } else if (call->test_case->variant == EXAMPLE) {
        source = draw_example((const uint8_t[]){110, 100, 110, 100, 130, 100, 110, 100, 110});
        destination = draw_example((const uint8_t[]){10, 40, 20, 50, 60, 70, 30, 80, 90});
    } else {
        source = draw_source(call->test_case, random);
        destination = picture_new(source.rows, source.columns);
        draw_noise(destination.pixels, source.rows * source.columns, random);
    }
    set_inputs(call, &source, &destination);
    picture_free(&source);
    picture_free(&destination);
}

static struct picture source_of(const struct call *call)
{
    return (struct picture){call->arguments[ROWS].scalar, call->arguments[COLUMNS].scalar,
                            .pixels = call->arguments[SOURCE].contents};
}

static bool is_result_after(unsigned steps, const struct call *call)
{
    struct picture source = source_of(call);
    g_autofree struct pixel *supposed = g_new(struct pixel, source.rows * source.columns);
    blend_reference(&source, call->arguments[DESTINATION].contents, supposed, steps);
    return levels_match(&call->arguments[BLENDED], supposed, tolerance_of(call), 3);
}

// Counts the pixels of each region, and those of them that are wrong.
static void count_by_region(const struct call *call, size_t *all, size_t *wrong)
{
    struct picture source = source_of(call);
    const struct argument *blended = &call->arguments[BLENDED];
    for (size_t i = 0; i < blended->count; i++) {
        struct argument pixel = {
            .type = ELEMENT_RGBA, .count = 1, .got = (const struct pixel *)blended->got + i};
        enum blend_region region = blend_region_of(&source, i);
        all[region]++;
        wrong[region] += !levels_match(&pixel, (const struct pixel *)blended->expected + i,
                                       tolerance_of(call), 3);
    }
}

static void explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *blended = &call->arguments[BLENDED];
    size_t all[BLEND_INTERIOR + 1] = {0}, wrong[BLEND_INTERIOR + 1] = {0};
    count_by_region(call, all, wrong);
    const char *swap_hint =
        "see that the loop runs all its steps, that each reads what the one before it wrote, and "
        "that the result is taken from the buffer written last.";

    if (all[BLEND_INTERIOR] > 0 && wrong[BLEND_INTERIOR] == 0 && wrong[BLEND_OUTSIDE] > 0) {
        mismatch_explain(
            mismatch, "destination_not_copied",
            "every pixel that is not interior is the destination's: start from a copy of it.",
            "the interior is right, but pixels outside the mask are not the destination's");
    } else if (mismatch->pattern) {
        return;
    } else if (levels_match(blended, call->arguments[DESTINATION].contents, 0, 3)) {
        mismatch_explain(
            mismatch, "nothing_blended",
            "follow one interior pixel: is it found to be in the mask, which it is unless its red, "
            "green and blue are all 255, and does its last guess reach the result?",
            "the result is the destination, unchanged");
        mismatch->is_symptom = true;
    } else if (wrong[BLEND_BORDER] > 0 && all[BLEND_OUTSIDE] > 0 && wrong[BLEND_OUTSIDE] == 0) {
        mismatch_explain(
            mismatch, "border_changed",
            "only interior pixels change: those with all four neighbours in the mask. "
            "A pixel on the picture's edge lacks a neighbour.",
            "%zu pixels on the mask's border were changed, and should be the destination's",
            wrong[BLEND_BORDER]);
    } else if (is_result_after(0, call)) {
        mismatch_explain(mismatch, "source_pasted", swap_hint,
                         "the interior is still the source: no step had any effect");
    } else if (is_result_after(1, call)) {
        mismatch_explain(mismatch, "too_few_steps", swap_hint,
                         "this is the result of a single step");
    } else if (is_result_after(BLEND_STEPS / 2, call)) {
        mismatch_explain(mismatch, "too_few_steps", swap_hint,
                         "this is the result of about %d steps, not %d", BLEND_STEPS / 2,
                         BLEND_STEPS);
    }
}

// Alpha is not looked at.
bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    if (compare_levels(&call->arguments[BLENDED], tolerance_of(call), 3, mismatch))
        return true;
    explain(call, mismatch);
    return false;
}

static bool plan_pictures(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    const struct picture *source = &request->inputs[0], *destination = &request->inputs[1];
    if (source->rows != destination->rows || source->columns != destination->columns) {
        snprintf(plan->refusal, sizeof plan->refusal,
                 "the source (%zu x %zu) and the destination (%zu x %zu) differ in size. Put the "
                 "cut-out where it should go, on a white picture as large as the destination",
                 source->columns, source->rows, destination->columns, destination->rows);
        return false;
    }
    plan->test_case.size[0] = source->rows;
    plan->test_case.size[1] = source->columns;
    for (size_t i = 0; i < source->rows * source->columns; i++)
        plan->typical_instructions += blend_region_of(source, i) == BLEND_INTERIOR ? 7000 : 1500;
    return true;
}

static void make_pictures(struct call *call, const struct pipeline_request *request)
{
    set_inputs(call, &request->inputs[0], &request->inputs[1]);
}

static struct picture finish_pictures(const struct call *call,
                                      const struct pipeline_request *request)
{
    return picture_from_pixels(call->arguments[BLENDED].got, request->inputs[0].rows,
                               request->inputs[0].columns);
}

const struct pipeline grader_pipeline = {
    .usage = "--input source.png --input destination.png",
    .inputs = {{"source", .is_cut_out = true, .draw_sample = draw_balloon},
               {"destination", .draw_sample = draw_evening}},
    .plan = plan_pictures,
    .make = make_pictures,
    .finish = finish_pictures,
};
