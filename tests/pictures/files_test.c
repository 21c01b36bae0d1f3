// Reads the files of write_fixtures.cpp, from the current folder.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <math.h>
#include <string.h>

#include "datasets/samples.h"
#include "grader/sets/call.h"
#include "grader/sets/pipeline.h"
#include "grader/sets/registry.h"
#include "utils/picture_file.h"

// Last, since its macro fail() would spoil the declaration of the grader's function.
#include <cmocka.h>

#include "grader/sets/code.h"

enum { TOP_LEFT = 4 * 48 + 4, TOP_RIGHT = 4 * 48 + 43, BELOW = 27 * 48 + 24 };

static struct picture load(const char *path, bool as_hdr)
{
    struct picture picture;
    g_autoptr(GError) error = NULL;
    if (!picture_load(path, as_hdr, &picture, &error))
        fail_msg("%s", error->message);
    return picture;
}

// The colours are 0xRRGGBB, and may be off by as much as JPEG changes them.
static void expect_colours(const char *path, uint32_t top_left, uint32_t top_right, uint32_t below)
{
    struct picture picture = load(path, false);
    assert_int_equal(picture.rows, 32);
    assert_int_equal(picture.columns, 48);
    const uint32_t places[][2] = {{TOP_LEFT, top_left}, {TOP_RIGHT, top_right}, {BELOW, below}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        struct pixel got = picture.pixels[places[i][0]];
        int colour = (int)places[i][1];
        if (abs(got.red - (colour >> 16)) > 2 || abs(got.green - (colour >> 8 & 255)) > 2 ||
            abs(got.blue - (colour & 255)) > 2 || got.alpha != 255)
            fail_msg("%s has (%d, %d, %d, %d) for %06X", path, got.red, got.green, got.blue,
                     got.alpha, colour);
    }
    picture_free(&picture);
}

static void test_every_form_gives_the_same_pixels(void **state)
{
    (void)state;
    const char *paths[] = {"plain.png", "Mon été 1.JPG", "progressive.jpg", "really_a_png.jpg",
                           "plain.tif", "rotated.jpg",   "deep.png",        "palette.png",
                           "alpha.png", "light.EXR",     "light.hdr",       "alpha.exr"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect_colours(paths[i], 0xFF0000, 0x00FF00, 0x808080);
    expect_colours("grey.png", 0x0A0A0A, 0xC8C8C8, 0x808080);
}

static void test_transparent_is_white(void **state)
{
    (void)state;
    expect_colours("cut_out.png", 0xFF0000, 0xFFFFFF, 0x000000);
}

static void expect_light(const char *path, float top_left_red, float top_right_green)
{
    struct picture picture = load(path, true);
    assert_true(fabsf(picture.radiance[TOP_LEFT].red / top_left_red - 1) < 0.01F);
    assert_true(fabsf(picture.radiance[TOP_RIGHT].green - top_right_green) < 0.01F);
    assert_true(fabsf(picture.radiance[BELOW].blue - 0.21586F) < 0.002F);
    picture_free(&picture);
}

static void test_light_is_linear_and_finite(void **state)
{
    (void)state;
    expect_light("light.EXR", 64, 1);
    expect_light("light.hdr", 64, 1);
    expect_light("alpha.exr", 64, 1);
    expect_light("deep.png", 1, 1);
    expect_light("rotated.jpg", 1, 1);
    expect_light("grey.exr", 65504, 0);
}

static void expect_refusal(const char *path, const char *words)
{
    struct picture picture;
    g_autoptr(GError) error = NULL;
    if (picture_load(path, false, &picture, &error))
        fail_msg("%s was accepted", path);
    assert_int_equal(error_exit_code(error), EXIT_USAGE);
    if (!strstr(error->message, words) || !strstr(error->message, path))
        fail_msg("%s gives: %s", path, error->message);
}

static void test_refusals_name_the_cause(void **state)
{
    (void)state;
    const char *cut[] = {"cut.jpg",  "cut.png", "cut.tif", "cut.bmp",
                         "cut.webp", "cut.ppm", "cut.exr", "cut.hdr"};
    for (size_t i = 0; i < G_N_ELEMENTS(cut); i++)
        expect_refusal(cut[i], "truncated");
    expect_refusal("missing.png", "No such file");
    expect_refusal("empty.png", "is empty");
    expect_refusal("words.png", "not a picture");
    expect_refusal("..", "folder");
    expect_refusal("huge.ppm", "64 megapixels");
}

static void test_a_shrunk_cut_out_keeps_its_colours(void **state)
{
    (void)state;
    struct picture picture = load("cut_out.png", false);
    assert_true(picture_shrink(&picture, 7, 11, true, NULL));
    assert_int_equal(picture.rows * 100 + picture.columns, 711);
    for (size_t i = 0; i < picture.rows * picture.columns; i++)
        assert_true(picture.pixels[i].green == 0 || picture.pixels[i].green == 255);
    picture_free(&picture);
}

// The files were written on another day, and perhaps on another kind of machine.
static void expect_sample(const char *set_name, const char *first, const char *second)
{
    const struct problem_set *set = set_find(set_name, NULL);
    const struct pipeline *pipeline;
    set_code_pipeline(set, NULL, &pipeline, NULL);
    struct random random = call_random(set, "course", 0, 1);
    const char *names[] = {first, second};
    for (size_t i = 0; i < 2 && names[i]; i++) {
        g_autofree char *path = g_build_filename(IMAGES, names[i], NULL);
        struct picture drawn = pipeline->inputs[i].draw_sample(&random), kept = load(path, false);
        assert_int_equal(drawn.rows * drawn.columns, kept.rows * kept.columns);
        if (memcmp(drawn.pixels, kept.pixels, kept.rows * kept.columns * sizeof *kept.pixels) != 0)
            fail_msg("%s differs from its drawing: build the target 'images'", path);
        picture_free(&drawn);
        picture_free(&kept);
    }
}

static void test_the_sample_files_are_the_drawings(void **state)
{
    (void)state;
    expect_sample("greyscale", "landscape.png", NULL);
    expect_sample("radix_sort", "portrait.png", "eye.png");
    expect_sample("blend", "balloon.png", "evening.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_gives_the_same_pixels),
        cmocka_unit_test(test_transparent_is_white),
        cmocka_unit_test(test_light_is_linear_and_finite),
        cmocka_unit_test(test_refusals_name_the_cause),
        cmocka_unit_test(test_a_shrunk_cut_out_keeps_its_colours),
        cmocka_unit_test(test_the_sample_files_are_the_drawings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
