// The source, shaded by each line's time. A line that touches memory opens to show one warp's
// addresses: it is a <details>, so the mouse and the keyboard work with no script.
#include <inttypes.h>
#include <math.h>

#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

// A picture takes up to 20 kB.
enum { MAX_OPENING_LINES = 150, MAX_PICTURES_OF_LINE = 6, COSTLIEST_LINES = 5 };

// If the host has this much of the time, the reader may leave it out of the shading.
static const double NOTABLE_HOST = 0.2;
static const double LEAST_SHOWN_SHARE = 0.0005;

struct line_part {
    const struct profile_line *line;
    const struct kernel_profile *kernel; // NULL on the host
};

struct cost {
    double all, in_kernels;
};

struct source_line {
    struct location location;
    struct cost cost;
    double of_samples; // the time of its parts that have one
    GArray *parts;     // struct line_part
    bool has_sample, opens, is_open;
};

struct shading {
    const struct profile *profile;
    const struct listing *listing;
    GHashTable *by_text; // from the address of a line's text to its struct source_line
    GPtrArray *lines;
    struct cost total, hottest;
    double in_libraries, in_spills;
};

static bool has_sample(const struct profile_line *line)
{
    return line->activity <= ACTIVITY_SHARED_ATOMIC && line->sample.lanes != 0;
}

static void source_line_free(void *line)
{
    g_array_unref(((struct source_line *)line)->parts);
    g_free(line);
}

static void add_part(struct shading *shading, struct line_part part)
{
    struct location location = part.line->location;
    double time = MAX(part.line->microseconds, 0), in_kernel = part.kernel ? time : 0;
    shading->total.all += time;
    shading->total.in_kernels += in_kernel;
    if (!location.file || part.line->activity == ACTIVITY_SPILLS) {
        *(part.line->activity == ACTIVITY_SPILLS ? &shading->in_spills : &shading->in_libraries) +=
            time;
        return;
    }
    char **key = &location.file->lines[location.line - 1];
    struct source_line *line = g_hash_table_lookup(shading->by_text, key);
    if (!line) {
        line = g_new(struct source_line, 1);
        *line = (struct source_line){location, .parts = g_array_new(FALSE, FALSE, sizeof part)};
        g_hash_table_insert(shading->by_text, key, line);
        g_ptr_array_add(shading->lines, line);
    }
    g_array_append_val(line->parts, part);
    line->cost.all += time;
    line->cost.in_kernels += in_kernel;
    line->of_samples += has_sample(part.line) ? time : 0;
    line->has_sample |= has_sample(part.line);
    shading->hottest.all = MAX(shading->hottest.all, line->cost.all);
    shading->hottest.in_kernels = MAX(shading->hottest.in_kernels, line->cost.in_kernels);
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int costlier_part_first(const void *a, const void *b)
{
    return descending(((const struct line_part *)a)->line->microseconds,
                      ((const struct line_part *)b)->line->microseconds);
}

static int costlier_line_first(const void *a, const void *b)
{
    return descending((*(struct source_line *const *)a)->cost.all,
                      (*(struct source_line *const *)b)->cost.all);
}

static int costlier_samples_first(const void *a, const void *b)
{
    return descending((*(struct source_line *const *)a)->of_samples,
                      (*(struct source_line *const *)b)->of_samples);
}

// Returns how many lines have a sample.
static unsigned find_lines(struct shading *shading)
{
    const struct profile *profile = shading->profile;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const struct kernel_profile *kernel = profile_kernel(profile, i);
        for (unsigned j = 0; j < kernel->lines->len; j++)
            add_part(shading, (struct line_part){
                                  &g_array_index(kernel->lines, struct profile_line, j), kernel});
    }
    for (unsigned i = 0; i < profile->host_lines->len; i++)
        add_part(shading, (struct line_part){
                              &g_array_index(profile->host_lines, struct profile_line, i), NULL});

    unsigned sampled = 0;
    g_ptr_array_sort(shading->lines, costlier_samples_first);
    for (unsigned i = 0; i < shading->lines->len; i++) {
        struct source_line *line = shading->lines->pdata[i];
        g_array_sort(line->parts, costlier_part_first);
        line->opens = line->has_sample && sampled < MAX_OPENING_LINES;
        line->is_open = line->has_sample && sampled == 0;
        sampled += line->has_sample;
    }
    g_ptr_array_sort(shading->lines, costlier_line_first);
    return sampled;
}

static void add_share(GString *page, const char *class, double part, double whole)
{
    double share = share_of(part, whole);
    page_add(page, "<span class=\"share %s\">", class);
    if (share >= LEAST_SHOWN_SHARE)
        g_string_append_printf(page, "%.*f%%", share < 0.0995, 100 * share);
    g_string_append(page, "</span>");
}

