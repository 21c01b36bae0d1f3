// A table for each kernel and one for the host. The times and the advice come last, where they stay
// on the screen.
#include "grader/report/profile_text.h"

#include "grader/diagnosis/card_file.h"
#include "grader/render/text.h"
#include "grader/support/text.h"

static const double CLOSE_BOUND = 0.7; // of the longest

char *profile_counted(uint64_t count, const char *one, const char *many)
{
    g_autofree char *digits = text_count(count);
    return g_strjoin(" ", digits, count == 1 ? one : many, NULL);
}

void profile_print_wrapped(const struct profile_page *page, const char *indent, const char *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    terminal_append_indented(text, indent, words, &page->style);
    fputs(text->str, page->stream);
}

// `last` may be NULL.
static char *describe_time(const struct kernel_estimate *now, const struct profile_summary *last)
{
    g_autofree char *alone = microseconds_text(now->alone);
    g_autofree char *full = microseconds_text(now->on_full_card);
    if (!last || last->microseconds == 0)
        return g_strdup_printf("estimated %s, or %s on a full card%s", alone, full,
                               last ? "; new since the last run" : "");
    g_autofree char *change = profile_change_words(now->alone, last->microseconds);
    g_autofree char *full_change = profile_change_words(now->on_full_card, last->on_full_card);
    return g_strdup_printf("estimated %s (%s since the last run), or %s on a full card (%s)", alone,
                           g_str_equal(change, "the same") ? "unchanged" : change, full,
                           full_change);
}

static char *describe_bounds(const struct kernel_profile *kernel)
{
    const double *bounds = kernel->estimate.bounds;
    enum bound longest = kernel_bound_on_card(kernel);
    GString *text = g_string_new("bound by ");
    if (kernel_bound(kernel) == BOUND_LAUNCHES)
        g_string_append(text, "launches, then ");
    g_string_append(text, bound_words(longest));
    unsigned count = 0;
    for (unsigned bound = 0; bound < BOUND_LAUNCHES; bound++)
        if (bound != longest && bounds[bound] > CLOSE_BOUND * bounds[longest])
            g_string_append_printf(text, "%s%s",
                                   count++ ? ", " : " (close behind: ", bound_words(bound));
    g_string_append(text, count ? ")" : "");
    return g_string_free(text, FALSE);
}

static char *describe_occupancy(const struct profile *profile, const struct kernel_profile *kernel)
{
    const struct launch_model *model = &kernel->estimate.model;
    GString *text = g_string_new(NULL);
    if (model->registers)
        g_string_append_printf(text, "%u registers, ", model->registers);
    if (model->spilled_bytes)
        g_string_append_printf(text, "%u bytes spilled, ", model->spilled_bytes);
    g_string_append_printf(text, "occupancy %.0f%%", 100 * profile_occupancy(profile, kernel));
    double filled = 100 * profile_card_filled(profile, kernel);
    if (filled < 99.5)
        g_string_append_printf(text, ", but its blocks fill %s%.0f%% of the card",
                               filled < 1 ? "under " : "", MAX(filled, 1));
    return g_string_free(text, FALSE);
}

static void print_kernel(struct profile_page *page, unsigned index)
{
    const struct profile_report *report = page->report;
    const struct kernel_profile *kernel =
        &g_array_index(report->profile->kernels, struct kernel_profile, index);
    const struct profile_counts *counts = &kernel->launches.counts;
    g_autofree char *launches = profile_counted(counts->times, "launch", "launches");
    g_autofree char *threads =
        profile_counted(counts->threads / counts->times, "thread", "threads");
    g_autofree char *instructions = text_count(counts->instructions);
    fprintf(page->stream, "\n%s%s%s: %s of %s, %s warp instructions\n", page->style.bold,
            kernel->name, page->style.plain, launches, threads, instructions);

    g_autofree char *time = describe_time(
        &kernel->estimate, report->last_kernels ? &report->last_kernels[index] : NULL);
    g_autofree char *bounds = describe_bounds(kernel);
    g_autofree char *occupancy = describe_occupancy(report->profile, kernel);
    g_autofree char *limits = g_strjoin("; ", bounds, occupancy, NULL);
    profile_print_wrapped(page, "   ", time);
    profile_print_wrapped(page, "   ", limits);
    g_autofree char *multiply_adds = text_count(counts->tensor_multiply_adds);
    if (counts->tensor_multiply_adds)
        fprintf(page->stream, "   %s multiply-adds on tensor cores\n", multiply_adds);
    profile_print_lines(page, kernel);
}

