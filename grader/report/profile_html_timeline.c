// When each operation would run, with a row for each stream. Places are percentages, so the style
// sheet can zoom by widening the rows.
#include <math.h>

#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

enum { TICKS = 5, ZOOM_STEP = 4, MAX_ZOOM = 64, ROOMY_ROWS = 10 };

// Zooms are offered until the median operation takes this much of the width.
static const double READABLE = 0.06;

static bool is_on_host(const struct operation_record *operation)
{
    return operation->activity == ACTIVITY_ALLOCATION;
}

static int compare_rows(const void *first, const void *second)
{
    const struct operation_record *a = first, *b = second;
    if (is_on_host(a) || is_on_host(b))
        return is_on_host(a) - is_on_host(b);
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->stream > b->stream) - (a->stream < b->stream);
}

static int shorter_first(const void *first, const void *second)
{
    const struct operation_record *a = first, *b = second;
    return (a->end - a->start > b->end - b->start) - (a->end - a->start < b->end - b->start);
}

static unsigned deepest_zoom(GArray *operations, double span)
{
    g_autoptr(GArray) sorted = g_array_copy(operations);
    g_array_sort(sorted, shorter_first);
    const struct operation_record *median =
        &g_array_index(sorted, struct operation_record, (sorted->len - 1) / 2);
    unsigned zoom = 1;
    while (zoom < MAX_ZOOM && zoom * (median->end - median->start) < READABLE * span)
        zoom *= ZOOM_STEP;
    return zoom;
}

static void add_controls(GString *page, const GArray *operations, unsigned deepest)
{
    bool is_used[ACTIVITY_COUNT] = {false};
    for (unsigned i = 0; i < operations->len; i++)
        is_used[g_array_index(operations, struct operation_record, i).activity] = true;
    g_string_append(page, "<div class=\"controls\"><span class=\"legend\">");
    for (enum activity activity = ACTIVITY_LAUNCH; activity < ACTIVITY_COUNT; activity++)
        if (is_used[activity])
            page_add(page, "<span class=\"%s\">%s</span> ", activity_name(activity),
                     activity_words(activity));
    g_string_append(page, "</span>");
    if (deepest > 1) {
        g_string_append(page, "<span class=\"choices\">Zoom");
        for (unsigned zoom = 1; zoom <= deepest; zoom *= ZOOM_STEP)
            page_add(
                page,
                " <label><input type=\"radio\" name=\"zoom\" id=\"zoom-%u\"%s>%u&times;</label>",
                zoom, zoom == 1 ? " checked" : "", zoom);
        g_string_append(page, "</span>");
    }
    g_string_append(page, "</div>\n");
}

// Ticks lie at 1, 2 or 5 times a power of ten.
static void add_ticks(GString *page, double span, unsigned zoom)
{
    double least = span / zoom / TICKS / 1.5, step = pow(10, floor(log10(least)));
    step *= least > 5 * step ? 10 : least > 2 * step ? 5 : 2;
    double unit = span < 2e3 ? 1 : span < 2e6 ? 1e3 : 1e6;
    page_add(page, "<div class=\"ticks zoom-%u\">", zoom);
    for (unsigned i = 0; (i + 0.5) * step < span; i++)
        page_add(page, "<span style=\"left:%.4f%%\">%g %s</span>", 100 * i * step / span,
                 i * step / unit,
                 unit == 1     ? "µs"
                 : unit == 1e3 ? "ms"
                               : "s");
    g_string_append(page, "</div>\n");
}

// A stream's own number means nothing to the program, so rows count them in the order of creation.
static void start_row(GString *page, const struct operation_record *operation, bool names_device,
                      unsigned *streams)
{
    g_string_append(page, "<div class=\"row\"><span>");
    if (names_device && !is_on_host(operation))
        page_add(page, "GPU %u, ", operation->device);
    if (is_on_host(operation))
        g_string_append(page, "host");
    else if (operation->stream == 0)
        g_string_append(page, names_device ? "default" : "default stream");
    else
        page_add(page, "stream %u", ++*streams);
    g_string_append(page, "</span><div>\n");
}

