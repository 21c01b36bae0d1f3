// The page reads from the top: how long and why, what to change, and then the evidence.
#include "grader/report/profile_html.h"

#include <string.h>

#include "grader/diagnosis/card_file.h"
#include "grader/render/html.h"
#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

double share_of(double part, double whole)
{
    return part > 0 && whole > 0 ? MIN(part / whole, 1) : 0;
}

void page_add_counted(GString *page, uint64_t count, const char *one, const char *many)
{
    g_autofree char *digits = text_count(count);
    page_add(page, "%s %s", digits, count == 1 ? one : many);
}

void page_add_time(GString *page, double microseconds)
{
    g_autofree char *text = microseconds_text(MAX(microseconds, 0));
    g_string_append(page, microseconds > 0 && microseconds < 0.005 ? "&lt;0.01 µs" : text);
}

void page_add_estimate_heading(GString *page, const struct profile *profile, const char *id,
                               const char *title)
{
    g_autofree char *card = card_model_words(&profile->card);
    page_add(page, "<h2 id=\"%s\">%s <span class=\"faint\">estimated for %s</span></h2>\n", id,
             title, card);
}

// Namespaces go first. The instances of a template differ at the end, so the middle goes next.
char *kernel_short_name(const struct kernel_profile *kernel)
{
    enum { LONGEST = 30 };
    const char *name = kernel->name;
    const char *scope = g_strrstr_len(name, (gssize)strcspn(name, "<"), "::");
    if (scope && g_utf8_strlen(name, -1) > LONGEST)
        name = scope + strlen("::");
    long length = g_utf8_strlen(name, -1);
    if (length <= LONGEST)
        return g_strdup(name);
    g_autofree char *start = g_utf8_substring(name, 0, LONGEST / 2 - 1);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(name, length - LONGEST / 2), NULL);
}

const char *activity_words(enum activity activity)
{
    static const char *const words[ACTIVITY_COUNT] = {
        [ACTIVITY_GLOBAL_LOAD] = "global load",
        [ACTIVITY_GLOBAL_STORE] = "global store",
        [ACTIVITY_GLOBAL_ATOMIC] = "global atomic",
        [ACTIVITY_SHARED_LOAD] = "shared load",
        [ACTIVITY_SHARED_STORE] = "shared store",
        [ACTIVITY_SHARED_ATOMIC] = "shared atomic",
        [ACTIVITY_BRANCH] = "branch",
        [ACTIVITY_DOUBLES] = "double precision",
        [ACTIVITY_LOCAL] = "local memory",
        [ACTIVITY_SPILLS] = "spilled registers",
        [ACTIVITY_ARITHMETIC] = "other instructions",
        [ACTIVITY_LAUNCH] = "kernel",
        [ACTIVITY_COPY_TO_DEVICE] = "copy to device",
        [ACTIVITY_COPY_TO_HOST] = "copy to host",
        [ACTIVITY_COPY_ON_DEVICE] = "copy on device",
        [ACTIVITY_MEMSET] = "memset",
        [ACTIVITY_ALLOCATION] = "allocation",
    };
    return words[activity];
}

char *profile_to_html(const struct profile_report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    g_autofree char *title = g_strdup_printf("%s: %s", report->title, diagnosis->file);
    GString *page = page_start_profile(title);
    struct listing listing = listing_new(diagnosis);
    html_add_header(
        page, diagnosis,
        &(struct page_header){report->title, report->subject, "profiled", "in this run"});
    profile_add_summary(page, report, &listing);
    profile_add_rooflines(page, report->profile);
    profile_add_timeline(page, report->profile);
    profile_add_source(page, report->profile, &listing);
    html_add_findings(page, &listing);
    html_add_footer(page, diagnosis, "Profiled");
    listing_clear(&listing);
    return page_finish(page);
}
