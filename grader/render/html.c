#include "grader/render/html.h"

#include <inttypes.h>
#include <string.h>

#include "grader/render/page.h"

// Of what one run, or the compiler, printed.
enum { MAX_SHOWN_BYTES = 32 << 10 };

void html_add_header(GString *page, const struct diagnosis *diagnosis,
                     const struct page_header *header)
{
    page_add(page, "<header>\n<div><h1>%s <span>%s</span></h1>\n<p class=\"faint\"><code>%s</code>",
             header->title, header->subtitle, diagnosis->file);
    if (diagnosis->was_simulated)
        g_string_append(page, " &middot; simulator");
    if (diagnosis->gpu_name)
        page_add(page, " &middot; %s", diagnosis->gpu_name);
    if (diagnosis->toolkit_version)
        page_add(page, " &middot; CUDA %s", diagnosis->toolkit_version);
    if (!diagnosis->seed_is_private)
        page_add(page, " &middot; seed %" PRIu64, diagnosis->seed);

    bool is_error = diagnosis->verdict == VERDICT_ERROR;
    g_autofree char *word =
        g_ascii_strup(is_error ? header->participle : verdict_name(diagnosis->verdict), -1);
    page_add(
        page,
        "</p></div>\n<div class=\"verdict %s\" id=\"verdict\"><b>%s%s</b>%s</div>\n</header>\n",
        verdict_name(diagnosis->verdict), is_error ? "NOT " : "", word,
        is_error ? "" : header->explanation);
    if (diagnosis->error)
        page_add(page,
                 "<div class=\"card finding error\"><p>This file could not be %s: %s</p></div>\n",
                 header->participle, diagnosis->error);
}

static void add_finding(GString *page, const struct listing *listing, unsigned index)
{
    const struct finding *finding = listing->diagnosis->findings->pdata[index];
    page_add(page,
             "<section class=\"card finding %s\" id=\"finding-%u\">\n<p class=\"faint\"><span "
             "class=\"chip\">%s%s</span> ",
             finding_tone(finding), index + 1,
             finding->is_error ? "" : "warning: ", finding_kind_name(finding->kind));
    if (finding->locations->len > 0)
        listing_add_link(page, listing, &g_array_index(finding->locations, struct location, 0));
    if (finding->case_name)
        page_add(page, " &middot; case %s%s", finding->case_name,
                 finding->backend == BACKEND_GPU ? ", on the GPU" : "");
    g_string_append(page, "</p>\n<p class=\"message\">");
    page_add_sentence(page, finding->message);
    g_string_append(page, "</p>\n");

    // A mismatch is placed at the entry point, whose first line says nothing about it.
    if (finding->kind != FINDING_MISMATCH)
        listing_add_excerpt(page, listing, finding);
    if (finding->details)
        page_add(page, "<pre>\n%s</pre>\n", finding->details);
    if (finding->hint) {
        g_string_append(page, "<p><b>Hint:</b> ");
        page_add_sentence(page, finding->hint);
        g_string_append(page, "</p>\n");
    }
    if (finding->again)
        page_add(page, "<p class=\"faint\">Again: <code>%s</code></p>\n", finding->again);
    if (finding->debug)
        page_add(page, "<p class=\"faint\">Debug: <code>%s</code></p>\n", finding->debug);
    g_string_append(page, "</section>\n");
}

static void add_compiler_warnings(GString *page, const struct listing *listing)
{
    const GArray *warnings = listing->diagnosis->compiler_warnings;
    if (warnings->len == 0)
        return;
    g_string_append(page, "<h2 id=\"warnings\">Warnings from nvcc</h2>\n<div class=\"card\">\n");
    for (unsigned i = 0; i < warnings->len; i++) {
        const struct compiler_warning *warning =
            &g_array_index(warnings, struct compiler_warning, i);
        g_string_append(page, "<p>");
        listing_add_link(page, listing, &(struct location){warning->file, .line = warning->line});
        page_add(page, ": %s</p>\n", warning->message);
    }
    g_string_append(page, "</div>\n");
}

void html_add_findings(GString *page, const struct listing *listing)
{
    unsigned count = listing->diagnosis->findings->len;
    if (count > 0)
        page_add(page, "<h2 id=\"findings\">Findings <span class=\"faint\">%s</span></h2>\n",
                 count > 1 ? "root causes first" : "");
    for (unsigned i = 0; i < count; i++)
        add_finding(page, listing, i);
    add_compiler_warnings(page, listing);
}

void html_add_printed(GString *page, const char *title, const char *text, bool is_open)
{
    if (!text || !*text)
        return;
    const char *end = text + strnlen(text, MAX_SHOWN_BYTES);
    g_utf8_validate(text, end - text, &end); // moves it back to the end of a whole character
    g_autofree char *start = g_strndup(text, (size_t)(end - text));
    page_add(page, "<details class=\"card\"%s><summary>%s</summary><pre>\n%s</pre>",
             is_open ? " open" : "", title, start);
    if (*end)
        page_add(page, "<p class=\"faint\">Only the first %d KiB are shown.</p>",
                 MAX_SHOWN_BYTES >> 10);
    g_string_append(page, "</details>\n");
}

void html_add_footer(GString *page, const struct diagnosis *diagnosis, const char *verb)
{
    g_string_append(page, "<footer>\n");
    for (unsigned i = 0; i < diagnosis->notes->len; i++)
        page_add(page, "<p>%s</p>\n", (const char *)diagnosis->notes->pdata[i]);
    page_add(page, "<p>%s by CS344 Lab.</p>\n</footer>\n", verb);
}
