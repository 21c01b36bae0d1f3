// The sort's keys, and red-eye removal around it.
#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "datasets/eye_scores.h"
#include "datasets/samples.h"
#include "grader/sets/pipeline.h"
#include "patterns.h"

enum { INPUT_KEYS, INPUT_POSITIONS, OUTPUT_KEYS, OUTPUT_POSITIONS };
enum { PHOTO, EYE };

// In the order of `variants` in set.ini.
enum variant {
    ANY_KEYS,
    PORTRAIT,
    DUPLICATES,
    TOP_BIT,
    LOWEST_BIT,
    ONE_BIT_APART,
    SORTED,
    REVERSED,
    ALL_EQUAL,
    OWN_POSITIONS,
};

static unsigned draw_key(enum variant variant, const unsigned *keys, size_t i, size_t count,
                         struct random *random)
{
    static const unsigned landmarks[] = {0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    unsigned any = random_u32(random), spacing = UINT32_MAX / count;
    switch (variant) {
    case DUPLICATES:
        return i < 20 ? any : keys[any % 20];
    case TOP_BIT:
        return landmarks[any % 4] ^ (any >> 29);
    case LOWEST_BIT:
        return i == 0 ? any | 1 : keys[0] ^ (any & 1);
    case ONE_BIT_APART: // the larger of each pair comes first, so any skipped bit shows
        return i % 2 == 0 ? any | 1U << (i / 2 % 32) : keys[i - 1] ^ 1U << (i / 2 % 32);
    case SORTED:
        return i * spacing + any % spacing;
    case REVERSED:
        return (count - 1 - i) * spacing + any % spacing;
    case ALL_EQUAL:
        return i == 0 ? any : keys[0];
    default:
        return any;
    }
}

void grader_make(struct call *call, struct random *random)
{
    unsigned *keys = call->arguments[INPUT_KEYS].contents;
    if (call->test_case->variant == PORTRAIT) {
        struct picture photo = draw_portrait(random), eye = draw_eye_template(random);
        eye_scores(&photo, &eye, keys);
        picture_free(&photo);
        picture_free(&eye);
        return;
    }
    size_t count = call->test_case->size[0];
    for (size_t i = 0; i < count; i++)
        keys[i] = draw_key(call->test_case->variant, keys, i, count, random);
    unsigned *positions = call->arguments[INPUT_POSITIONS].contents;
    for (size_t i = 0; i < count && call->test_case->variant == OWN_POSITIONS; i++)
        positions[i] = 1000000 - i;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *arguments = call->arguments;
    struct sort_result sort = {
        .count = arguments[INPUT_KEYS].count,
        .keys = arguments[INPUT_KEYS].contents,
        .positions = arguments[INPUT_POSITIONS].contents,
        .sorted_keys = arguments[OUTPUT_KEYS].expected,
        .got_keys = arguments[OUTPUT_KEYS].got,
        .got_positions = arguments[OUTPUT_POSITIONS].got,
    };
    if (mismatch->output == &arguments[OUTPUT_KEYS])
        sort_explain_keys(&sort, mismatch);
    else
        sort_explain_positions(&sort, mismatch);
}

static bool plan_red_eye(const struct pipeline_request *request, struct pipeline_plan *plan)
{
    // The CPU lays the template on every pixel. This many products take it up to a minute.
    const double most_products = 7e10;
    const struct picture *photo = &request->inputs[PHOTO], *eye = &request->inputs[EYE];
    size_t count = photo->rows * photo->columns;
    double products = (double)count * (double)(eye->rows * eye->columns);
    plan->test_case.size[0] = count;
    plan->typical_instructions = 250 * (uint64_t)count;

    if (eye->rows > photo->rows || eye->columns > photo->columns) {
        snprintf(
            plan->refusal, sizeof plan->refusal,
            "the eye template (%zu x %zu) is larger than the photo (%zu x %zu). Give the photo "
            "first, then a small picture of one eye",
            eye->columns, eye->rows, photo->columns, photo->rows);
    } else if (products > most_products) {
        // The square that loses its red suits eyes of about the sample's size.
        const double sample_side = 33;
        plan->fitting_scale = sample_side / sqrt((double)(eye->rows * eye->columns));
        snprintf(plan->refusal, sizeof plan->refusal,
                 "searching a photo of %zu x %zu for an eye template of %zu x %zu would take "
                 "minutes. Crop the template to one eye, or add --shrink",
                 photo->columns, photo->rows, eye->columns, eye->rows);
    }
    return plan->refusal[0] == '\0';
}

static void make_red_eye(struct call *call, const struct pipeline_request *request)
{
    eye_scores(&request->inputs[PHOTO], &request->inputs[EYE],
               call->arguments[INPUT_KEYS].contents);
}

static void remove_red_around(struct picture *photo, size_t index)
{
    enum { REACH = 9 };
    ptrdiff_t row = (ptrdiff_t)(index / photo->columns),
              column = (ptrdiff_t)(index % photo->columns);
    for (ptrdiff_t y = row - REACH; y <= row + REACH; y++) {
        for (ptrdiff_t x = column - REACH; x <= column + REACH; x++) {
            struct pixel *pixel = &photo->pixels[clamp_index(y, photo->rows) * photo->columns +
                                                 clamp_index(x, photo->columns)];
            pixel->red = (pixel->green + pixel->blue) / 2;
        }
    }
}

static struct picture finish_red_eye(const struct call *call,
                                     const struct pipeline_request *request)
{
    enum { BEST_MATCHES = 40 };
    const struct picture *photo = &request->inputs[PHOTO];
    const unsigned *positions = call->arguments[OUTPUT_POSITIONS].got;
    size_t count = photo->rows * photo->columns;

    struct picture result = picture_from_pixels(photo->pixels, photo->rows, photo->columns);
    for (size_t i = count - MIN(count, BEST_MATCHES); i < count; i++) {
        if (positions[i] < count)
            remove_red_around(&result, positions[i]);
    }
    return result;
}

const struct pipeline grader_pipeline = {
    .usage = "--input photo.jpg --input eye.jpg",
    .inputs = {{"photo", .draw_sample = draw_portrait},
               {"eye template", .draw_sample = draw_eye_template}},
    .plan = plan_red_eye,
    .make = make_red_eye,
    .finish = finish_red_eye,
};
