// The tone mapping's values, and the pipeline from a picture of light to one that a screen can
// show.
#include <glib.h>
#include <math.h>

#include "datasets/samples.h"
#include "grader/sets/pipeline.h"
#include "patterns.h"
#include "reference_calc.h"

// In the order of `variants` in set.ini.
enum variant { MIXED, HALL, NEGATIVE, POSITIVE, CONSTANT, MINIMUM_LAST };
enum { COURSE_BINS = 1024 };

// The Y of CIE XYZ.
static float luminance(struct light light)
{
    return fmaxf(0, 0.2126F * light.red + 0.7152F * light.green + 0.0722F * light.blue);
}

static void fill_from_scene(float *values, const struct picture *scene)
{
    // In double, since the last bit of log10f differs between C libraries.
    for (size_t i = 0; i < scene->rows * scene->columns; i++)
        values[i] = (float)log10(0.0001 + luminance(scene->radiance[i]));
}

// The extremes are the first and the last value, where a reduction is likeliest to drop one.
static void fill_between(float *values, size_t count, float first, float last,
                         struct random *random)
{
    first += random_between(random, -0.1F, 0.1F);
    last += random_between(random, -0.1F, 0.1F);
    for (size_t i = 0; i < count; i++)
        values[i] = first + (last - first) * random_between(random, 0.01F, 0.99F);
    values[count - 1] = last;
    values[0] = first;
}

void grader_make(struct call *call, struct random *random)
{
    float *values = call->arguments[TONEMAP_VALUES].contents;
    size_t count = call->arguments[TONEMAP_VALUES].count;
    switch (call->test_case->variant) {
    case HALL: {
        struct picture scene = draw_hall(random);
        fill_from_scene(values, &scene);
        picture_free(&scene);
        break;
    }
    case CONSTANT: {
        float constant = random_between(random, 1.25F, 2);
        for (size_t i = 0; i < count; i++)
            values[i] = constant;
        break;
    }
    case NEGATIVE:
        fill_between(values, count, -3.8F, -0.6F, random);
        break;
    case POSITIVE:
        fill_between(values, count, 4.6F, 1.4F, random);
        break;
    case MINIMUM_LAST:
        fill_between(values, count, 2.3F, -3.3F, random);
        break;
    default:
        fill_between(values, count, -3.3F, 2.3F, random);
    }
}

static bool plan_scene(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    const struct picture *scene = &request->inputs[0];
    plan->test_case.size[0] = scene->rows;
    plan->test_case.size[1] = scene->columns;
    plan->test_case.size[2] = COURSE_BINS;
    plan->typical_instructions = 10 * (uint64_t)scene->rows * scene->columns;
    return true;
}

static void make_scene(struct call *call, const struct pipeline_request *request)
{
    fill_from_scene(call->arguments[TONEMAP_VALUES].contents, &request->inputs[0]);
}

// A pixel's new luminance is the share of the pixels that are darker. Scaling its red, green and
// blue alike keeps its chromaticity.
static struct picture finish_scene(const struct call *call, const struct pipeline_request *request)
{
    const struct picture *scene = &request->inputs[0];
    const float *values = call->arguments[TONEMAP_VALUES].contents;
    const unsigned *cdf = call->arguments[TONEMAP_CDF].got;
    float lowest = *(const float *)call->arguments[TONEMAP_LOWEST].got;
    float highest = *(const float *)call->arguments[TONEMAP_HIGHEST].got;
    float total = (float)MAX(cdf[COURSE_BINS - 1], 1);

    struct picture result = picture_new(scene->rows, scene->columns);
    for (size_t i = 0; i < scene->rows * scene->columns; i++) {
        struct light light = scene->radiance[i];
        float share = (float)cdf[tonemap_bin(values[i], lowest, highest, COURSE_BINS)] / total;
        float scale = luminance(light) > 0 ? 255 * share / luminance(light) : 0;
        result.pixels[i] =
            (struct pixel){nearest_level(scale * light.red), nearest_level(scale * light.green),
                           nearest_level(scale * light.blue), 255};
    }
    return result;
}

const struct pipeline grader_pipeline = {
    .usage = "--input scene.exr",
    .inputs = {{"scene", .is_hdr = true, .draw_sample = draw_hall}},
    .plan = plan_scene,
    .make = make_scene,
    .finish = finish_scene,
};