// The root keeps a line with a tenth of the hottest one's time from looking free.
static double heat_of(double time, double hottest)
{
    return pow(share_of(time, hottest), 0.7);
}

// The attributes that shade a line and explain it, and what stands in it before its code.
static void add_shade(GString *page, const struct shading *shading, const struct source_line *line)
{
    page_add(page, " style=\"--all:%.3f;--kernels:%.3f\" title=\"",
             heat_of(line->cost.all, shading->hottest.all),
             heat_of(line->cost.in_kernels, shading->hottest.in_kernels));
    double times[ACTIVITY_COUNT] = {0};
    for (unsigned i = 0; i < line->parts->len; i++) {
        const struct profile_line *part = g_array_index(line->parts, struct line_part, i).line;
        times[part->activity] += part->microseconds;
    }
    g_string_append(page, "An estimated ");
    page_add_time(page, line->cost.all);
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        if (share_of(times[activity], line->cost.all) >= 0.005)
            page_add(page, "\n%s: %.0f%%", activity_words(activity),
                     100 * share_of(times[activity], line->cost.all));
    }
    page_add(page, "\"><span>%u</span>", line->location.line);
    add_share(page, "of-all", line->cost.all, shading->total.all);
    add_share(page, "of-kernels", line->cost.in_kernels, shading->total.in_kernels);
}

static void add_picture(GString *page, const struct line_part *part)
{
    const struct profile_line *line = part->line;
    const struct warp_sample *sample = &line->sample;
    bool is_global = line->activity < ACTIVITY_SHARED_LOAD;
    page_add(page,
             "<figure class=\"warp\"><p class=\"faint\"><span class=\"chip\">%s</span> "
             "<code>%s</code>, block %" PRIu64 ", warp %" PRIu32 ": ",
             activity_words(line->activity), part->kernel->name, sample->block, sample->warp);
    page_add_counted(page, (unsigned)__builtin_popcount(sample->lanes), "lane", "lanes");
    g_string_append(page, " of ");
    page_add_counted(page, sample->bytes, "byte", "bytes");
    if (line->counts.times > 1) {
        g_autofree char *times = text_count(line->counts.times);
        page_add(page, ". The costliest of %s; the mean is %.1f %s", times,
                 (double)(is_global ? line->counts.sectors : line->counts.passes) /
                     (double)line->counts.times,
                 is_global ? "sectors" : "passes");
    }
    g_string_append(page, ".</p>\n");
    if (!(is_global ? profile_add_sectors(page, sample)
                    : profile_add_banks(page, sample, line->activity)))
        g_string_append(page, "<p>Its addresses cannot be drawn.</p>\n");
    g_string_append(page, "</figure>\n");
}

// Kernels that share a line often do the same there.
static bool looks_alike(const struct profile_line *a, const struct profile_line *b)
{
    return a->activity == b->activity && a->sample.cost == b->sample.cost &&
           a->sample.bytes == b->sample.bytes && a->sample.lanes == b->sample.lanes;
}

static void add_pictures(GString *page, const struct source_line *line)
{
    const struct profile_line *shown[MAX_PICTURES_OF_LINE];
    unsigned count = 0, left_out = 0;
    for (unsigned i = 0; i < line->parts->len; i++) {
        const struct line_part *part = &g_array_index(line->parts, struct line_part, i);
        bool is_new = part->kernel && has_sample(part->line);
        for (unsigned j = 0; j < count; j++)
            is_new &= !looks_alike(shown[j], part->line);
        if (is_new && count < MAX_PICTURES_OF_LINE) {
            shown[count++] = part->line;
            add_picture(page, part);
        } else {
            left_out += is_new;
        }
    }
    if (left_out > 0)
        page_add(page, "<p class=\"warp faint\">Cheaper accesses that are not drawn: %u.</p>\n",
                 left_out);
}

static void add_line(GString *page, const struct shading *shading, unsigned file, unsigned number,
                     const struct source_line *line)
{
    bool opens = line && line->opens;
    if (opens)
        g_string_append(page, line->is_open ? "<details open>" : "<details>");
    page_add(page, "<%s class=\"line\" id=\"line-%u-%u\"", opens ? "summary" : "div", file, number);
    if (line)
        add_shade(page, shading, line);
    else
        page_add(page, "><span>%u</span><span class=\"share\"></span>", number);
    g_string_append_printf(page, "<code>%s</code></%s>\n",
                           ((char **)shading->listing->files->pdata[file])[number - 1],
                           opens ? "summary" : "div");
    if (opens) {
        add_pictures(page, line);
        g_string_append(page, "</details>\n");
    }
}

