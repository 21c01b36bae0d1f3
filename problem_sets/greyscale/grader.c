// The greyscale pictures, the mistakes that can be recognised in the result, and the pipeline.
#include <glib.h>

#include "datasets/samples.h"
#include "grader/sets/compare.h"
#include "grader/sets/pipeline.h"

enum { HOST_PIXELS, PIXELS, GREY };
// In the order of `variants` in set.ini.
enum variant { NOISE, LANDSCAPE, EXAMPLE, EXTREMES };

static struct picture draw(const struct test_case *test_case, struct random *random)
{
    static const struct pixel lesson_example[] = {
        {255, 0, 0, 255},    {0, 255, 0, 255},    {0, 0, 255, 255},  {255, 255, 0, 255},
        {200, 100, 50, 255}, {50, 100, 200, 255}, {10, 20, 30, 255}, {0, 255, 255, 255},
    };
    size_t rows = test_case->size[0], columns = test_case->size[1];
    if (test_case->variant == LANDSCAPE)
        return draw_landscape(random);
    if (test_case->variant == EXAMPLE)
        return picture_from_pixels(lesson_example, rows, columns);

    struct picture photo = picture_new(rows, columns);
    draw_noise(photo.pixels, rows * columns, random);
    for (size_t i = 0; test_case->variant == EXTREMES && i < rows * columns; i++) {
        uint32_t bits = random_u32(random);
        photo.pixels[i] =
            (struct pixel){bits & 1 ? 255 : 0, bits & 2 ? 255 : 0, bits & 4 ? 255 : 0, bits >> 24};
    }
    return photo;
}

void grader_make(struct call *call, struct random *random)
{
    struct picture photo = draw(call->test_case, random);
    argument_set_picture(&call->arguments[PIXELS], &photo);
    picture_free(&photo);
}

static const struct wrong_weights {
    float red, green, blue;
    const char *pattern, *explanation;
} wrong_weights[] = {
    {.114F, .587F, .299F, "red_blue_swapped", "red got the weight of blue, and blue that of red"},
    {.299F, .114F, .587F, "wrong_weights", "green got the weight of blue, and blue that of green"},
    {.587F, .299F, .114F, "wrong_weights", "red got the weight of green, and green that of red"},
    {1 / 3.F, 1 / 3.F, 1 / 3.F, "plain_average",
     "each pixel is the plain average of its three colours"},
    {.2126F, .7152F, .0722F, "wrong_weights",
     "the weights are those of HDTV: .2126, .7152 and .0722"},
    {1, 0, 0, "one_channel", "each pixel is its red value alone"},
};

static void explain_weights(const struct pixel *pixels, const struct argument *grey,
                            struct mismatch *mismatch)
{
    g_autofree uint8_t *supposed = g_malloc(grey->count);
    for (size_t w = 0; w < G_N_ELEMENTS(wrong_weights); w++) {
        const struct wrong_weights *weights = &wrong_weights[w];
        for (size_t i = 0; i < grey->count; i++)
            supposed[i] =
                (uint8_t)(weights->red * pixels[i].red + weights->green * pixels[i].green +
                          weights->blue * pixels[i].blue);
        if (levels_match(grey, supposed, (int)grey->tolerance.absolute, 1)) {
            mismatch_explain(mismatch, weights->pattern,
                             "grey is .299f * red + .587f * green + .114f * blue, and those are "
                             ".x, .y and .z of a uchar4.",
                             "%s", weights->explanation);
        }
    }
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    // One or two pixels can fit other weights by chance.
    if (mismatch->output->count > 2)
        explain_weights(call->arguments[PIXELS].contents, mismatch->output, mismatch);
}

static bool plan_photo(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    const struct picture *photo = &request->inputs[0];
    plan->test_case.size[0] = photo->rows;
    plan->test_case.size[1] = photo->columns;
    plan->typical_instructions = 2 * (uint64_t)photo->rows * photo->columns;
    return true;
}

static void make_photo(struct call *call, const struct pipeline_request *request)
{
    argument_set_picture(&call->arguments[PIXELS], &request->inputs[0]);
}

static struct picture finish_photo(const struct call *call, const struct pipeline_request *request)
{
    const uint8_t *grey = call->arguments[GREY].got;
    struct picture result = picture_new(request->inputs[0].rows, request->inputs[0].columns);
    for (size_t i = 0; i < result.rows * result.columns; i++)
        result.pixels[i] = (struct pixel){grey[i], grey[i], grey[i], 255};
    return result;
}

const struct pipeline grader_pipeline = {
    .usage = "--input photo.jpg",
    .inputs = {{"photo", .draw_sample = draw_landscape}},
    .plan = plan_photo,
    .make = make_photo,
    .finish = finish_photo,
};
