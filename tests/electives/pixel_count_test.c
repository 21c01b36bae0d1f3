// What the comparison of pixel_count makes of right answers and of known mistakes.
#include "tests/sets/trial.h"

enum { IMAGES, COUNTS };
enum mistake {
    AT_OR_ABOVE,
    NOT_ABOVE,
    SIGNED,
    SAME_IMAGE,
    WHOLE_BLOCKS,
    FIRST_WARP,
    NOT_CLEARED,
    ZEROS,
    HALVED
};

static bool is_counted(enum mistake mistake, int pixel, int threshold)
{
    switch (mistake) {
    case AT_OR_ABOVE:
        return pixel >= threshold;
    case NOT_ABOVE:
        return pixel <= threshold;
    case SIGNED:
        return (int8_t)pixel > threshold;
    default:
        return mistake != ZEROS && pixel > threshold;
    }
}

static void expect(enum mistake mistake, const char *case_name, const char *pattern)
{
    struct trial trial = trial_start("pixel_count", case_name, 1);
    const size_t *size = trial.call.test_case->size;
    size_t pixels = size[1] * size[2], read = mistake == WHOLE_BLOCKS ? pixels / 256 * 256 : pixels;
    for (size_t k = 0; k < size[0]; k++) {
        const uint8_t *image = trial.call.arguments[IMAGES].contents;
        image += mistake == SAME_IMAGE ? 0 : k * pixels;
        unsigned count = mistake == NOT_CLEARED ? 0xA5A5A5A5 : 0;
        for (size_t i = 0; i < read; i++)
            count += (mistake != FIRST_WARP || i % 256 < 32) &&
                     is_counted(mistake, image[i], (int)size[3]);
        ((unsigned *)trial.got[COUNTS])[k] = mistake == HALVED ? count / 2 : count;
    }
    trial_expect_pattern(&trial, pattern);
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("pixel_count");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("pixel_count", "tiny", 1);
    assert_memory_equal(trial.got[COUNTS], ((unsigned[]){2, 3}), 2 * sizeof(unsigned));
    trial_expect_pass(&trial);
}

static void test_mistakes_are_named(void **state)
{
    (void)state;
    expect(AT_OR_ABOVE, "tiny", "threshold_included");
    expect(AT_OR_ABOVE, "threshold_255", "threshold_included");
    expect(NOT_ABOVE, "size_33", "dark_pixels_counted");
    expect(SIGNED, "size_33", "signed_pixels");
    expect(SAME_IMAGE, "size_1025", "first_image_only");
    expect(WHOLE_BLOCKS, "size_257", "remainder_missed");
    expect(WHOLE_BLOCKS, "prime", "remainder_missed");
    expect(FIRST_WARP, "prime", "first_warp_only");
    expect(FIRST_WARP, "size_33", "remainder_missed");
    expect(NOT_CLEARED, "tiny", "not_cleared");
    expect(ZEROS, "tiny", "nothing_counted");
}

static void test_an_unknown_mistake_gets_no_name(void **state)
{
    (void)state;
    expect(HALVED, "prime", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_mistakes_are_named),
        cmocka_unit_test(test_an_unknown_mistake_gets_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