static void add_file(GString *page, const struct shading *shading, unsigned index)
{
    const struct source_file *file = shading->listing->diagnosis->source->files->pdata[index];
    g_autoptr(GString) lines = g_string_new(NULL);
    struct cost cost = {0};
    bool is_open = index == 0;
    for (unsigned number = 1; number <= file->line_count; number++) {
        const struct source_line *line =
            g_hash_table_lookup(shading->by_text, &file->lines[number - 1]);
        bool follows_last_newline = number == file->line_count && !*file->lines[number - 1];
        if (line || (number <= MAX_LISTED_LINES && !follows_last_newline))
            add_line(lines, shading, index, number, line);
        if (line) {
            cost.all += line->cost.all;
            cost.in_kernels += line->cost.in_kernels;
            is_open |= line->is_open || share_of(cost.all, shading->total.all) > 0.01;
        }
    }
    g_autofree char *path = text_printable(file->path);
    page_add(page, "<details class=\"card file\"%s><summary><code>%s</code> ",
             is_open ? " open" : "", path);
    add_share(page, "of-all", cost.all, shading->total.all);
    add_share(page, "of-kernels", cost.in_kernels, shading->total.in_kernels);
    g_string_append_printf(page, "</summary>\n<div class=\"source\">\n%s</div>\n", lines->str);
    if (file->line_count > MAX_LISTED_LINES)
        page_add(page, "<p class=\"faint\">After line %d, only lines that ran are shown.</p>\n",
                 MAX_LISTED_LINES);
    g_string_append(page, "</details>\n");
}

static void add_elsewhere(GString *page, const struct shading *shading, double time,
                          const char *where)
{
    double share = share_of(time, shading->total.all);
    if (MAX(share, share_of(time, shading->total.in_kernels)) < LEAST_SHOWN_SHARE)
        return;
    g_string_append(page, " <b>");
    page_add_time(page, time);
    g_string_append_printf(page, " (%.*f%%) %s</b>", share < 0.0995, 100 * share, where);
}

static void add_introduction(GString *page, const struct shading *shading, unsigned sampled)
{
    g_string_append(page, "<p class=\"faint\">Each line has its share of the ");
    page_add_time(page, shading->total.all);
    g_string_append(page, " that kernels, copies and allocations add up to, without launching. "
                          "Work that hides behind something slower costs next to nothing.");
    add_elsewhere(page, shading, shading->in_libraries, "lies in libraries, or has no line.");
    add_elsewhere(page, shading, shading->in_spills,
                  "goes to spilled registers, which have no line.");
    if (sampled > 0)
        g_string_append(page, " Choose a line with a &#x25B8; to see one warp's addresses.");
    if (sampled > MAX_OPENING_LINES)
        page_add(page, " Only the %d costliest have one.", MAX_OPENING_LINES);

    g_string_append(page, "</p>\n<div class=\"controls\"><span id=\"costliest\">");
    for (unsigned i = 0; i < MIN(shading->lines->len, COSTLIEST_LINES); i++) {
        const struct source_line *line = shading->lines->pdata[i];
        double share = share_of(line->cost.all, shading->total.all);
        if (share < 0.02)
            break;
        g_string_append(page, i == 0 ? "Costliest: " : " &middot; ");
        listing_add_link(page, shading->listing, &line->location);
        page_add(page, "&nbsp;%.0f%%", 100 * share);
    }
    g_string_append(page, "</span>");
    if (shading->total.in_kernels > 0 &&
        share_of(shading->total.in_kernels, shading->total.all) < 1 - NOTABLE_HOST)
        g_string_append(page, "<span class=\"choices\">Shares of <label><input type=\"radio\" "
                              "name=\"shares\" checked>everything</label> <label><input "
                              "type=\"radio\" name=\"shares\" id=\"only-kernels\">kernels "
                              "alone</label></span>");
    g_string_append(page, "</div>\n");
}

void profile_add_source(GString *page, const struct profile *profile, const struct listing *listing)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(source_line_free);
    struct shading shading = {profile, listing, by_text, .lines = lines};
    unsigned sampled = find_lines(&shading);
    page_add_estimate_heading(page, profile, "source", "Source");
    g_string_append(page, "<section class=\"shaded\">\n");
    add_introduction(page, &shading, sampled);
    for (unsigned index = 0; index < listing->files->len; index++)
        add_file(page, &shading, index);
    g_string_append(page, "</section>\n");
}
