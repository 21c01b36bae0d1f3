// The results of `cs344 bench` as JSON. docs/bench.md describes the fields.
#include <jansson.h>

#include "grader/bench/results.h"

enum { FORMAT = 1, SIGNIFICANT_DIGITS = 7 };

static const char *const role_names[] = {
    [ROW_SUBMISSION] = "submission",
    [ROW_SOLUTION] = "solution",
    [ROW_TUNED] = "tuned",
    [ROW_LIBRARY] = "library",
    [ROW_CPU] = "cpu",
    [ROW_FLOOR] = "floor",
    [ROW_STEP] = "step",
};

static const char *const status_names[] = {
    [ROW_TIMED] = "timed", [ROW_FAILED] = "failed", [ROW_SKIPPED] = "skipped"};

static json_t *speedups_to_json(const struct bench_section *section, const struct bench_row *row)
{
    json_t *speedups = json_object();
    for (int i = 0; i < YARDSTICK_COUNT; i++) {
        double speedup = row_speedup(row, section_fastest(section, yardsticks[i]));
        if (speedup > 0)
            json_object_set_new(speedups, role_names[yardsticks[i]], json_real(speedup));
    }
    return speedups;
}

static json_t *row_to_json(const struct bench_section *section, const struct bench_row *row)
{
    json_t *object = json_pack("{ss ss ss ss*}", "role", role_names[row->role], "label", row->label,
                               "status", status_names[row->status], "note", row->note);
    if (row->status == ROW_TIMED)
        json_object_update_new(object,
                               json_pack("{si sf sf sf so}", "runs", (int)row->runs,
                                         "median_microseconds", row->timing.median_microseconds,
                                         "low_microseconds", row->timing.low_microseconds,
                                         "high_microseconds", row->timing.high_microseconds,
                                         "speedup_over", speedups_to_json(section, row)));
    return object;
}

static json_t *target_to_json(const struct bench_section *section)
{
    const struct benchmark *benchmark = &section->benchmark;
    double speedup = section_speedup_for_target(section);
    if (speedup == 0)
        return NULL;
    return json_pack("{ss sf sf sb}", "rival", benchmark->rival, "speedup", benchmark->speedup,
                     "reached", speedup, "met", speedup >= benchmark->speedup);
}

static json_t *section_to_json(const struct bench_section *section)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < section->rows->len; i++)
        json_array_append_new(rows, row_to_json(section, section->rows->pdata[i]));
    return json_pack("{ss ss ss ss* sI sI so so*}", "set", section->set->name, "case",
                     section->test_case->name, "description", section->test_case->description,
                     "entry_point", section->benchmark.entry_point, "bytes_read",
                     (json_int_t)section->bytes_read, "bytes_written",
                     (json_int_t)section->bytes_written, "rows", rows, "target",
                     target_to_json(section));
}

static json_t *card_to_json(const struct card_speed *card)
{
    if (card->read_bytes_per_microsecond == 0)
        return NULL;
    return json_pack("{sf sf sf}", "read_gigabytes_per_second",
                     card->read_bytes_per_microsecond / 1000, "copy_gigabytes_per_second",
                     card->copy_bytes_per_microsecond / 1000, "empty_kernel_microseconds",
                     card->empty_kernel_microseconds);
}

char *bench_json(const struct bench_report *report)
{
    json_t *sections = json_array();
    for (unsigned i = 0; i < report->sections->len; i++)
        json_array_append_new(sections, section_to_json(report->sections->pdata[i]));
    json_auto_t *root =
        json_pack("{si ss ss sI so* so}", "format", FORMAT, "device", report->device_name,
                  "toolkit", report->toolkit_version, "seed", (json_int_t)report->seed, "card",
                  card_to_json(&report->card), "benchmarks", sections);
    g_autofree char *text =
        json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS));
    return g_strconcat(text, "\n", NULL);
}
