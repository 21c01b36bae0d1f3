#include "grader/report/terminal.h"

#include <string.h>

#include "grader/runner/process.h"

static void print_section(FILE *stream, const char *title, const struct case_result *one,
                          const char *text, const struct style *style)
{
    if (!text)
        return;
    fprintf(stream, "%s--- %s (%s, %s) ---%s\n%s%s", style->faint, title, one->test_case->name,
            one->backend == BACKEND_GPU ? "GPU" : "simulator", style->plain, text,
            g_str_has_suffix(text, "\n") ? "" : "\n");
    if (text == one->printed && strlen(text) >= KEPT_OUTPUT_BYTES)
        fputs("(only the first MiB is shown)\n", stream);
    fputc('\n', stream);
}

static const char *status_colour(enum case_status status, const struct style *style)
{
    return status == CASE_PASSED ? style->green : status == CASE_FAILED ? style->red : style->faint;
}

static void print_row(FILE *stream, const char *name, enum case_status status, const char *points,
                      const char *summary, const struct style *style)
{
    fprintf(stream, "  %-6s  %s%-7s%s  %s%s\n", name, status_colour(status, style),
            status_word(status), style->plain, points, summary);
}

static char *format_points(double points, double weight)
{
    return weight > 0 ? g_strdup_printf("%4g/%-3g ", points, weight) : g_strnfill(9, ' ');
}

static void print_method(FILE *stream, const struct result *result, const struct style *style)
{
    const struct method_result *method = &result->method;
    g_autofree char *summary = method_summary(result);
    g_autofree char *points = format_points(method->points, method->weight);
    if (method->status != CASE_SKIPPED || (method->weight > 0 && !result->is_partial))
        print_row(stream, "method", method->status, result->is_partial ? "" : points, summary,
                  style);
}

static void print_speed(FILE *stream, const struct speed_result *speed, const struct style *style)
{
    g_autofree char *points = format_points(speed->points, speed->weight);
    print_row(stream, "speed", speed_status(speed), points, speed->summary, style);
}

static void print_parts(FILE *stream, const struct result *result, const struct style *style)
{
    enum part order[PART_COUNT];
    unsigned count = result_shown_parts(result, order);
    for (unsigned i = 0; i < count; i++) {
        const struct part_result *part = &result->parts[order[i]];
        g_autofree char *summary = part_summary(result, order[i]);
        g_autofree char *points = format_points(part->points, part->weight);
        print_row(stream, part_name(order[i]), part->status, points, summary, style);
    }
}

static void print_deductions(FILE *stream, const struct result *result, const struct style *style)
{
    for (unsigned i = 0; i < result->deductions->len; i++) {
        const struct deduction *deduction = &g_array_index(result->deductions, struct deduction, i);
        fprintf(stream, "  deduction        %s%4g%s     %s: %s\n", style->red,
                0 - deduction->points, style->plain, deduction->name, deduction->message);
    }
}

static void print_cases(FILE *stream, const struct result *result, const struct style *style)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        const char *output = one->output_is_right ? "the output is right" : "the output is wrong";
        if (!one->output_is_right && !finding_list_error(one->findings, FINDING_MISMATCH))
            output = "it did not finish";
        g_autofree char *summary = g_strdup_printf(
            "%s%s: %s", one->test_case->description,
            one->backend == BACKEND_GPU ? ", on the GPU" : "", one->reason ? one->reason : output);
        print_row(stream, one->test_case->name, one->status, "", summary, style);
    }
}

char *format_duration(double microseconds)
{
    if (microseconds < 999.5)
        return g_strdup_printf("%.3g us", microseconds);
    return microseconds < 999500 ? g_strdup_printf("%.3g ms", microseconds / 1e3)
                                 : g_strdup_printf("%.3g s", microseconds / 1e6);
}

static void print_timing(FILE *stream, const struct result *result)
{
    g_autofree char *own = format_duration(result->timing.median_microseconds);
    g_autofree char *library = format_duration(result->library_timing.median_microseconds);
    fprintf(stream, "  time    %s for %s", own, result->timed_case->description);
    if (result->has_library_timing)
        fprintf(stream, "; the library (library.cu) takes %s", library);
    fputc('\n', stream);
}

static void print_verdict(FILE *stream, const struct result *result)
{
    terminal_verdict(stream, &result->diagnosis, "GRADED");
    if (result->diagnosis.verdict == VERDICT_ERROR)
        fprintf(stream, ": %s.\n", result->diagnosis.error);
    else if (result->cases->len == 0 && !result->is_cut_off)
        fputs(": the file does not compile.\n", stream);
    else if (result->is_partial)
        fputs(" on this case alone.\n", stream);
    else if (finding_list_error(result->diagnosis.findings, FINDING_NO_GPU_WORK) ||
             finding_list_error(result->diagnosis.findings, FINDING_LIBRARY_USE))
        fprintf(stream, ": %g of %g points. Your own kernels must do the work.\n", result->score,
                result->max_score);
    else
        fprintf(stream, ": %g of %g points.\n", result->score, result->max_score);
}

void terminal_report(FILE *stream, const struct result *result, bool shows_all)
{
    struct style style = style_for(stream);
    if (shows_all)
        terminal_compiler_output(stream, &result->diagnosis);
    for (unsigned i = 0; result->is_partial && i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        print_section(stream, "your output", one, one->printed, &style);
        print_section(stream, "trace", one, one->trace, &style);
    }
    terminal_heading(stream, result->set->name, &result->diagnosis);
    if (result->is_partial)
        print_cases(stream, result, &style);
    else if (result->cases->len > 0)
        print_parts(stream, result, &style);
    if (result->cases->len > 0)
        print_method(stream, result, &style);
    if (result->cases->len > 0 && result->speed.card)
        print_speed(stream, &result->speed, &style);
    print_deductions(stream, result, &style);
    if (result->timed_case)
        print_timing(stream, result);
    fputc('\n', stream);
    terminal_findings(stream, &result->diagnosis, shows_all);
    terminal_compiler_warnings(stream, &result->diagnosis);
    print_verdict(stream, result);
}

void terminal_progress(const char *step, const struct result *so_far, void *context)
{
    (void)context;
    g_autofree char *line = g_strdup_printf("%s: %s ...", so_far->set->name, step);
    status_line_show(line);
}
