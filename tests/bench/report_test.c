// The table and the JSON of cs344 bench, from times that are made up.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <jansson.h>

#include "grader/bench/results.h"
#include "grader/protocol/timing.h"

static const struct problem_set set = {.name = "example"};
static const struct test_case large = {.name = "large", .description = "many values"};

static void add_time(struct bench_section *section, enum row_role role, const char *label,
                     double median)
{
    double times[] = {median * 1.1, median * 0.95, median};
    section_add_times(section, role, label, times, G_N_ELEMENTS(times));
}

static int make_report(void **state)
{
    struct bench_report *report = g_new(struct bench_report, 1);
    *report = (struct bench_report){"Example Card", "13.0.88", 7,
                                    .card = {1e6, 8e5, .empty_kernel_microseconds = 5}};

    struct bench_section *section = report_add_section(
        report, &set, &large, &(struct benchmark){"large", .speedup = 1.5, .rival = "CUB"});
    add_time(section, ROW_SUBMISSION, "a_rather_long_name.cu", 4000);
    add_time(section, ROW_SOLUTION, "solution.cu", 2000);
    add_time(section, ROW_TUNED, "tuned.cu", 500);
    add_time(section, ROW_LIBRARY, "library.cu", 1000);
    add_time(section, ROW_LIBRARY, "CUB", 749.9);
    section_add_untimed(section, ROW_LIBRARY, "CuPy", ROW_SKIPPED, "CuPy is not installed");
    add_time(section, ROW_CPU, "CPU reference", 1234567);
    section->bytes_read = 300000000;
    section->bytes_written = 100000000;
    section_add_floor(section, &report->card);

    section =
        report_add_section(report, &set, &large,
                           &(struct benchmark){"large", "second", 2, 0.85, .rival = MEMORY_FLOOR});
    section_add_untimed(section, ROW_SUBMISSION, "mine.cu", ROW_FAILED, "its output was wrong");
    add_time(section, ROW_TUNED, "tuned.cu", 220);
    section->bytes_read = 100000000;
    section_add_floor(section, &report->card);
    *state = report;
    return 0;
}

static int free_report(void **state)
{
    bench_report_clear(*state);
    g_free(*state);
    return 0;
}

static void the_slowest_floor_is_the_yardstick(void **state)
{
    (void)state;
    struct bench_report report = {"Example Card", "13.0.88", 7,
                                  .card = {1e6, 8e5, 5, 1e7, 1e8, 5e4, 4e4}};
    for (int is_for_tensor_cores = 0; is_for_tensor_cores < 2; is_for_tensor_cores++) {
        struct bench_section *section = report_add_section(
            &report, &set, &large,
            &(struct benchmark){"large", .flops = 5e9, .is_for_tensor_cores = is_for_tensor_cores});
        section->bytes_read = 100000000;
        section_add_floor(section, &report.card);
        const struct bench_row *floor = section_fastest(section, ROW_FLOOR);
        assert_string_equal(floor->label, is_for_tensor_cores ? MEMORY_FLOOR : ARITHMETIC_FLOOR);
        assert_float_equal(floor->timing.median_microseconds, is_for_tensor_cores ? 100 : 500,
                           1e-3);
    }
    struct bench_section *section = report_add_section(
        &report, &set, &large, &(struct benchmark){"large", .speedup = 0.85, .rival = BUS_FLOOR});
    add_time(section, ROW_TUNED, "tuned.cu", 125);
    section->bytes_to_device = section->bytes_to_host = 4000000;
    section_add_floor(section, &report.card);
    g_autofree char *table = bench_table(&report, 2);
    assert_non_null(strstr(table, "aims for 85% of the floor's speed, and has 80%: missed"));
    bench_report_clear(&report);
}

