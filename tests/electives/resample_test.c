// What the comparison of resample makes of right answers and of known mistakes.
#include <math.h>

#include "grader/sets/pipeline.h"
#include "tests/sets/trial.h"

enum { RGB, OUT = 3 };

// A texture unit, with its weights of 8 bits, and the ways to misuse it.
struct sampling {
    float centre, shift; // the texture is read at (index + centre) * scale + shift
    bool nearest, black_border, aligns_corners, whole_scale;
};

static float position(struct sampling how, size_t index, size_t out_count, size_t count)
{
    float scale = (float)count / (float)out_count;
    if (how.aligns_corners)
        scale = (float)(count - 1) / (float)(out_count - 1);
    float at = ((float)index + how.centre) * (how.whole_scale ? floorf(scale) : scale) + how.shift;
    return how.nearest ? floorf(at) : roundf((at - 0.5F) * 256) / 256;
}

static uint8_t fetch(const struct call *call, struct sampling how, float y, float x, size_t channel)
{
    const size_t *size = call->test_case->size;
    const uint8_t *rgb = call->arguments[RGB].contents;
    float sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        ptrdiff_t row = (ptrdiff_t)floorf(y) + corner / 2,
                  column = (ptrdiff_t)floorf(x) + corner % 2;
        size_t inner_row = clamp_index(row, size[0]), inner_column = clamp_index(column, size[1]);
        if (how.black_border && ((size_t)row != inner_row || (size_t)column != inner_column))
            continue;
        float weight = (1 - fabsf(y - (float)row)) * (1 - fabsf(x - (float)column));
        sum += weight * (float)rgb[3 * (inner_row * size[1] + inner_column) + channel];
    }
    return (uint8_t)sum;
}

static struct trial sample(const char *case_name, struct sampling how)
{
    struct trial trial = trial_start("resample", case_name, 1);
    const size_t *size = trial.call.test_case->size;
    for (size_t i = 0; i < size[2] * size[3]; i++) {
        float y = position(how, i / size[3], size[2], size[0]),
              x = position(how, i % size[3], size[3], size[1]);
        for (size_t channel = 0; channel < 3; channel++)
            ((uint8_t *)trial.got[OUT])[4 * i + channel] = fetch(&trial.call, how, y, x, channel);
    }
    return trial;
}

static void expect(const char *case_name, struct sampling how, const char *pattern)
{
    struct trial trial = sample(case_name, how);
    trial_expect_pattern(&trial, pattern);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("resample");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("resample", "tiny", 1);
    const struct pixel *out = trial.got[OUT];
    const uint8_t reds[] = {0, 50, 150, 200};
    for (size_t column = 0; column < 4; column++)
        assert_int_equal(out[column].red, reds[column]);
    trial_expect_pass(&trial);
}

static void test_coarse_weights_and_truncation_pass(void **state)
{
    (void)state;
    for (const struct test_case *test_case = set_find("resample", NULL)->cases; test_case->name;
         test_case++) {
        if (test_case->size[2] * test_case->size[3] > 100000)
            continue;
        struct trial trial = sample(test_case->name, (struct sampling){.centre = 0.5F});
        trial_expect_pass(&trial);
    }
}

static void test_wrong_positions(void **state)
{
    (void)state;
    expect("size_32", (struct sampling){.centre = 0.5F, .nearest = true}, "nearest_pixel");
    expect("tiny", (struct sampling){0}, "half_pixel_missing");
    expect("size_31", (struct sampling){.shift = 0.5F}, "half_pixel_missing");
    expect("size_31", (struct sampling){.centre = 0.5F, .shift = -0.5F}, "half_pixel_twice");
    expect("size_31", (struct sampling){.shift = 0.5F, .aligns_corners = true}, "corners_aligned");
    expect("prime", (struct sampling){.centre = 0.5F, .whole_scale = true}, "integer_scale");
    expect("size_31", (struct sampling){.centre = 0.5F, .black_border = true},
           "border_not_clamped");
    expect("size_31", (struct sampling){.centre = 0.5F, .shift = 3}, NULL);
}

static void test_wrong_colours(void **state)
{
    (void)state;
    const char *patterns[] = {"wrong_alpha", "red_blue_swapped", "not_scaled_to_255"};
    for (size_t mistake = 0; mistake < 3; mistake++) {
        struct trial trial = trial_start("resample", "size_31", 1);
        struct pixel *out = trial.got[OUT];
        for (size_t i = 0; i < trial.call.arguments[OUT].count; i++) {
            struct pixel wrong[] = {{out[i].red, out[i].green, out[i].blue, 254},
                                    {out[i].blue, out[i].green, out[i].red, 255},
                                    {out[i].red / 255, out[i].green / 255, out[i].blue / 255, 255}};
            out[i] = wrong[mistake];
        }
        trial_expect_pattern(&trial, patterns[mistake]);
    }
}

static void test_the_pipeline_chooses_a_size(void **state)
{
    (void)state;
    struct pipeline_plan plan = {0};
    struct pipeline_request request = {.inputs = {{.rows = 30, .columns = 40}}};
    assert_true(pipeline_of("resample")->plan(&request, &plan));
    assert_memory_equal(plan.test_case.size, ((size_t[]){30, 40, 60, 80}), 4 * sizeof(size_t));

    request.output_rows = 7;
    request.output_columns = 9;
    assert_true(pipeline_of("resample")->plan(&request, &plan));
    assert_memory_equal(plan.test_case.size, ((size_t[]){30, 40, 7, 9}), 4 * sizeof(size_t));

    request.inputs[0].rows = 70000;
    assert_false(pipeline_of("resample")->plan(&request, &plan));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_coarse_weights_and_truncation_pass),
        cmocka_unit_test(test_wrong_positions),
        cmocka_unit_test(test_wrong_colours),
        cmocka_unit_test(test_the_pipeline_chooses_a_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