static void add_operation(GString *page, const struct profile *profile,
                          const struct operation_record *operation, double span)
{
    g_autofree char *size = g_format_size(operation->bytes);
    g_autofree char *name =
        operation->activity == ACTIVITY_LAUNCH
            ? g_strdup(profile_kernel(profile, operation->kernel)->name)
            : g_strdup_printf("%s, %s", activity_words(operation->activity), size);
    g_autofree char *label = operation->activity == ACTIVITY_LAUNCH
                                 ? kernel_short_name(profile_kernel(profile, operation->kernel))
                                 : g_strdup(size);
    g_autofree char *length = microseconds_text(operation->end - operation->start);
    g_autofree char *start = microseconds_text(operation->start);
    page_add(page,
             "<div class=\"operation %s\" style=\"left:%.4f%%;width:%.4f%%\" title=\"%s\n%s, from "
             "%s\"><span>%s</span></div>\n",
             activity_name(operation->activity), 100 * share_of(operation->start, span),
             100 * share_of(operation->end - operation->start, span), name, length, start, label);
}

static void add_caption(GString *page, const struct profile *profile, bool has_host_row)
{
    const struct run_record *run = &profile->run;
    g_string_append(page, "<figcaption>");
    if (run->operations > profile->operations->len) {
        g_autofree char *shown = text_count(profile->operations->len);
        g_autofree char *all = text_count(run->operations);
        page_add(page, "<b>These are the first %s of %s operations.</b> ", shown, all);
    }
    double hidden = share_of(run->hidden, run->kernels + run->copies_in + run->copies_out);
    if (hidden > 0)
        page_add(page, "Overlap hides %.0f%% of the time of kernels and copies. ", 100 * hidden);
    else
        g_string_append(page, "No two kernels or copies overlap. ");
    g_string_append(page, "Point at a bar for its name and time. A kernel here finds in L2 what "
                          "earlier work has left, and the host's own computing is not timed.");
    if (has_host_row)
        g_string_append(page, " Allocating and freeing a buffer are one bar, where it is freed.");
    g_string_append(page, "</figcaption>");
}

void profile_add_timeline(GString *page, const struct profile *profile)
{
    if (profile->operations->len == 0)
        return;
    g_autoptr(GArray) sorted = g_array_copy(profile->operations);
    g_array_sort(sorted, compare_rows);
    const struct operation_record *operations = (const void *)sorted->data;
    double span = profile->run.operations > sorted->len ? 1 : MAX(profile->run.microseconds, 1);
    bool names_device = false;
    unsigned rows = 0, streams = 0;
    for (unsigned i = 0; i < sorted->len; i++) {
        span = MAX(span, operations[i].end);
        names_device |= operations[i].device != 0;
        rows += i == 0 || compare_rows(&operations[i - 1], &operations[i]) != 0;
    }

    unsigned deepest = deepest_zoom(sorted, span);
    page_add_estimate_heading(page, profile, "timeline", "Timeline");
    g_string_append(page, "<div class=\"card\"><figure class=\"timeline\">\n");
    add_controls(page, sorted, deepest);
    page_add(page,
             "<div class=\"window%s\" tabindex=\"0\"><div class=\"rows\">\n<div class=\"row "
             "axis\"><span></span><div>\n",
             rows > ROOMY_ROWS ? " crowded" : "");
    for (unsigned zoom = 1; zoom <= deepest; zoom *= ZOOM_STEP)
        add_ticks(page, span, zoom);
    for (unsigned i = 0; i < sorted->len; i++) {
        if (i == 0 || compare_rows(&operations[i - 1], &operations[i]) != 0) {
            g_string_append(page, "</div></div>\n");
            start_row(page, &operations[i], names_device, &streams);
        }
        add_operation(page, profile, &operations[i], span);
    }
    g_string_append(page, "</div></div>\n</div></div>\n");
    add_caption(page, profile, is_on_host(&operations[sorted->len - 1]));
    g_string_append(page, "</figure></div>\n");
}
