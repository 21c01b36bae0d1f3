// The run's time beside its yardsticks, the advice, and what bounds each kernel.
#include <stdlib.h>

#include "grader/diagnosis/card_file.h"
#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

enum { OPEN_KERNELS = 2 };

// A bound under this share of the longest gets no bar.
static const double MINOR_BOUND = 0.02;
static const double MINOR_SAVING = 0.01;

static void add_bar(GString *page, double part, double whole)
{
    page_add(page, "<span class=\"bar\" style=\"width:%.1f%%\"></span>",
             100 * share_of(part, whole));
}

// The caller adds a note, and closes the paragraph and the card.
static void start_figure(GString *page, const char *name, double microseconds)
{
    page_add(page, "<div class=\"card\"><p class=\"faint\">%s</p><p class=\"figure\">", name);
    page_add_time(page, microseconds);
    g_string_append(page, "</p><p class=\"faint\">");
}

static void add_figures(GString *page, const struct profile *profile)
{
    double on_card = 0;
    uint64_t launches = 0;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        on_card += profile_kernel(profile, i)->estimate.on_card;
        launches += profile_kernel(profile, i)->launches.counts.times;
    }
    g_string_append(page, "<div class=\"parts figures\">\n");
    start_figure(page, "The whole run", profile->run.microseconds);
    page_add(page, "bound by %s</p></div>\n", bound_words(profile_bound(profile)));
    if (launches > 0) {
        start_figure(page, "Kernels on the card", on_card);
        page_add_counted(page, launches, "launch", "launches");
        g_string_append(page, ", L2 emptied</p></div>\n");
        start_figure(page, "Kernels on a full card", profile_summarise(profile).on_full_card);
        g_string_append(page, "kept busy by more of them</p></div>\n");
    }
    if (profile->run.copies_in + profile->run.copies_out > 0) {
        start_figure(page, "Copies", profile->run.copies_in + profile->run.copies_out);
        g_string_append(page, "to and from the host</p></div>\n");
    }
    g_autofree char *card = card_model_words(&profile->card);
    page_add(
        page,
        "</div>\n<p class=\"faint\">Every time on this page is an estimate for the %s. A "
        "model made it from the simulator's counts, and no GPU was timed. A small input leaves a "
        "card mostly idle, so the time on a full card says more about a large one.</p>\n",
        card);
}

static void add_ratio(GString *page, double ours, double theirs)
{
    if (ours <= 0 || theirs <= 0)
        return;
    double ratio = MAX(ours / theirs, theirs / ours);
    if (ratio < 1.005)
        g_string_append(page, "the same");
    else
        g_string_append_printf(page, "%.*f&times; %s", ratio < 10 ? 2 : 0, ratio,
                               ours > theirs ? "slower" : "faster");
}

// Against itself a run has no ratio: `ours` is then 0.
static void add_comparison(GString *page, double ours, double theirs, double longest)
{
    g_string_append(page, "<td class=\"number\">");
    if (theirs > 0)
        page_add_time(page, theirs);
    g_string_append(page, "</td><td class=\"track\">");
    if (theirs > 0)
        add_bar(page, theirs, longest);
    g_string_append(page, "</td><td class=\"ratio faint\">");
    add_ratio(page, ours, theirs);
    g_string_append(page, "</td>");
}

static void add_yardstick_notes(GString *page, const struct profile_report *report)
{
    struct profile_summary ours = profile_summarise(report->profile);
    for (unsigned i = 0; i < report->yardstick_count; i++) {
        const struct yardstick *other = &report->yardsticks[i];
        if (!other->note)
            continue;
        bool is_floor = other->kind == YARDSTICK_FLOOR;
        bool is_beaten = is_floor && (ours.on_full_card < other->summary.on_full_card ||
                                      ours.microseconds < other->summary.microseconds);
        g_autofree char *note = text_printable(other->note);
        page_add(page, "<p class=\"faint\">The %s%s %s.%s</p>\n", other->label,
                 is_floor ? ":" : " had", note,
                 is_beaten ? " Data that stay in L2, or are skipped, can beat it." : "");
    }
    for (unsigned i = 0; i < report->missing_count; i++) {
        g_autofree char *reason = text_printable(report->missing[i].reason);
        page_add(page, "<p class=\"faint\">%s is left out: %s.</p>\n", report->missing[i].label,
                 reason);
    }
}

