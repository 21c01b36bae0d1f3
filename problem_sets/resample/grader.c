// The mistakes that can be recognised in the picture of resample, and its pipeline.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "datasets/samples.h"
#include "grader/sets/compare.h"
#include "grader/sets/pipeline.h"
#include "reference_calc.h"

enum { RGB, ROWS, COLUMNS, OUT, OUT_ROWS, OUT_COLUMNS };

// Between black and white, the texture unit's 8-bit weights cost up to two levels, and truncating
// the result one more.
enum { TOLERANCE = 3 };

// The smallest limit that cards set on a side of a two-dimensional texture over pitched memory.
enum { MAX_TEXTURE_SIDE = 65000 };

static void pack_rgb(uint8_t *rgb, const struct picture *picture)
{
    for (size_t i = 0; i < picture->rows * picture->columns; i++)
        memcpy(rgb + 3 * i, &picture->pixels[i], 3);
}

void grader_make(struct call *call, struct random *random)
{
    struct picture landscape = draw_landscape(random);
    pack_rgb(call->arguments[RGB].contents, &landscape);
    picture_free(&landscape);
}

// The wrong places to sample at, in the terms of resample_position().

static double nearest_position(size_t index, size_t out_count, size_t count)
{
    size_t pixel = (2 * index + 1) * count / (2 * out_count);
    return (double)pixel;
}

static double corner_in_texture(size_t index, size_t out_count, size_t count)
{
    return (double)(index * count) / (double)out_count - 0.5;
}

static double corner_in_array(size_t index, size_t out_count, size_t count)
{
    return (double)(index * count) / (double)out_count;
}

static double shifted_twice(size_t index, size_t out_count, size_t count)
{
    return resample_position(index, out_count, count) - 0.5;
}

static double corners_aligned(size_t index, size_t out_count, size_t count)
{
    return out_count > 1 ? (double)(index * (count - 1)) / (double)(out_count - 1) : 0;
}

static double whole_scale(size_t index, size_t out_count, size_t count)
{
    size_t scale = count / out_count;
    return ((double)index + 0.5) * (double)scale - 0.5;
}

#define CENTRE_HINT \
    "read the texture at (col + 0.5f) * numCols / outCols, and likewise for the row."

static const struct {
    double (*position)(size_t index, size_t out_count, size_t count);
    const char *pattern, *explanation, *hint;
} wrong_positions[] = {
    {nearest_position, "nearest_pixel",
     "each pixel is a copy of the nearest input pixel, not a blend of four",
     "set filterMode to cudaFilterModeLinear, and keep the coordinates in floats."},
    {corner_in_texture, "half_pixel_missing",
     "each pixel was sampled at its top left corner, not at its centre", CENTRE_HINT},
    {corner_in_array, "half_pixel_missing",
     "the top left corners of the pixels were lined up, not their centres", CENTRE_HINT},
    {shifted_twice, "half_pixel_twice",
     "the picture is shifted by half an input pixel: the texture unit subtracts 0.5 itself",
     CENTRE_HINT},
    {corners_aligned, "corners_aligned",
     "the scale is (numCols - 1) / (outCols - 1), which lines up the outermost centres",
     CENTRE_HINT},
    {whole_scale, "integer_scale", "the scale was rounded down to a whole number",
     "divide in floats: (float)numCols / outCols."},
};

static bool is_near_colour(struct pixel a, struct pixel b)
{
    return abs(a.red - b.red) <= TOLERANCE && abs(a.green - b.green) <= TOLERANCE &&
           abs(a.blue - b.blue) <= TOLERANCE;
}

static bool is_right_pixel(const struct argument *out, size_t index, const void *context)
{
    (void)context;
    struct pixel got = ((const struct pixel *)out->got)[index];
    return is_near_colour(got, ((const struct pixel *)out->expected)[index]) && got.alpha == 255;
}

static bool was_sampled_at(const struct call *call, double (*position)(size_t, size_t, size_t))
{
    const size_t *size = call->test_case->size;
    const struct pixel *got = call->arguments[OUT].got;
    for (size_t i = 0; i < size[2] * size[3]; i++) {
        double y = position(i / size[3], size[2], size[0]),
               x = position(i % size[3], size[3], size[1]);
        if (!is_near_colour(got[i],
                            resample_at(call->arguments[RGB].contents, size[0], size[1], y, x)))
            return false;
    }
    return true;
}

