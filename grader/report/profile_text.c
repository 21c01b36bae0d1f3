// A table for each kernel, one for the host, and then the advice.
#include "grader/report/profile.h"

#include <string.h>

#include "grader/report/terminal.h"
#include "grader/support/text.h"

enum { MAX_SOURCE_COLUMNS = 88, MINOR_SHARE = 200 };

struct page {
    FILE *stream;
    struct style style;
    const struct source_file *main_file;
    struct location latest;
    bool has_latest;
};

static double per(uint64_t part, uint64_t whole)
{
    return (double)part / (double)MAX(whole, 1);
}

static char *counted(uint64_t count, const char *one, const char *many)
{
    g_autofree char *digits = text_count(count);
    return g_strjoin(" ", digits, count == 1 ? one : many, NULL);
}

static void print_source(struct page *page, struct location location)
{
    if (page->has_latest && page->latest.file == location.file &&
        (!location.file || page->latest.line == location.line))
        return;
    if (location.file &&
        location.file != (page->has_latest ? page->latest.file : page->main_file)) {
        g_autofree char *path = text_printable(location.file->path);
        fprintf(page->stream, "   in %s:\n", path);
    }
    page->latest = location;
    page->has_latest = true;
    if (!location.file) {
        fprintf(page->stream, "%s      |%s (inside a library)\n", page->style.faint,
                page->style.plain);
        return;
    }
    const char *line = location.file->lines[location.line - 1];
    line += strspn(line, " \t");
    g_autofree char *shown =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_SOURCE_COLUMNS));
    fprintf(page->stream, "%s%5u |%s %s\n", page->style.faint, location.line, page->style.plain,
            shown);
}

static char *describe_cost(const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    g_autofree char *busiest = text_count(counts->busiest_word);
    g_autofree char *threads = counted(counts->threads, "update", "updates");
    g_autofree char *sectors = counted(counts->sectors, "sector", "sectors");
    g_autofree char *conflicts = counted(
        counts->passes - MIN(counts->passes, counts->needed_passes), "conflict", "conflicts");
    switch (line->activity) {
    case ACTIVITY_GLOBAL_LOAD:
    case ACTIVITY_GLOBAL_STORE:
        return g_strdup_printf("%s, %.0f%% of their bytes used", sectors,
                               100 * per(counts->bytes, counts->sectors * SECTOR_BYTES));
    case ACTIVITY_GLOBAL_ATOMIC:
        return g_strdup_printf("%s, %s at the busiest word", threads, busiest);
    case ACTIVITY_SHARED_LOAD:
    case ACTIVITY_SHARED_STORE:
    case ACTIVITY_SHARED_ATOMIC:
        if (counts->passes == counts->needed_passes)
            return g_strdup("no bank conflicts");
        return g_strdup_printf("%s, %.1f-way on average", conflicts,
                               per(counts->passes, counts->needed_passes));
    case ACTIVITY_BRANCH:
        return g_strdup_printf("%.0f%% divergent", 100 * per(counts->divergent, counts->times));
    default:
        return g_format_size(counts->bytes);
    }
}

static void print_line(struct page *page, const struct profile_line *line)
{
    g_autofree char *name = g_strdelimit(g_strdup(activity_name(line->activity)), "_", ' ');
    g_autofree char *times = text_count(line->counts.times);
    g_autofree char *cost = describe_cost(line);
    print_source(page, line->location);
    fprintf(page->stream, "        %-14s %11s x  %s\n", name, times, cost);
}

static uint64_t effort(const struct profile_line *line)
{
    return line->counts.sectors + line->counts.passes + line->counts.divergent;
}

