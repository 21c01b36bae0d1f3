// Builds up the results of a benchmark, and works out floors and ratios.
#include "grader/bench/results.h"

#include "grader/protocol/timing.h"

const enum row_role yardsticks[YARDSTICK_COUNT] = {ROW_SOLUTION, ROW_TUNED, ROW_LIBRARY, ROW_FLOOR};

static void row_free(void *data)
{
    struct bench_row *row = data;
    g_free(row->label);
    g_free(row->note);
    g_free(row);
}

static void section_free(void *data)
{
    struct bench_section *section = data;
    g_ptr_array_unref(section->rows);
    g_free(section);
}

struct bench_section *report_add_section(struct bench_report *report, const struct problem_set *set,
                                         const struct test_case *test_case,
                                         const struct benchmark *benchmark)
{
    struct bench_section *section = g_new(struct bench_section, 1);
    *section = (struct bench_section){set, test_case, *benchmark,
                                      .rows = g_ptr_array_new_with_free_func(row_free)};
    if (!report->sections)
        report->sections = g_ptr_array_new_with_free_func(section_free);
    g_ptr_array_add(report->sections, section);
    return section;
}

void bench_report_clear(struct bench_report *report)
{
    g_clear_pointer(&report->sections, g_ptr_array_unref);
}

static struct bench_row *add_row(struct bench_section *section, enum row_role role,
                                 const char *label)
{
    struct bench_row *row = g_new(struct bench_row, 1);
    *row = (struct bench_row){.role = role, .label = g_strdup(label)};
    g_ptr_array_add(section->rows, row);
    return row;
}

struct bench_row *section_add_times(struct bench_section *section, enum row_role role,
                                    const char *label, double *microseconds, unsigned runs)
{
    struct bench_row *row = add_row(section, role, label);
    row->runs = runs;
    row->timing = timing_summarise(microseconds, runs);
    return row;
}

void section_add_untimed(struct bench_section *section, enum row_role role, const char *label,
                         enum row_status status, const char *note)
{
    struct bench_row *row = add_row(section, role, label);
    row->status = status;
    row->note = g_strdup(note);
}

static void add_floor(struct bench_section *section, const char *label, double time, char *note)
{
    struct bench_row *row = add_row(section, ROW_FLOOR, label);
    row->timing = (struct timing_record){time, time, time};
    row->note = note;
}

// A card moves bytes more slowly when it reads and writes at once, so as many as can be paired off
// go at the speed of a copy, and the rest at the speed of reading.
static void add_memory_floor(struct bench_section *section, const struct card_speed *card)
{
    double all = (double)(section->bytes_read + section->bytes_written);
    double copied = 2 * (double)MIN(section->bytes_read, section->bytes_written);
    if (all == 0 || card->read_bytes_per_microsecond == 0)
        return;
    unsigned passes = MAX(section->benchmark.passes, 1);
    double time = passes * (copied / card->copy_bytes_per_microsecond +
                            (all - copied) / card->read_bytes_per_microsecond);

    g_autofree char *size =
        all < 1e6 ? g_strdup_printf("%.0f bytes", all) : g_strdup_printf("%.1f MB", all / 1e6);
    add_floor(section, MEMORY_FLOOR, time,
              passes > 1 ? g_strdup_printf("%u passes of %s", passes, size) : g_strdup(size));
}

// The two directions can run at once, so the slower of them is the floor.
static void add_bus_floor(struct bench_section *section, const struct card_speed *card)
{
    double in_speed = card->to_device_bytes_per_microsecond;
    double out_speed = card->to_host_bytes_per_microsecond;
    if (section->bytes_to_device + section->bytes_to_host > 0 && in_speed > 0 && out_speed > 0)
        add_floor(
            section, BUS_FLOOR,
            MAX((double)section->bytes_to_device / in_speed,
                (double)section->bytes_to_host / out_speed),
            g_strdup_printf("%.1f GB/s in, %.1f GB/s out", in_speed / 1000, out_speed / 1000));
}

static void add_arithmetic_floor(struct bench_section *section, const struct card_speed *card)
{
    const struct benchmark *benchmark = &section->benchmark;
    double speed = benchmark->is_for_tensor_cores ? card->tensor_flops_per_microsecond
                                                  : card->flops_per_microsecond;
    if (benchmark->flops > 0 && speed > 0)
        add_floor(
            section, ARITHMETIC_FLOOR, benchmark->flops / speed,
            g_strdup_printf("%.4g GFLOP at %.1f TFLOP/s", benchmark->flops / 1e9, speed / 1e6));
}

void section_add_floor(struct bench_section *section, const struct card_speed *card)
{
    add_memory_floor(section, card);
    add_bus_floor(section, card);
    add_arithmetic_floor(section, card);
}

const struct bench_row *section_fastest(const struct bench_section *section, enum row_role role)
{
    const struct bench_row *fastest = NULL;
    for (unsigned i = 0; i < section->rows->len; i++) {
        const struct bench_row *row = section->rows->pdata[i];
        if (row->role == role && row->status == ROW_TIMED &&
            (!fastest || (row_speedup(row, fastest) > 1) != (role == ROW_FLOOR)))
            fastest = row;
    }
    return fastest;
}

double row_speedup(const struct bench_row *row, const struct bench_row *other)
{
    if (!row || !other || row->timing.median_microseconds <= 0)
        return 0;
    return other->timing.median_microseconds / row->timing.median_microseconds;
}

double section_speedup_for_target(const struct bench_section *section)
{
    for (unsigned i = 0; i < section->rows->len; i++) {
        const struct bench_row *row = section->rows->pdata[i];
        if (row->role != ROW_SUBMISSION && g_strcmp0(row->label, section->benchmark.rival) == 0)
            return row_speedup(section_fastest(section, ROW_TUNED), row);
    }
    return 0;
}