// Each of these holds for every pixel.
struct colour_symptoms {
    bool at_most_one, right_inside;
};

static struct colour_symptoms find_colour_symptoms(const struct call *call)
{
    const size_t *size = call->test_case->size;
    const struct pixel *got = call->arguments[OUT].got, *expected = call->arguments[OUT].expected;
    struct colour_symptoms all = {true, true};
    size_t inside_count = 0;
    for (size_t i = 0; i < size[2] * size[3]; i++) {
        double y = resample_position(i / size[3], size[2], size[0]);
        double x = resample_position(i % size[3], size[3], size[1]);
        bool is_inside = y >= 0 && x >= 0 && y + 1 <= (double)size[0] && x + 1 <= (double)size[1];
        bool is_right = is_near_colour(got[i], expected[i]);
        inside_count += is_inside;
        all.at_most_one &= (got[i].red | got[i].green | got[i].blue) <= 1;
        all.right_inside &= is_right || !is_inside;
    }
    all.right_inside &= inside_count > 0;
    return all;
}

static void explain(const struct call *call, struct mismatch *mismatch)
{
    struct colour_symptoms all = find_colour_symptoms(call);
    if (all.at_most_one) {
        mismatch_explain(mismatch, "not_scaled_to_255",
                         "a texture that is read as normalised floats gives 0 to 1: multiply by "
                         "255. If you do, check that the texels were filled.",
                         "the picture is black: no level is above 1");
    } else if (all.right_inside) {
        mismatch_explain(mismatch, "border_not_clamped",
                         "set addressMode[0] and addressMode[1] to cudaAddressModeClamp.",
                         "only pixels that reach beyond the edge of the input are wrong");
    }
    for (size_t i = 0; !mismatch->pattern && i < sizeof wrong_positions / sizeof wrong_positions[0];
         i++) {
        if (was_sampled_at(call, wrong_positions[i].position))
            mismatch_explain(mismatch, wrong_positions[i].pattern, wrong_positions[i].hint, "%s",
                             wrong_positions[i].explanation);
    }
}

bool grader_compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *out = &call->arguments[OUT];
    if (compare_levels(out, TOLERANCE, 3, mismatch)) {
        // Alpha is not blended, so it gets no tolerance.
        if (compare_each(out, is_right_pixel, NULL, mismatch))
            return true;
        mismatch->first_wrong_channel = 3;
        mismatch_explain(mismatch, "wrong_alpha", "set .w of every output pixel to 255.",
                         "the colours are right, and only alpha is wrong");
    }
    if (mismatch->unwritten_count == 0 && !mismatch->pattern)
        explain(call, mismatch);
    return false;
}

static bool plan(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    const struct picture *photo = &request->inputs[0];
    if (photo->rows > MAX_TEXTURE_SIDE || photo->columns > MAX_TEXTURE_SIDE) {
        snprintf(
            plan->refusal, sizeof plan->refusal,
            "the photo is %zu pixels wide and %zu high, and a texture holds at most %d either way",
            photo->columns, photo->rows, MAX_TEXTURE_SIDE);
        return false;
    }
    size_t *size = plan->test_case.size;
    size[0] = photo->rows;
    size[1] = photo->columns;
    // Without --size, a small photo is doubled and a large one is halved.
    bool is_small = size[0] * size[1] <= 1000000;
    size[2] = request->output_rows ? request->output_rows
              : is_small           ? 2 * size[0]
                                   : (size[0] + 1) / 2;
    size[3] = request->output_columns ? request->output_columns
              : is_small              ? 2 * size[1]
                                      : (size[1] + 1) / 2;
    plan->typical_instructions = 2 * size[0] * size[1] + 3 * size[2] * size[3];
    return true;
}

static void make_from_photo(struct call *call, const struct pipeline_request *request)
{
    pack_rgb(call->arguments[RGB].contents, &request->inputs[0]);
}

static struct picture finish(const struct call *call, const struct pipeline_request *request)
{
    (void)request;
    return picture_from_pixels(call->arguments[OUT].got, call->arguments[OUT_ROWS].scalar,
                               call->arguments[OUT_COLUMNS].scalar);
}

const struct pipeline grader_pipeline = {
    .usage = "--input photo.jpg --size 1280x720",
    .inputs = {{.name = "photo", .draw_sample = draw_landscape}},
    .takes_size = true,
    .plan = plan,
    .make = make_from_photo,
    .finish = finish,
};
