// The results of `cs344 bench` as one table for a terminal.
#include <math.h>

#include "grader/bench/results.h"
#include "grader/support/text.h"

enum { LABEL_WIDTH = 16, TIME_WIDTH = 11, SPREAD_WIDTH = 14, RATIO_WIDTH = 9 };

// printf's widths count bytes, and µ and × have two.
static void append_right(GString *table, const char *text, int width)
{
    g_string_append_printf(table, " %*s%s", MAX(width - 1 - (int)g_utf8_strlen(text, -1), 0), "",
                           text);
}

static char *format_time(double microseconds)
{
    return microseconds < 999.95 ? g_strdup_printf("%.1f", microseconds)
                                 : text_count((uint64_t)llround(microseconds));
}

static char *format_speedup(double speedup, bool as_share)
{
    if (speedup == 0)
        return g_strdup("-");
    if (as_share)
        return speedup < 0.01 ? g_strdup("<1%") : g_strdup_printf("%.0f%%", 100 * speedup);
    if (speedup < 0.01)
        return g_strdup("<0.01×");
    return g_strdup_printf("%.*f×", speedup < 10 ? 2 : speedup < 100 ? 1 : 0, speedup);
}

static void append_header(GString *table, const struct bench_report *report)
{
    g_string_append_printf(table, "%s, CUDA %s\n", report->device_name, report->toolkit_version);
    const struct card_speed *card = &report->card;
    if (card->read_bytes_per_microsecond > 0)
        g_string_append_printf(
            table, "It reads %.0f GB/s and copies %.0f GB/s. An empty kernel takes %.1f µs.\n",
            card->read_bytes_per_microsecond / 1000, card->copy_bytes_per_microsecond / 1000,
            card->empty_kernel_microseconds);

    g_string_append_printf(table, "\n%*s  %s\n%*s", 2 + LABEL_WIDTH + TIME_WIDTH + SPREAD_WIDTH, "",
                           "speed compared with", 2 + LABEL_WIDTH, "");
    append_right(table, "median µs", TIME_WIDTH);
    append_right(table, "spread", SPREAD_WIDTH);
    static const char *const headings[YARDSTICK_COUNT] = {"solution", "tuned", "library", "floor"};
    for (int i = 0; i < YARDSTICK_COUNT; i++)
        append_right(table, headings[i], RATIO_WIDTH);
    g_string_append_c(table, '\n');
}

static void append_figures(GString *table, const struct bench_section *section,
                           const struct bench_row *row)
{
    const struct timing_record *timing = &row->timing;
    g_autofree char *median = format_time(timing->median_microseconds);
    append_right(table, median, TIME_WIDTH);
    if (row->role == ROW_FLOOR)
        return;

    double percent = MAX(timing->median_microseconds, 1e-3) / 100;
    g_autofree char *spread = g_strdup_printf(
        "-%.1f%% +%.1f%%", (timing->median_microseconds - timing->low_microseconds) / percent,
        (timing->high_microseconds - timing->median_microseconds) / percent);
    append_right(table, spread, SPREAD_WIDTH);
    for (int i = 0; i < YARDSTICK_COUNT; i++) {
        double speedup = row_speedup(row, section_fastest(section, yardsticks[i]));
        g_autofree char *text = format_speedup(speedup, yardsticks[i] == ROW_FLOOR);
        append_right(table, text, RATIO_WIDTH);
    }
}

static void append_row(GString *table, const struct bench_section *section,
                       const struct bench_row *row)
{
    int padding = LABEL_WIDTH - (int)g_utf8_strlen(row->label, -1);
    g_string_append_printf(table, "  %s", row->label);
    if (padding < 0) // a long name has a line to itself, and the columns stay straight
        g_string_append(table, "\n  ");
    g_string_append_printf(table, "%*s", padding < 0 ? LABEL_WIDTH : padding, "");

    if (row->status != ROW_TIMED) {
        g_string_append_printf(table, "  %s: %s\n",
                               row->status == ROW_FAILED ? "FAILED" : "not timed", row->note);
        return;
    }
    append_figures(table, section, row);
    if (row->note)
        g_string_append_printf(table, "%s(%s)", row->role == ROW_FLOOR ? "  " : "\n    ",
                               row->note);
    g_string_append_c(table, '\n');
}

static void append_target(GString *table, const struct bench_section *section)
{
    const struct benchmark *benchmark = &section->benchmark;
    double speedup = section_speedup_for_target(section);
    if (speedup == 0)
        return;
    // Rounded down, so that a miss never reads as the target itself.
    double percent = floor(100 * speedup);
    if (g_str_has_suffix(benchmark->rival, " floor"))
        g_string_append_printf(table, "  tuned.cu aims for %g%% of the floor's speed, and has %g%%",
                               100 * benchmark->speedup, percent);
    else
        g_string_append_printf(table, "  tuned.cu aims for %g× the speed of %s, and has %.2f×",
                               benchmark->speedup, benchmark->rival, percent / 100);
    g_string_append(table, speedup >= benchmark->speedup ? ": met\n" : ": missed\n");
}

static void append_section(GString *table, const struct bench_section *section)
{
    g_string_append_printf(table, "%s: ", section->set->name);
    if (section->benchmark.entry_point)
        g_string_append_printf(table, "%s, ", section->benchmark.entry_point);
    g_string_append(table, section->test_case->description);
    const struct bench_row *cpu = section_fastest(section, ROW_CPU);
    if (cpu)
        g_string_append_printf(table, " (%u %s)", cpu->runs, cpu->runs == 1 ? "run" : "runs");
    g_string_append_c(table, '\n');

    for (unsigned i = 0; i < section->rows->len; i++)
        append_row(table, section, section->rows->pdata[i]);
    append_target(table, section);
}

char *bench_table(const struct bench_report *report, unsigned first_section)
{
    GString *table = g_string_new("");
    for (unsigned i = first_section; i < report->sections->len; i++) {
        if (i == 0)
            append_header(table, report);
        else
            g_string_append_c(table, '\n');
        append_section(table, report->sections->pdata[i]);
    }
    return g_string_free(table, FALSE);
}
