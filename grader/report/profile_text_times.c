// The loop of tuning as one table: this run, the last, the reference files and the floor.
#include "grader/diagnosis/card_file.h"
#include "grader/report/profile_text.h"

enum { LABEL_COLUMNS = 16, TIME_COLUMNS = 10, CHANGE_COLUMNS = 13, FULL_TIME_COLUMNS = 14 };

char *profile_change_words(double now, double other)
{
    if (now <= 0 || other <= 0)
        return g_strdup("");
    double factor = MAX(now, other) / MIN(now, other);
    const char *direction = now < other ? "faster" : "slower";
    if (factor < 1.005)
        return g_strdup("the same");
    if (factor < 1.495)
        return g_strdup_printf("%.0f%% %s", 100 * (factor - 1), direction);
    return g_strdup_printf("%.*fx %s", factor < 9.95, factor, direction);
}

// printf would count the bytes of µ.
static void append_time(GString *row, double microseconds, int columns)
{
    g_autofree char *time = microseconds > 0 ? microseconds_text(microseconds) : g_strdup("");
    g_string_append_printf(row, " %*s%s", MAX(columns - (int)g_utf8_strlen(time, -1), 0), "", time);
}

static void append_change(GString *row, const struct style *style, const struct yardstick *other,
                          double ours, double theirs)
{
    g_autofree char *words = profile_change_words(ours, theirs);
    bool has_changed = other->kind == YARDSTICK_LAST_RUN && g_ascii_isdigit(*words);
    g_string_append_printf(row, "  %s%-*s%s",
                           !has_changed    ? ""
                           : ours < theirs ? style->green
                                           : style->red,
                           CHANGE_COLUMNS, words, has_changed ? style->plain : "");
}

static void print_row(const struct profile_page *page, const struct yardstick *other,
                      struct profile_summary ours)
{
    const struct profile_summary *theirs = &other->summary;
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "  %-*s", LABEL_COLUMNS, other->label);
    append_time(row, theirs->microseconds, TIME_COLUMNS);
    append_change(row, &page->style, other, ours.microseconds, theirs->microseconds);
    append_time(row, theirs->on_full_card, FULL_TIME_COLUMNS);
    append_change(row, &page->style, other, ours.on_full_card, theirs->on_full_card);
    fprintf(page->stream, "%s\n", g_strchomp(row->str));
}

static void print_note(const struct profile_page *page, const struct yardstick *other,
                       struct profile_summary ours)
{
    bool is_beaten =
        other->kind == YARDSTICK_FLOOR && (ours.on_full_card < other->summary.on_full_card ||
                                           ours.microseconds < other->summary.microseconds);
    g_autofree char *text = g_strdup_printf(
        "The %s%s %s.%s", other->label, other->kind == YARDSTICK_FLOOR ? ":" : " had", other->note,
        is_beaten ? " Data that stay in L2, or are skipped, can beat it." : "");
    profile_print_wrapped(page, "  ", text);
}

static void print_notes(const struct profile_page *page, struct profile_summary ours)
{
    const struct profile_report *report = page->report;
    fputs(page->style.faint, page->stream);
    fputs("  A small input leaves a card mostly idle. \"On a full card\" is the kernels' time\n"
          "  without launches, copies or idling: a guide to what counts on a large input.\n",
          page->stream);
    for (unsigned i = 0; i < report->yardstick_count; i++)
        if (report->yardsticks[i].note)
            print_note(page, &report->yardsticks[i], ours);
    for (unsigned i = 0; i < report->missing_count; i++)
        fprintf(page->stream, "  %s is left out: %s.\n", report->missing[i].label,
                report->missing[i].reason);
    fputs(page->style.plain, page->stream);
}

void profile_print_times(const struct profile_page *page)
{
    const struct profile_report *report = page->report;
    struct profile_summary ours = profile_summarise(report->profile);
    g_autofree char *card = card_model_words(&report->profile->card);
    fprintf(page->stream, "\n%sEstimated time%s (%s): the run is bound by %s\n", page->style.bold,
            page->style.plain, card, bound_words(profile_bound(report->profile)));
    const char *change = report->yardstick_count ? "yours is" : "";
    fprintf(page->stream, "  %*s %*s  %-*s %*s%s%s\n", LABEL_COLUMNS, "", TIME_COLUMNS, "whole run",
            CHANGE_COLUMNS, change, FULL_TIME_COLUMNS, "on a full card", *change ? "  " : "",
            change);
    print_row(page, &(struct yardstick){"this run", .summary = ours}, (struct profile_summary){0});
    for (unsigned i = 0; i < report->yardstick_count; i++)
        print_row(page, &report->yardsticks[i], ours);
    print_notes(page, ours);
}
