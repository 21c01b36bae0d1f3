// The page reads from the top: the verdict, the causes, and then the evidence.
#include "grader/report/html.h"

#include "grader/render/html.h"
#include "grader/render/page.h"
#include "grader/report/html_output.h"
#include "grader/report/terminal.h"
#include "grader/support/text.h"

static void add_header(GString *page, const struct result *result)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    g_autofree char *points =
        result->is_partial ? g_strdup("on one case")
                           : g_strdup_printf("%g of %g points", result->score, result->max_score);
    struct page_header header = {result->set->name, result->set->title, "graded", points};
    html_add_header(page, diagnosis, &header);
}

static void add_card(GString *page, const char *name, enum case_status status, double points,
                     double weight, char *summary)
{
    g_autofree char *earned =
        weight > 0 ? g_strdup_printf("%g / %g", points, weight) : g_strdup(status_word(status));
    page_add(page,
             "<div class=\"card %s\"><p><b>%s</b> <span class=\"points\">%s</span></p><p "
             "class=\"faint\">%s</p></div>\n",
             status_name(status), name, earned, summary);
    g_free(summary);
}

static void add_parts(GString *page, const struct result *result)
{
    enum part order[PART_COUNT];
    unsigned count = result_shown_parts(result, order);
    g_string_append(page, "<div class=\"parts\">\n");
    for (unsigned i = 0; i < count; i++) {
        const struct part_result *part = &result->parts[order[i]];
        add_card(page, part_name(order[i]), part->status, part->points, part->weight,
                 part_summary(result, order[i]));
    }
    const struct method_result *method = &result->method;
    if (method->status != CASE_SKIPPED || method->weight > 0)
        add_card(page, "method", method->status, method->points, method->weight,
                 method_summary(result));
    const struct speed_result *speed = &result->speed;
    if (speed->card)
        add_card(page, "speed", speed_status(speed), speed->points, speed->weight,
                 g_strdup(speed->summary));
    g_string_append(page, "</div>\n");
}

static void add_deductions(GString *page, const struct result *result)
{
    double total = 0;
    g_string_append(page, "<h2 id=\"deductions\">Deductions</h2>\n");
    for (unsigned i = 0; i < result->deductions->len; i++) {
        const struct deduction *deduction = &g_array_index(result->deductions, struct deduction, i);
        page_add(page,
                 "<div class=\"card fail\"><p><span class=\"points\">%g</span><span "
                 "class=\"chip\">%s</span> ",
                 0 - deduction->points, deduction->name);
        page_add_sentence(page, deduction->message);
        g_string_append(page, "</p></div>\n");
        total += deduction->points;
    }
    page_add(page,
             "<p class=\"faint\">Each mistake costs once, and the cases that it spoils count as "
             "right: %g &minus; %g = %g points.</p>\n",
             result->score + total, total, result->score);
}

static void add_time(GString *page, const char *name, const struct timing_record *timing,
                     double longest)
{
    g_autofree char *median = format_duration(timing->median_microseconds);
    g_autofree char *low = format_duration(timing->low_microseconds);
    g_autofree char *high = format_duration(timing->high_microseconds);
    page_add(
        page,
        "<tr><td>%s</td><td class=\"number\"><b>%s</b></td><td class=\"number\">%s to %s</td>"
        "<td style=\"width:40%%\"><div class=\"bar\" style=\"width:%.0f%%\"></div></td></tr>\n",
        name, median, low, high, longest > 0 ? 100 * timing->median_microseconds / longest : 0);
}

static void add_timings(GString *page, const struct result *result)
{
    double library = result->has_library_timing ? result->library_timing.median_microseconds : 0;
    double longest = MAX(result->timing.median_microseconds, library);
    page_add(page,
             "<h2 id=\"timings\">Time <span class=\"faint\">for %s</span></h2>\n<div class=\"card "
             "scrolls\"><table>\n"
             "<tr><th>File</th><th class=\"number\">Median</th><th "
             "class=\"number\">Spread</th><th></th></tr>\n",
             result->timed_case->description);
    add_time(page, result->diagnosis.file, &result->timing, longest);
    if (result->has_library_timing)
        add_time(page, "the library (library.cu)", &result->library_timing, longest);
    g_string_append(page, "</table></div>\n");
}

// Only kinds that the page explains: the rest are echoes of those, or were not confirmed.
static char *error_kinds(const struct result *result, const struct case_result *one)
{
    GString *kinds = g_string_new(NULL);
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (finding_list_error(one->findings, kind) &&
            finding_list_error(result->diagnosis.findings, kind))
            g_string_append_printf(kinds, "%s%s", kinds->len ? ", " : "", finding_kind_name(kind));
    }
    return g_string_free(kinds, FALSE);
}

static void add_cases(GString *page, const struct result *result)
{
    g_string_append(page, "<h2 id=\"cases\">Cases</h2>\n<div class=\"card scrolls\"><table>\n"
                          "<tr><th>Case</th><th>Tier</th><th>Input</th><th>On</th><th>Result</"
                          "th><th class=\"number\">Warp instructions</th></tr>\n");
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        g_autofree char *kinds = error_kinds(result, one);
        g_autofree char *work = text_count(one->records.totals.warp_instructions);
        page_add(page,
                 "<tr class=\"%s\"><td><code>%s</code></td><td>%s</td><td>%s</td><td>%s</td>"
                 "<td><span class=\"chip\">%s</span> <span class=\"faint\">%s</span></td><td "
                 "class=\"number\">%s</td></tr>\n",
                 status_name(one->status), one->test_case->name,
                 part_name((enum part)one->test_case->tier), one->test_case->description,
                 one->backend == BACKEND_GPU ? "GPU" : "simulator", status_name(one->status),
                 one->reason ? one->reason : kinds,
                 one->backend == BACKEND_SIMULATOR && one->records.has_totals ? work : "");
    }
    g_string_append(page, "</table></div>\n");
}

static void add_logs(GString *page, const struct result *result)
{
    g_autoptr(GString) logs = g_string_new(NULL);
    html_add_printed(logs, "nvcc", result->diagnosis.compiler_output, result->cases->len == 0);
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        g_autofree char *title = g_strdup_printf("Case %s%s", one->test_case->name,
                                                 one->backend == BACKEND_GPU ? ", on the GPU" : "");
        g_autofree char *trace_title = g_strconcat(title, ": trace", NULL);
        // A file could print its input, which would give away what a private seed hides.
        if (!result->diagnosis.seed_is_private)
            html_add_printed(logs, title, one->printed, result->is_partial);
        html_add_printed(logs, trace_title, one->trace, true);
    }
    if (logs->len > 0)
        g_string_append_printf(page, "<h2 id=\"printed\">What was printed</h2>\n%s", logs->str);
}

char *html_report(const struct result *result)
{
    g_autofree char *title = g_strdup_printf("%s: %s", result->set->name, result->diagnosis.file);
    GString *page = page_start(title);
    struct listing listing = listing_new(&result->diagnosis);
    add_header(page, result);
    if (result->cases->len > 0 && !result->is_partial)
        add_parts(page, result);
    if (result->deductions->len > 0)
        add_deductions(page, result);
    html_add_findings(page, &listing);
    html_add_output(page, result);
    if (result->timed_case)
        add_timings(page, result);
    listing_add_files(page, &listing);
    if (result->cases->len > 0)
        add_cases(page, result);
    add_logs(page, result);

    html_add_footer(page, &result->diagnosis, "Graded");
    listing_clear(&listing);
    return page_finish(page);
}