static void table_has_times_ratios_and_targets(void **state)
{
    g_autofree char *table = bench_table(*state, 0);
    assert_string_equal(
        table, "Example Card, CUDA 13.0.88\n"
               "It reads 1000 GB/s and copies 800 GB/s. An empty kernel takes 5.0 µs.\n"
               "\n"
               "                                             speed compared with\n"
               "                    median µs        spread solution    tuned  library    floor\n"
               "example: many values (3 runs)\n"
               "  a_rather_long_name.cu\n"
               "                        4,000  -5.0% +10.0%    0.50×    0.12×    0.19×      11%\n"
               "  solution.cu           2,000  -5.0% +10.0%    1.00×    0.25×    0.37×      22%\n"
               "  tuned.cu              500.0  -5.0% +10.0%    4.00×    1.00×    1.50×      90%\n"
               "  library.cu            1,000  -5.0% +10.0%    2.00×    0.50×    0.75×      45%\n"
               "  CUB                   749.9  -5.0% +10.0%    2.67×    0.67×    1.00×      60%\n"
               "  CuPy              not timed: CuPy is not installed\n"
               "  CPU reference     1,234,567  -5.0% +10.0%   <0.01×   <0.01×   <0.01×      <1%\n"
               "  memory floor          450.0  (400.0 MB)\n"
               "  tuned.cu aims for 1.5× the speed of CUB, and has 1.49×: missed\n"
               "\n"
               "example: second, many values\n"
               "  mine.cu           FAILED: its output was wrong\n"
               "  tuned.cu              220.0  -5.0% +10.0%        -    1.00×        -      91%\n"
               "  memory floor          200.0  (2 passes of 100.0 MB)\n"
               "  tuned.cu aims for 85% of the floor's speed, and has 90%: met\n");
}

static void assert_json(json_t *found, const char *expected_text)
{
    json_auto_t *expected = json_loads(expected_text, JSON_DECODE_ANY, NULL);
    if (!json_equal(found, expected))
        fail_msg("%s is not %s", json_dumps(found, JSON_ENCODE_ANY), expected_text);
}

static void json_has_the_same(void **state)
{
    g_autofree char *text = bench_json(*state);
    json_auto_t *root = json_loads(text, 0, NULL);
    json_auto_t *sections = json_incref(json_object_get(root, "benchmarks"));
    json_object_del(root, "benchmarks");
    assert_json(root,
                "{\"format\": 1, \"device\": \"Example Card\", \"toolkit\": \"13.0.88\","
                " \"seed\": 7, \"card\": {\"read_gigabytes_per_second\": 1000.0,"
                " \"copy_gigabytes_per_second\": 800.0, \"empty_kernel_microseconds\": 5.0}}");

    json_t *first = json_array_get(sections, 0), *second = json_array_get(sections, 1);
    assert_json(json_array_get(json_object_get(first, "rows"), 2),
                "{\"role\": \"tuned\", \"label\": \"tuned.cu\", \"status\": \"timed\", \"runs\": 3,"
                " \"median_microseconds\": 500.0, \"low_microseconds\": 475.0,"
                " \"high_microseconds\": 550.0, \"speedup_over\": {\"solution\": 4.0,"
                " \"tuned\": 1.0, \"library\": 1.4998, \"floor\": 0.9}}");
    assert_json(json_object_get(first, "target"),
                "{\"rival\": \"CUB\", \"speedup\": 1.5, \"reached\": 1.4998, \"met\": false}");
    assert_json(json_object_get(first, "bytes_read"), "300000000");
    assert_json(json_object_get(second, "entry_point"), "\"second\"");
    assert_json(json_array_get(json_object_get(second, "rows"), 0),
                "{\"role\": \"submission\", \"label\": \"mine.cu\", \"status\": \"failed\","
                " \"note\": \"its output was wrong\"}");
}

static void spread_leaves_out_the_extremes(void **state)
{
    (void)state;
    double times[] = {1000, 9, 8, 7, 6, 5, 4, 3, 2, 0.001};
    struct timing_record timing = timing_summarise(times, G_N_ELEMENTS(times));
    assert_float_equal(timing.median_microseconds, 5.5, 0);
    assert_float_equal(timing.low_microseconds, 2, 0);
    assert_float_equal(timing.high_microseconds, 9, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slowest_floor_is_the_yardstick),
        cmocka_unit_test(table_has_times_ratios_and_targets),
        cmocka_unit_test(json_has_the_same),
        cmocka_unit_test(spread_leaves_out_the_extremes),
    };
    return cmocka_run_group_tests(tests, make_report, free_report);
}
