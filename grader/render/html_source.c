#include "grader/render/html_source.h"

#include <string.h>

#include "grader/render/page.h"
#include "grader/support/text.h"

enum { CONTEXT_LINES = 1 };

// One group for each of token_classes. Any other word matches too, so that none is split.
static const char token_pattern[] =
    "(//[^\\n]*+|/\\*(?:[^*]++|\\*(?!/))*+(?:\\*/)?)"
    "|(\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.){1,4}'|\\d[\\w.]*+)"
    "|(#[ \\t]*[a-z]+|(?:auto|bool|break|case|char|const|constexpr|continue|default|do|double|else"
    "|enum|extern|false|float|for|if|inline|int|long|namespace|return|short|signed|size_t|sizeof"
    "|static|struct|switch|template|true|typedef|typename|union|unsigned|using|void|volatile|while)"
    "\\b)"
    "|(<<<|>>>|(?:__\\w+|cuda[A-Z]\\w*|atomic[A-Z]\\w*|threadIdx|blockIdx|blockDim|gridDim|dim3)"
    "\\b)"
    "|\\w++";
static const char *const token_classes[] = {"comment", "literal", "keyword", "cuda"};

// A token that runs over several lines gets a span on each.
static void add_token(GString *markup, const char *class, const char *start, const char *end)
{
    while (start < end) {
        const char *line_end = memchr(start, '\n', (size_t)(end - start));
        g_autofree char *text = g_markup_escape_text(start, (line_end ? line_end : end) - start);
        if (class)
            g_string_append_printf(markup, "<span class=\"%s\">%s</span>", class, text);
        else
            g_string_append(markup, text);
        if (line_end)
            g_string_append_c(markup, '\n');
        start = line_end ? line_end + 1 : end;
    }
}

static char **colour_lines(const GRegex *tokens, const struct source_file *file)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < file->line_count; i++)
        g_string_append_printf(text, "%s\n", file->lines[i]);

    g_autoptr(GString) markup = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0;
    g_regex_match_full(tokens, text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int group = g_match_info_get_match_count(match) - 1, start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        // The pattern sees bytes, and may take some of a character's for letters.
        if (group == 0 || !g_utf8_validate(text->str + start, end - start, NULL))
            continue;
        add_token(markup, NULL, text->str + done, text->str + start);
        add_token(markup, token_classes[group - 1], text->str + start, text->str + end);
        done = end;
    }
    add_token(markup, NULL, text->str + done, text->str + text->len);
    return g_strsplit(markup->str, "\n", -1);
}