static void add_yardsticks(GString *page, const struct profile_report *report)
{
    if (report->yardstick_count == 0)
        return;
    struct profile_summary ours = profile_summarise(report->profile), longest = ours;
    for (unsigned i = 0; i < report->yardstick_count; i++) {
        const struct profile_summary *theirs = &report->yardsticks[i].summary;
        longest.microseconds = MAX(longest.microseconds, theirs->microseconds);
        longest.on_full_card = MAX(longest.on_full_card, theirs->on_full_card);
    }
    g_string_append(page, "<div class=\"card scrolls\"><table id=\"yardsticks\">\n<tr><th></th>"
                          "<th colspan=\"2\">The whole run</th><th>This run is</th>"
                          "<th colspan=\"2\">Kernels on a full card</th><th>This run is</th></tr>\n"
                          "<tr class=\"leading\"><td>this run</td>");
    add_comparison(page, 0, ours.microseconds, longest.microseconds);
    add_comparison(page, 0, ours.on_full_card, longest.on_full_card);
    for (unsigned i = 0; i < report->yardstick_count; i++) {
        const struct profile_summary *theirs = &report->yardsticks[i].summary;
        g_autofree char *label = text_printable(report->yardsticks[i].label);
        page_add(page, "</tr>\n<tr><td>%s</td>", label);
        add_comparison(page, ours.microseconds, theirs->microseconds, longest.microseconds);
        add_comparison(page, ours.on_full_card, theirs->on_full_card, longest.on_full_card);
    }
    g_string_append(page, "</tr>\n</table></div>\n");
}

static void add_advice(GString *page, const struct profile_report *report,
                       const struct listing *listing)
{
    page_add_estimate_heading(page, report->profile, "advice", "Most worth changing");
    if (report->advice->len == 0)
        g_string_append(page, "<div class=\"card\"><p>The model finds no change that would save "
                              "much.</p></div>\n");
    for (unsigned i = 0; i < MIN(report->advice->len, SHOWN_ADVICE); i++) {
        const struct advice *advice = &g_array_index(report->advice, struct advice, i);
        page_add(page,
                 "<section class=\"card finding warning advice\"><p class=\"faint\"><span "
                 "class=\"chip\">%s</span> ",
                 advice_kind_name(advice->kind));
        if (advice->location.file)
            listing_add_link(page, listing, &advice->location);
        g_string_append(page, " <span class=\"points\">");
        if (advice->kind == ADVICE_DOUBLES && advice->share < MINOR_SAVING) {
            g_string_append(page, "saves little here, and much on other cards");
        } else {
            g_string_append(page, "saves about ");
            page_add_time(page, advice->microseconds);
            page_add(page, ", %.0f%% of the run", MIN(100 * share_of(advice->share, 1), 99));
        }
        g_string_append(page, "</span></p>\n<p class=\"message\">");
        page_add_sentence(page, advice->problem);
        g_string_append(page, "</p>\n<p>");
        page_add_sentence(page, advice->remedy);
        g_string_append(page, "</p></section>\n");
    }
}

struct bound_time {
    enum bound bound;
    double microseconds;
};

static int longer_first(const void *first, const void *second)
{
    const struct bound_time *a = first, *b = second;
    return a->microseconds != b->microseconds ? (a->microseconds < b->microseconds ? 1 : -1)
                                              : (int)a->bound - (int)b->bound;
}

static void add_bounds(GString *page, const struct kernel_profile *kernel)
{
    struct bound_time times[BOUND_LAUNCHES];
    for (unsigned bound = 0; bound < BOUND_LAUNCHES; bound++)
        times[bound] = (struct bound_time){bound, kernel->estimate.bounds[bound]};
    qsort(times, BOUND_LAUNCHES, sizeof *times, longer_first);
    g_string_append(page, "<div class=\"bounds\">\n");
    for (unsigned i = 0; i < BOUND_LAUNCHES; i++) {
        if (share_of(times[i].microseconds, times[0].microseconds) < MINOR_BOUND)
            break;
        page_add(page, "<div class=\"%s\"><span>%s</span><span class=\"track\">",
                 i == 0 ? "leading" : "", bound_words(times[i].bound));
        add_bar(page, times[i].microseconds, times[0].microseconds);
        g_string_append(page, "</span><span class=\"number\">");
        page_add_time(page, times[i].microseconds);
        g_string_append(page, "</span></div>\n");
    }
    g_string_append(page, "</div>\n");
}

