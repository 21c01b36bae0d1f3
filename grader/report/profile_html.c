#include "grader/report/profile_html.h"

#include "grader/diagnosis/card_file.h"
#include "grader/render/html.h"
#include "grader/render/page.h"

char *profile_to_html(const struct profile_report *report)
{
    g_autofree char *title = g_strdup_printf("%s: %s", report->title, report->diagnosis->file);
    g_autofree char *time = microseconds_text(report->profile->run.microseconds);
    g_autofree char *card = card_model_words(&report->profile->card);
    g_autofree char *estimate = g_strdup_printf("an estimated %s on %s", time, card);
    GString *page = page_start(title);
    struct listing listing = listing_new(report->diagnosis);
    html_add_header(page, report->diagnosis,
                    &(struct page_header){report->title, report->subject, "profiled", estimate});
    listing_add_files(page, &listing);
    html_add_footer(page, report->diagnosis, "Profiled");
    listing_clear(&listing);
    return page_finish(page);
}