// Returns how many lines it left out.
static unsigned print_kernel(struct page *page, const struct kernel_profile *kernel, bool shows_all)
{
    const struct profile_counts *counts = &kernel->launches.counts;
    g_autofree char *launches = counted(counts->times, "launch", "launches");
    g_autofree char *threads = counted(counts->threads / counts->times, "thread", "threads");
    g_autofree char *instructions = text_count(counts->instructions);
    fprintf(page->stream, "\n%s%s%s: %s of %s, %s warp instructions\n", page->style.bold,
            kernel->name, page->style.plain, launches, threads, instructions);
    g_autofree char *multiply_adds = text_count(counts->tensor_multiply_adds);
    if (counts->tensor_multiply_adds)
        fprintf(page->stream, "        %s multiply-adds on tensor cores\n", multiply_adds);

    const struct profile_line *lines = (const void *)kernel->lines->data;
    uint64_t total = 0;
    for (unsigned i = 0; i < kernel->lines->len; i++)
        total += effort(&lines[i]);
    unsigned left_out = 0;
    page->has_latest = false;
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        if (lines[i].activity > ACTIVITY_BRANCH)
            continue;
        if (shows_all || effort(&lines[i]) > total / MINOR_SHARE)
            print_line(page, &lines[i]);
        else
            left_out++;
    }
    return left_out;
}

static void print_host(struct page *page, const struct profile *profile)
{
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
    g_autofree char *launches = counted(launch_count, "launch", "launches");
    g_autofree char *copies = counted(copy_count, "copy", "copies");
    g_autofree char *bytes = g_format_size(copied_bytes);
    fprintf(page->stream, "\n%shost%s: %s, %s to or from the host (%s)\n", page->style.bold,
            page->style.plain, launches, copies, bytes);
    page->has_latest = false;
    for (unsigned i = 0; i < profile->host_lines->len; i++)
        print_line(page, &lines[i]);
}

static void print_advice(struct page *page, const struct profile *profile)
{
    g_autoptr(GArray) all = profile_advise(profile, NULL);
    if (all->len == 0) {
        fputs("\nThese counts show nothing that is worth changing.\n", page->stream);
        return;
    }
    fprintf(page->stream, "\n%sMost worth changing%s\n", page->style.bold, page->style.plain);
    for (unsigned i = 0; i < MIN(all->len, SHOWN_ADVICE); i++) {
        const struct advice *advice = &g_array_index(all, struct advice, i);
        g_autofree char *path =
            text_printable((advice->location.file ? advice->location.file : page->main_file)->path);
        g_autofree char *line =
            advice->location.file ? g_strdup_printf(":%u", advice->location.line) : g_strdup("");
        g_autofree char *remedy = g_strdup_printf("%s (Roughly %.0f%% of the time.)",
                                                  advice->remedy, MIN(100 * advice->share, 99));
        g_autoptr(GString) text = g_string_new(NULL);
        terminal_append_indented(text, "   ", remedy, &page->style);
        fprintf(page->stream, "%u. %s%s%s:%s %s\n%s", i + 1, page->style.bold, path, line,
                page->style.plain, advice->problem, text->str);
    }
    if (all->len < SHOWN_ADVICE)
        fputs("Nothing else would save much.\n", page->stream);
}

void profile_print(FILE *stream, const struct result *result, const struct case_result *profiled,
                   bool shows_all)
{
    struct page page = {
        stream, style_for(stream), source_main(result->diagnosis.source), {0}, false};
    const struct profile *profile = profiled->profile;
    fprintf(stream, "%s%s: %s%s (simulator, case %s: %s)\n", page.style.bold, result->set->name,
            result->diagnosis.file, page.style.plain, profiled->test_case->name,
            profiled->test_case->description);
    fputs("Counts are per warp. Global memory moves in sectors of 32 bytes.\n", stream);

    unsigned left_out = 0;
    for (unsigned i = 0; i < profile->kernels->len; i++)
        left_out += print_kernel(&page, &g_array_index(profile->kernels, struct kernel_profile, i),
                                 shows_all);
    print_host(&page, profile);
    if (left_out > 0)
        fprintf(stream, "\n%s--all also shows what costs next to nothing.%s\n", page.style.faint,
                page.style.plain);
    print_advice(&page, profile);
}