static void add_kernel_facts(GString *page, const struct profile_report *report, unsigned index,
                             const struct listing *listing)
{
    const struct kernel_profile *kernel = profile_kernel(report->profile, index);
    const struct profile_counts *counts = &kernel->launches.counts;
    const struct kernel_estimate *estimate = &kernel->estimate;
    g_string_append(page, "<p class=\"faint\">");
    page_add_time(page, estimate->on_card);
    g_string_append(page, " on the card (");
    page_add_time(page, estimate->on_full_card);
    g_string_append(page, " on a full one) and ");
    page_add_time(page, estimate->bounds[BOUND_LAUNCHES]);
    g_string_append(page, " to launch");
    if (report->last_kernels && report->last_kernels[index].microseconds > 0) {
        g_string_append(page, " &middot; last run: ");
        page_add_time(page, report->last_kernels[index].microseconds);
        g_string_append(page, " in all");
    }
    g_string_append(page, "<br>");
    page_add_counted(page, counts->times, "launch", "launches");
    g_string_append(page, counts->times > 1 ? " of, on average, " : " of ");
    page_add_counted(page, counts->blocks / MAX(counts->times, 1), "block", "blocks");
    g_string_append(page, " of ");
    page_add_counted(page, counts->threads / MAX(counts->blocks, 1), "thread", "threads");
    if (estimate->model.registers)
        page_add(page, " &middot; %u registers", estimate->model.registers);
    page_add(page, " &middot; occupancy up to %.0f%%",
             100 * share_of(profile_occupancy(report->profile, kernel), 1));
    if (kernel->launches.location.file) {
        g_string_append(page, " &middot; ");
        listing_add_link(page, listing, &kernel->launches.location);
    }
    g_string_append(page, "</p>\n");
}

static void add_kernels(GString *page, const struct profile_report *report,
                        const struct listing *listing)
{
    const struct profile *profile = report->profile;
    if (profile->kernels->len == 0)
        return;
    page_add_estimate_heading(page, profile, "kernels", "Kernels");
    g_string_append(
        page, "<p class=\"faint\">The pale part of a kernel's bar is for launching it and waiting. "
              "Each bar under it is the time that one thing would take on the card if nothing else "
              "took any, so shorten the longest.</p>\n<div class=\"card\">\n");
    double longest = 0;
    for (unsigned i = 0; i < profile->kernels->len; i++)
        longest = MAX(longest, profile_kernel(profile, i)->estimate.alone);
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const struct kernel_profile *kernel = profile_kernel(profile, i);
        g_autofree char *name = kernel_short_name(kernel);
        unsigned longer = 0;
        for (unsigned other = 0; other < profile->kernels->len; other++) {
            double theirs = profile_kernel(profile, other)->estimate.alone;
            longer +=
                other < i ? theirs >= kernel->estimate.alone : theirs > kernel->estimate.alone;
        }
        page_add(page,
                 "<details class=\"kernel\"%s><summary><code title=\"%s\">%s</code><span "
                 "class=\"faint\">bound "
                 "by %s%s</span><span class=\"track\">",
                 longer < OPEN_KERNELS ? " open" : "", kernel->name, name,
                 kernel_bound(kernel) == BOUND_LAUNCHES ? "launches, then " : "",
                 bound_words(kernel_bound_on_card(kernel)));
        add_bar(page, kernel->estimate.on_card, longest);
        add_bar(page, kernel->estimate.bounds[BOUND_LAUNCHES], longest);
        g_string_append(page, "</span><b class=\"number\">");
        page_add_time(page, kernel->estimate.alone);
        g_string_append(page, "</b></summary>\n");
        add_kernel_facts(page, report, i, listing);
        add_bounds(page, kernel);
        g_string_append(page, "</details>\n");
    }
    g_string_append(page, "</div>\n");
}

void profile_add_summary(GString *page, const struct profile_report *report,
                         const struct listing *listing)
{
    page_add_estimate_heading(page, report->profile, "time", "Time");
    add_figures(page, report->profile);
    add_yardsticks(page, report);
    add_yardstick_notes(page, report);
    add_advice(page, report, listing);
    add_kernels(page, report, listing);
}
