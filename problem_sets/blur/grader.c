// The blur's pictures and filters, and its pipeline.
#include <glib.h>
#include <math.h>

#include "datasets/samples.h"
#include "grader/sets/pipeline.h"
#include "patterns.h"

enum { ROWS, COLUMNS, FILTER, WIDTH, HOST_INPUT, INPUT, OUTPUT };
// In the order of `variants` in set.ini.
enum variant { NOISE, LANDSCAPE, ASYMMETRIC, TRANSPARENT };
enum { COURSE_WIDTH = 9 };

static void normalise(float *weights, size_t count)
{
    float total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
}

static void fill_gaussian(float *weights, int width)
{
    const double sigma = 2;
    int reach = width / 2;
    for (int y = -reach; y < width - reach; y++) {
        for (int x = -reach; x < width - reach; x++)
            weights[(y + reach) * width + x + reach] =
                (float)exp(-(x * x + y * y) / (2 * sigma * sigma));
    }
    normalise(weights, (size_t)width * width);
}

static void set_inputs(struct call *call, const struct picture *photo)
{
    fill_gaussian(call->arguments[FILTER].contents, (int)call->arguments[WIDTH].scalar);
    argument_set_picture(&call->arguments[INPUT], photo);
}

static struct picture draw(const struct test_case *test_case, struct random *random)
{
    if (test_case->variant == LANDSCAPE)
        return draw_landscape(random);
    struct picture photo = picture_new(test_case->size[0], test_case->size[1]);
    size_t count = photo.rows * photo.columns;
    draw_noise(photo.pixels, count, random);
    for (size_t i = 0; test_case->variant == TRANSPARENT && i < count; i++)
        photo.pixels[i].alpha = random_below(random, 256);
    return photo;
}

void grader_make(struct call *call, struct random *random)
{
    struct picture photo = draw(call->test_case, random);
    set_inputs(call, &photo);
    picture_free(&photo);

    if (call->test_case->variant == ASYMMETRIC) {
        const struct argument *filter = &call->arguments[FILTER];
        float *weights = filter->contents;
        for (size_t i = 0; i < filter->count; i++)
            weights[i] = random_between(random, 0, 1);
        weights[1] = 20; // one heavy weight off every axis, so that a turned filter shows
        normalise(weights, filter->count);
    }
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    blur_explain(&call->arguments[INPUT], &call->arguments[FILTER], mismatch->output, mismatch);
}

const char *grader_refuse(const struct call *call)
{
    const struct argument *filter = &call->arguments[FILTER];
    float total = 0;
    bool has_negative = false;
    for (size_t i = 0; i < filter->count; i++) {
        total += ((const float *)filter->contents)[i];
        has_negative |= ((const float *)filter->contents)[i] < 0;
    }
    if (has_negative || total > 1.001F)
        return "the weights of h_filter are 0 or more, and add up to at most 1.";
    return filter->columns % 2 == 0 || filter->columns > 15 ? "filterWidth is odd, and at most 15."
                                                            : NULL;
}

static bool plan_photo(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    const struct picture *photo = &request->inputs[0];
    plan->test_case.size[0] = photo->rows;
    plan->test_case.size[1] = photo->columns;
    plan->test_case.size[2] = COURSE_WIDTH;
    plan->typical_instructions = 130 * (uint64_t)photo->rows * photo->columns;
    return true;
}

static void make_photo(struct call *call, const struct pipeline_request *request)
{
    set_inputs(call, &request->inputs[0]);
}

static struct picture finish_photo(const struct call *call, const struct pipeline_request *request)
{
    return picture_from_pixels(call->arguments[OUTPUT].got, request->inputs[0].rows,
                               request->inputs[0].columns);
}

const struct pipeline grader_pipeline = {
    .usage = "--input photo.jpg",
    .inputs = {{"photo", .draw_sample = draw_landscape}},
    .plan = plan_photo,
    .make = make_photo,
    .finish = finish_photo,
};