struct listing listing_new(const struct diagnosis *diagnosis)
{
    struct listing listing = {diagnosis,
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    g_autoptr(GRegex) tokens = g_regex_new(token_pattern, TEXT_BYTES, 0, NULL);
    for (unsigned i = 0; diagnosis->source && i < diagnosis->source->files->len; i++)
        g_ptr_array_add(listing.files, colour_lines(tokens, diagnosis->source->files->pdata[i]));
    return listing;
}

void listing_clear(struct listing *listing)
{
    g_ptr_array_unref(listing->files);
}

const char *finding_tone(const struct finding *finding)
{
    return finding->is_error ? "fail" : "warning";
}

static unsigned file_index(const struct listing *listing, const struct source_file *file)
{
    unsigned index = 0;
    g_ptr_array_find(listing->diagnosis->source->files, file, &index);
    return index;
}

void listing_add_link(GString *page, const struct listing *listing, const struct location *location)
{
    g_autofree char *name = g_path_get_basename(location->file->path);
    g_autofree char *shown = text_printable(name);
    page_add(page, "<a href=\"#line-%u-%u\">%s:%u</a>", file_index(listing, location->file),
             location->line, shown, location->line);
}

// Only the full source has the anchors that links lead to.
static void add_line(GString *page, const struct listing *listing, unsigned file, unsigned line,
                     const char *tone, bool has_anchor)
{
    g_string_append_printf(page, "<div class=\"line%s%s\"", tone ? " " : "", tone ? tone : "");
    if (has_anchor)
        g_string_append_printf(page, " id=\"line-%u-%u\"", file, line);
    g_string_append_printf(page, "><span>%u</span><code>%s</code></div>\n", line,
                           ((char **)listing->files->pdata[file])[line - 1]);
}

static bool is_near(const struct finding *finding, const struct source_file *file, unsigned line,
                    unsigned distance)
{
    const struct location *location;
    for (unsigned i = 0; (location = finding_shown_location(finding, i)); i++) {
        if (location->file == file && location->line <= line + distance &&
            line <= location->line + distance)
            return true;
    }
    return false;
}

static void add_notes(GString *page, const struct finding *finding, const struct source_file *file,
                      unsigned line)
{
    const struct location *location;
    for (unsigned i = 0; (location = finding_shown_location(finding, i)); i++) {
        if (location->file == file && location->line == line && location->note)
            page_add(page, "<div class=\"note\">%s</div>\n", location->note);
    }
}

void listing_add_excerpt(GString *page, const struct listing *listing,
                         const struct finding *finding)
{
    if (finding->locations->len == 0)
        return;
    g_string_append(page, "<div class=\"source\">\n");
    const struct source_file *last_file = finding_location(finding, 0)->file;
    unsigned last_line = 0;
    for (unsigned index = 0; index < listing->files->len; index++) {
        const struct source_file *file = listing->diagnosis->source->files->pdata[index];
        for (unsigned line = 1; line <= file->line_count; line++) {
            if (!is_near(finding, file, line, CONTEXT_LINES))
                continue;
            if (file != last_file || (last_line > 0 && line != last_line + 1)) {
                g_autofree char *path = text_printable(file != last_file ? file->path : "");
                page_add(page,
                         "<div class=\"line\"><span>&#x22EE;</span><code "
                         "class=\"comment\">%s</code></div>\n",
                         path);
            }
            add_line(page, listing, index, line,
                     is_near(finding, file, line, 0) ? finding_tone(finding) : NULL, false);
            add_notes(page, finding, file, line);
            last_file = file;
            last_line = line;
        }
    }
    g_string_append(page, "</div>\n");
}

// Returns the tone of the gravest finding at the line, or NULL.
static const char *add_findings_at(GString *notes, const GPtrArray *findings,
                                   const struct source_file *file, unsigned line)
{
    const char *tone = NULL;
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        const struct location *location;
        for (unsigned j = 0; (location = finding_shown_location(finding, j)); j++) {
            if (location->file != file || location->line != line)
                continue;
            if (!tone || finding->is_error)
                tone = finding_tone(finding);
            page_add(notes, "<div class=\"note %s\"><a href=\"#finding-%u\">%s</a>: ",
                     finding_tone(finding), i + 1, finding_kind_name(finding->kind));
            page_add_sentence(notes, location->note ? location->note : finding->message);
            g_string_append(notes, "</div>\n");
        }
    }
    return tone;
}

static void add_file(GString *page, const struct listing *listing, unsigned index)
{
    const struct source_file *file = listing->diagnosis->source->files->pdata[index];
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    bool has_findings = false;
    for (unsigned line = 1; line <= file->line_count; line++) {
        const char *tone =
            add_findings_at(g_string_truncate(notes, 0), listing->diagnosis->findings, file, line);
        has_findings |= tone != NULL;
        bool follows_last_newline = line == file->line_count && !*file->lines[line - 1];
        if (tone || (line <= MAX_LISTED_LINES && !follows_last_newline))
            add_line(lines, listing, index, line, tone, true);
        g_string_append(lines, notes->str);
    }

    g_autofree char *path = text_printable(file->path);
    page_add(page, "<details class=\"card\"%s><summary><code>%s</code></summary>\n",
             index == 0 || has_findings ? " open" : "", path);
    g_string_append_printf(page, "<div class=\"source\">\n%s</div>\n", lines->str);
    if (file->line_count > MAX_LISTED_LINES)
        page_add(page,
                 "<p class=\"faint\">After line %d, only lines with a finding are shown.</p>\n",
                 MAX_LISTED_LINES);
    g_string_append(page, "</details>\n");
}

void listing_add_files(GString *page, const struct listing *listing)
{
    if (listing->files->len > 0)
        g_string_append(page, "<h2 id=\"source\">Source</h2>\n");
    for (unsigned index = 0; index < listing->files->len; index++)
        add_file(page, listing, index);
}
