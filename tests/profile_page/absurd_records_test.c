// A profile's records come from the profiled process. No program gives these by accident, so the
// page is made from them directly.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail // error.h has a function of that name

#include "grader/report/profile_html.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

static GRand *numbers;

#define ONE_OF(values) (values)[g_rand_int_range(numbers, 0, G_N_ELEMENTS(values))]

static void fill_times(void *times, size_t bytes)
{
    static const double absurd[] = {0, 1, -1, 1e-300, 9e17, -9e17, 3.5};
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        ((double *)times)[i] = ONE_OF(absurd);
}

static struct profile_line absurd_line(const struct source_file *file, enum activity activity)
{
    static const uint64_t counts[] = {0, 1, 3, 16, 129, UINT32_MAX, UINT64_MAX};
    struct profile_line line = {.activity = activity};
    line.location = (struct location){g_rand_boolean(numbers) ? file : NULL, .line = 1};
    for (size_t i = 0; i < sizeof line.counts / sizeof(uint64_t); i++)
        ((uint64_t *)&line.counts)[i] = ONE_OF(counts);
    line.counts.times = MAX(line.counts.times, 1);
    line.sample = (struct warp_sample){.lanes = ONE_OF(counts),
                                       .bytes = ONE_OF(counts),
                                       .skew = ONE_OF(counts),
                                       .cost = ONE_OF(counts)};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        line.sample.offsets[lane] = ONE_OF(counts);
    fill_times(&line.microseconds, sizeof(double));
    return line;
}

static struct profile *absurd_profile(const struct source_file *file)
{
    struct profile *profile = profile_new(card_model_named(USUAL_CARD_MODEL));
    fill_times(&profile->run, offsetof(struct run_record, operations));
    for (unsigned i = 0; i < 3; i++) {
        struct kernel_profile kernel = {g_strdup("\"><script>名前 of more than thirty characters"),
                                        absurd_line(file, ACTIVITY_LAUNCH),
                                        .lines = g_array_new(0, 0, sizeof(struct profile_line))};
        fill_times(&kernel.estimate.model.demand, sizeof(struct demand));
        fill_times(&kernel.estimate.on_card, sizeof(double));
        fill_times(&kernel.estimate.alone, sizeof(double));
        fill_times(kernel.estimate.bounds, sizeof kernel.estimate.bounds);
        for (enum activity activity = 0; activity < ACTIVITY_LAUNCH; activity++) {
            struct profile_line line = absurd_line(file, activity);
            g_array_append_val(kernel.lines, line);
        }
        g_array_append_val(profile->kernels, kernel);

        struct operation_record operation = {ACTIVITY_LAUNCH, i, UINT32_MAX, .stream = UINT64_MAX};
        fill_times(&operation.end, sizeof(double));
        operation.end = MAX(operation.end, 0);
        g_array_append_val(profile->operations, operation);
    }
    return profile;
}

static void the_page_stays_small_and_has_only_numbers_in_its_geometry(void **state)
{
    (void)state;
    struct diagnosis diagnosis = diagnosis_new("a.cu", 1);
    g_autofree char *folder = g_path_get_dirname(__FILE__);
    g_autofree char *path = g_build_filename(folder, "pictures.cuh", NULL);
    diagnosis.source = source_read(path, NULL, NULL);
    assert_non_null(diagnosis.source);
    g_autoptr(GArray) advice = g_array_new(FALSE, FALSE, sizeof(struct advice));
    for (unsigned round = 0; round < 60; round++) {
        struct profile *profile = absurd_profile(source_main(diagnosis.source));
        g_autofree char *page = profile_to_html(&(struct profile_report){
            &diagnosis, "profile", "a whole program", profile, .advice = advice});
        assert_true(g_utf8_validate(page, -1, NULL));
        assert_in_range(strlen(page), 1, 300000);
        g_autofree char *wrong =
            text_capture("(<script|.{40}(?<![a-z])(?:nan|inf)(?![a-z]))", page);
        assert_string_equal(wrong ? wrong : "", "");
        profile_free(profile);
    }
    diagnosis_clear(&diagnosis);
}

static void a_sample_that_no_warp_could_make_is_not_drawn(void **state)
{
    (void)state;
    const struct warp_sample impossible[] = {
        {.lanes = 1, .bytes = 0, .cost = 1},
        {.lanes = 1, .bytes = UINT32_MAX, .cost = 1},
        {.lanes = 1, .bytes = 4, .cost = 1, .offsets = {UINT32_MAX}},
        {.lanes = 1, .bytes = 4, .cost = 1, .skew = UINT32_MAX},
        {.lanes = 0, .bytes = 4, .cost = 0},
        {.lanes = UINT32_MAX, .bytes = 4, .cost = 32},
    };
    g_autoptr(GString) page = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(impossible); i++) {
        assert_false(profile_add_sectors(page, &impossible[i]));
        assert_false(profile_add_banks(page, &impossible[i], ACTIVITY_SHARED_LOAD));
    }
    assert_int_equal(page->len, 0);

    // The last word of 4 GiB, in a buffer that starts 8 bytes into a line.
    struct warp_sample far = {.lanes = 3, .bytes = 4, .skew = 8, .cost = 2, .offsets = {0, -4U}};
    assert_true(profile_add_sectors(page, &far));
    assert_non_null(strstr(page->str, "33,554,431 lines"));
}

int main(void)
{
    numbers = g_rand_new_with_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_stays_small_and_has_only_numbers_in_its_geometry),
        cmocka_unit_test(a_sample_that_no_warp_could_make_is_not_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
