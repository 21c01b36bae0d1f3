// Each line of the source with its share of the time, and under it what it did.
#include <string.h>

#include "grader/report/profile_text.h"
#include "grader/support/text.h"

enum { MAX_SOURCE_COLUMNS = 88, MINOR_SHARE = 200 };

static const double COSTLY_SHARE = 0.03; // of a kernel's time

static double per(uint64_t part, uint64_t whole)
{
    return (double)part / (double)MAX(whole, 1);
}

static void print_source(struct profile_page *page, const struct line_group *group, double whole)
{
    const struct style *style = &page->style;
    struct location location = group->lines->location;
    if (location.file && location.file != page->file) {
        g_autofree char *path = text_printable(location.file->path);
        fprintf(page->stream, "   in %s:\n", path);
    }
    page->file = location.file;
    fprintf(page->stream, "%4.0f%%%s", whole > 0 ? MIN(100 * group->microseconds / whole, 100) : 0,
            style->faint);
    if (!location.file) {
        fprintf(page->stream, "      |%s (%s)\n", style->plain,
                group->lines->activity == ACTIVITY_SPILLS ? "added by the compiler"
                                                          : "inside a library");
        return;
    }
    const char *line = location.file->lines[location.line - 1];
    line += strspn(line, " \t");
    g_autofree char *shown =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_SOURCE_COLUMNS));
    fprintf(page->stream, "%5u |%s %s\n", location.line, style->plain, shown);
}

static char *describe_host_cost(const struct profile_line *line)
{
    g_autofree char *size = g_format_size(line->counts.bytes);
    g_autofree char *time = microseconds_text(line->microseconds);
    return g_strjoin(", ", size, line->microseconds > 0 ? time : NULL, NULL);
}

static char *describe_cost(const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    g_autofree char *busiest = text_count(counts->busiest_word);
    g_autofree char *threads = profile_counted(counts->threads, "update", "updates");
    g_autofree char *sectors = profile_counted(counts->sectors, "sector", "sectors");
    g_autofree char *conflicts = profile_counted(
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
    case ACTIVITY_DOUBLES:
        return g_strdup("instructions in double precision");
    case ACTIVITY_LOCAL:
        return g_strdup("accesses to a thread's own arrays");
    case ACTIVITY_SPILLS:
        return g_strdup("accesses to registers that did not fit");
    case ACTIVITY_ARITHMETIC:
        return g_strdup("instructions");
    default:
        return describe_host_cost(line);
    }
}

static void print_row(const struct profile_page *page, const struct profile_line *line)
{
    g_autofree char *name = g_strdelimit(g_strdup(activity_name(line->activity)), "_", ' ');
    g_autofree char *times = text_count(line->counts.times);
    g_autofree char *cost = describe_cost(line);
    fprintf(page->stream, "             %-14s %11s x  %s\n", name, times, cost);
}

static uint64_t effort(const struct profile_line *line)
{
    return line->counts.sectors + line->counts.passes + line->counts.divergent;
}

// What all the lines of a kernel, or of the host, come to.
struct line_totals {
    double microseconds;
    uint64_t effort;
};

static bool is_shown(const struct profile_page *page, const struct profile_line *line,
                     const struct line_group *group, struct line_totals totals)
{
    if (page->detail == PROFILE_ALL_LINES || line->activity > ACTIVITY_LAUNCH)
        return true;
    bool is_smooth = line->counts.passes > 0 && line->counts.passes == line->counts.needed_passes;
    if (is_smooth)
        return line->microseconds > COSTLY_SHARE * totals.microseconds;
    if (effort(line) > totals.effort / MINOR_SHARE)
        return true;
    // Nearly every line has some arithmetic, and the end of every loop a branch.
    if (line->activity == ACTIVITY_ARITHMETIC || line->activity == ACTIVITY_BRANCH)
        return line->microseconds > COSTLY_SHARE * totals.microseconds &&
               line->microseconds > group->microseconds / 2;
    return line->microseconds > totals.microseconds / MINOR_SHARE;
}

static void print_group(struct profile_page *page, const struct line_group *group,
                        struct line_totals totals)
{
    bool has_source = group->microseconds > COSTLY_SHARE * totals.microseconds;
    for (unsigned i = 0; i < group->count; i++)
        has_source |= is_shown(page, &group->lines[i], group, totals);
    if (has_source)
        print_source(page, group, totals.microseconds);
    for (unsigned i = 0; i < group->count; i++) {
        if (is_shown(page, &group->lines[i], group, totals))
            print_row(page, &group->lines[i]);
        else
            page->has_left_out = true;
    }
}

void profile_print_lines(struct profile_page *page, const struct kernel_profile *kernel)
{
    const struct profile *profile = page->report->profile;
    const GArray *lines = kernel ? kernel->lines : profile->host_lines;
    struct line_totals totals = {.microseconds =
                                     kernel ? kernel->estimate.on_card : profile->run.microseconds};
    for (unsigned i = 0; i < lines->len; i++)
        totals.effort += effort(&g_array_index(lines, struct profile_line, i));
    page->file = source_main(page->report->diagnosis->source);
    for (unsigned i = 0; i < lines->len && page->detail != PROFILE_KERNELS;) {
        struct line_group group = line_group_at(lines, i);
        print_group(page, &group, totals);
        i += group.count;
    }
}
