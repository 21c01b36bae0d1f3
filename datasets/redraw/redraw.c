// Writes the files of datasets/images/ into a folder: the sample pictures as the course cases have
// them, and for each lesson the inputs beside the reference's result.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "grader/sets/call.h"
#include "grader/sets/code.h"
#include "grader/sets/pipeline.h"
#include "grader/sets/registry.h"
#include "grader/sets/steps.h"
#include "utils/picture_file.h"

static const struct lesson {
    const char *set;
    const char *inputs[MAX_PIPELINE_INPUTS]; // file names; NULL where another set has the picture
} lessons[] = {
    {"greyscale", {"landscape.png"}},
    {"blur", {NULL}},
    {"tonemap", {"hall.hdr"}},
    {"radix_sort", {"portrait.png", "eye.png"}},
    {"blend", {"balloon.png", "evening.png"}},
};

static uint8_t exposed_level(float light, float gain)
{
    return nearest_level(255 * powf(light * gain, 1 / 2.2F));
}

// What an ordinary camera makes of the scene.
static struct picture expose(const struct picture *scene, float gain)
{
    struct picture photo = picture_new(scene->rows, scene->columns);
    for (size_t i = 0; i < scene->rows * scene->columns; i++) {
        struct light light = scene->radiance[i];
        photo.pixels[i] =
            (struct pixel){exposed_level(light.red, gain), exposed_level(light.green, gain),
                           exposed_level(light.blue, gain), 255};
    }
    return photo;
}

// Puts `panel` to the right of `strip`, which is at least as high unless it is empty, and frees it.
static void append(struct picture *strip, struct picture panel)
{
    enum { GAP = 12, GAP_LEVEL = 224 };
    size_t left = strip->columns ? strip->columns + GAP : 0;
    struct picture wider = picture_new(MAX(strip->rows, panel.rows), left + panel.columns);
    memset(wider.pixels, GAP_LEVEL, wider.rows * wider.columns * sizeof *wider.pixels);
    size_t top = (wider.rows - panel.rows) / 2;
    for (size_t row = 0; row < strip->rows; row++)
        memcpy(&wider.pixels[row * wider.columns], &strip->pixels[row * strip->columns],
               strip->columns * sizeof *wider.pixels);
    for (size_t row = 0; row < panel.rows; row++)
        memcpy(&wider.pixels[(top + row) * wider.columns + left],
               &panel.pixels[row * panel.columns], panel.columns * sizeof *wider.pixels);
    picture_free(strip);
    picture_free(&panel);
    *strip = wider;
}

static struct picture reference_result(const struct problem_set *set,
                                       const struct pipeline *pipeline,
                                       const struct pipeline_request *request)
{
    struct pipeline_plan plan = {0};
    pipeline->plan(request, &plan);
    struct call call = {.test_case = &plan.test_case};
    set_make_picture_call(set, pipeline, &call, request, NULL);
    set_run_reference(set, NULL, &call, NULL, NULL);
    for (unsigned i = 0; i < call.argument_count; i++)
        call.arguments[i].got = call.arguments[i].expected;
    struct picture result = pipeline->finish(&call, request);
    call_clear(&call);
    return result;
}

static void save(const struct picture *picture, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GError *error = NULL;
    if (!picture_save(picture, path, &error)) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static void draw_lesson(const struct lesson *lesson, const char *folder)
{
    const struct problem_set *set = set_find(lesson->set, NULL);
    const struct pipeline *pipeline;
    set_code_pipeline(set, NULL, &pipeline, NULL);
    struct random random = call_random(set, "course", 0, 1);
    struct pipeline_request request = {0};
    struct picture strip = {0};
    for (unsigned i = 0; i < MAX_PIPELINE_INPUTS && pipeline->inputs[i].name; i++) {
        struct picture *input = &request.inputs[i];
        *input = pipeline->inputs[i].draw_sample(&random);
        if (lesson->inputs[i])
            save(input, folder, lesson->inputs[i]);
        if (input->radiance) {
            append(&strip, expose(input, 1 / 60.F));
            append(&strip, expose(input, 40));
        } else {
            append(&strip, picture_from_pixels(input->pixels, input->rows, input->columns));
        }
    }
    append(&strip, reference_result(set, pipeline, &request));

    g_autofree char *name = g_strdup_printf("lesson_%s.jpg", set->name);
    save(&strip, folder, name);
    picture_free(&strip);
    for (unsigned i = 0; i < MAX_PIPELINE_INPUTS; i++)
        picture_free(&request.inputs[i]);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fprintf(stderr, "usage: %s FOLDER\n", arguments[0]);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lessons); i++)
        draw_lesson(&lessons[i], arguments[1]);
    return EXIT_SUCCESS;
}