static void print_host(struct profile_page *page)
{
    const struct profile *profile = page->report->profile;
    const struct profile_line *lines = (const void *)profile->host_lines->data;
    uint64_t launch_count = 0, copy_count = 0, copied_bytes = 0;
    for (unsigned i = 0; i < profile->kernels->len; i++)
        launch_count +=
            g_array_index(profile->kernels, struct kernel_profile, i).launches.counts.times;
    for (unsigned i = 0; i < profile->host_lines->len; i++) {
        bool crosses = lines[i].activity <= ACTIVITY_COPY_TO_HOST;
        copy_count += crosses ? lines[i].counts.times : 0;
        copied_bytes += crosses ? lines[i].counts.bytes : 0;
    }
    g_autofree char *launches = profile_counted(launch_count, "launch", "launches");
    g_autofree char *copies = profile_counted(copy_count, "copy", "copies");
    g_autofree char *bytes = g_format_size(copied_bytes);
    fprintf(page->stream, "\n%shost%s: %s, %s to or from the host (%s)\n", page->style.bold,
            page->style.plain, launches, copies, bytes);
    profile_print_lines(page, NULL);
}

static char *describe_remedy(const struct advice *advice)
{
    g_autofree char *saving = microseconds_text(advice->microseconds);
    if (advice->kind == ADVICE_DOUBLES && advice->share < 0.005)
        return g_strdup_printf("%s (Saves little on this card.)", advice->remedy);
    return g_strdup_printf("%s (Saves an estimated %s, %s%.0f%% of the run.)", advice->remedy,
                           saving, advice->share < 0.01 ? "under " : "",
                           CLAMP(100 * advice->share, 1, 99));
}

static void print_advice(const struct profile_page *page)
{
    const GArray *all = page->report->advice;
    if (all->len == 0) {
        fputs("\nThese counts show nothing that is worth changing.\n", page->stream);
        return;
    }
    const struct source_file *main_file = source_main(page->report->diagnosis->source);
    fprintf(page->stream, "\n%sMost worth changing%s\n", page->style.bold, page->style.plain);
    for (unsigned i = 0; i < MIN(all->len, SHOWN_ADVICE); i++) {
        const struct advice *advice = &g_array_index(all, struct advice, i);
        g_autofree char *path =
            text_printable((advice->location.file ? advice->location.file : main_file)->path);
        g_autofree char *line =
            advice->location.file ? g_strdup_printf(":%u", advice->location.line) : g_strdup("");
        g_autofree char *remedy = describe_remedy(advice);
        g_autofree char *number = g_strdup_printf("%u. ", i + 1);
        g_autofree char *problem = g_strdup_printf("%s%s%s:%s %s", page->style.bold, path, line,
                                                   page->style.plain, advice->problem);
        profile_print_wrapped(page, number, problem);
        profile_print_wrapped(page, "   ", remedy);
    }
    if (all->len < SHOWN_ADVICE)
        fputs("Nothing else would save much.\n", page->stream);
}

static void print_heading(const struct profile_page *page)
{
    const struct profile_report *report = page->report;
    g_autofree char *subject =
        report->case_name ? g_strdup_printf("case %s: %s", report->case_name, report->subject)
                          : g_strdup(report->subject);
    fprintf(page->stream, "%s%s: %s%s (simulator, %s)\n", page->style.bold, report->title,
            report->diagnosis->file, page->style.plain, subject);
    g_autofree char *card = card_model_words(&report->profile->card);
    fprintf(page->stream, "Times are estimates (%s).\n", card);
    if (page->detail != PROFILE_KERNELS)
        fputs("A line starts with its share of the kernel's time (for the host, of the run's).\n"
              "Counts are per warp. Global memory moves in sectors of 32 bytes.\n",
              page->stream);
}

void profile_print(FILE *stream, const struct profile_report *report, enum profile_detail detail)
{
    struct profile_page page = {stream, style_for(stream), report, .detail = detail};
    print_heading(&page);
    for (unsigned i = 0; i < report->profile->kernels->len; i++)
        print_kernel(&page, i);
    if (detail != PROFILE_KERNELS)
        print_host(&page);
    if (page.has_left_out)
        fprintf(stream, "\n%sprofile --all also shows what costs next to nothing.%s\n",
                page.style.faint, page.style.plain);
    profile_print_times(&page);
    print_advice(&page);
}
