#include "grader/similarity/side_by_side.h"

#include <math.h>
#include <string.h>

#include "grader/render/page.h"
#include "grader/support/text.h"

enum {
    COLOURS = 5,
    // Of a longer stretch without a mark, only the two ends are shown.
    MAX_UNMARKED_BYTES = 12000,
    // The markup of one side ends soon after this.
    MAX_SIDE_BYTES = 300000,
};

static const char style[] =
    "body { max-width: 110rem; }\n"
    ".sides { display: grid; grid-template-columns: 1fr 1fr; gap: .75rem; margin-top: 1rem; }\n"
    ".sides .card { min-width: 0; }\n"
    ".sides .source { max-height: 80vh; overflow: auto; border-top: 1px solid var(--rule); }\n"
    ".source p { margin: .4rem 1rem; }\n"
    ".line code { padding-right: .5rem; }\n"
    "mark { color: inherit; border-radius: .15rem; }\n"
    ".c0 { background: #f5b30040; } .c1 { background: #2f8cff38; } .c2 { background: #22b56638; }\n"
    ".c3 { background: #b160ff38; } .c4 { background: #ff7a3038; }\n"
    ".words { background: none; text-decoration: underline wavy var(--link); }\n"
    ".jump { padding: 0 .3rem; font-size: 11px; font-weight: 700; user-select: none; }\n"
    ".jump:target { outline: 2px solid var(--link); scroll-margin: 3rem; }\n"
    "@media print { .sides .source { max-height: none; } }\n"
    "</style>";

struct mark {
    unsigned file, start, end; // in bytes
    unsigned symbol;           // the last that it holds
    unsigned passage;          // from 1; 0 for words
};

struct pane {
    GString *page;
    unsigned side;
    size_t limit; // on the page's length
    GHashTable *numbered;

    const struct source_file *file;
    unsigned at, line;
};

const char *likeness_words(enum likeness likeness)
{
    return likeness == ALIKE_THROUGHOUT ? "most of the code"
           : likeness == ALIKE_IN_PART  ? "a long part of the code"
                                        : "the code and its comments";
}

static void add_marks(GArray *marks, const struct work *work, enum part part, struct range symbols,
                      unsigned passage)
{
    const struct sequence *sequence = &work->parts[part];
    bool has_begun = false;
    for (unsigned i = symbols.first; i < symbols.end; i++) {
        const struct symbol *symbol = sequence_at(sequence, i);
        struct mark mark = {symbol->file, symbol->offset, symbol->offset + symbol->length, i,
                            passage};
        // A passage's number belongs by its first statement, not at the end of the one before.
        const struct source_file *file = work->source->files->pdata[symbol->file];
        has_begun |= !strchr(";)],", file->code[symbol->offset]);
        if (has_begun && !sequence->is_given[i])
            g_array_append_val(marks, mark);
    }
}

static int compare_marks(const void *first, const void *second)
{
    const struct mark *left = first, *right = second;
    return left->file != right->file ? (int)left->file - (int)right->file
                                     : (int)left->start - (int)right->start;
}

static int compare_starts(const void *first, const void *second)
{
    return ((const struct passage *)first)->start[0] - ((const struct passage *)second)->start[0];
}

// A mark runs on over spaces and braces, but one of code stops for a comment, and one of words for
// code.
static bool goes_on(const struct source *source, const struct mark *last, const struct mark *next)
{
    if (last->file != next->file || last->passage != next->passage ||
        last->symbol + 1 != next->symbol)
        return false;
    const struct source_file *file = source->files->pdata[last->file];
    for (unsigned at = last->end; at < next->start; at++) {
        bool is_code = !g_ascii_isspace(file->code[at]);
        if (last->passage ? !is_code && !g_ascii_isspace(file->text[at]) : is_code)
            return false;
    }
    return next->start < last->end + MAX_UNMARKED_BYTES;
}

static bool is_all_given(const struct pair *pair, enum part part, const struct passage *passage)
{
    bool is_given = false;
    for (unsigned side = 0; side < 2; side++)
        is_given |= !memchr(pair->works[side]->parts[part].is_given + passage->start[side], false,
                            passage->length);
    return is_given;
}

// In the order of the text, with neighbours joined.
static GArray *find_marks(const struct pair *pair, unsigned side)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autoptr(GArray) passages = g_array_copy(pair->passages[part]);
        g_array_sort(passages, compare_starts);
        for (unsigned i = 0, number = 0; i < passages->len; i++) {
            const struct passage *passage = &g_array_index(passages, struct passage, i);
            struct range symbols = {passage->start[side], passage->start[side] + passage->length};
            if (!is_all_given(pair, part, passage))
                add_marks(marks, pair->works[side], part, symbols, part == CODE ? ++number : 0);
        }
    }
    g_array_sort(marks, compare_marks);

    GArray *joined = g_array_new(FALSE, FALSE, sizeof(struct mark));
    for (unsigned i = 0; i < marks->len; i++) {
        const struct mark *next = &g_array_index(marks, struct mark, i);
        struct mark *last = i > 0 ? &g_array_index(joined, struct mark, joined->len - 1) : NULL;
        if (last && goes_on(pair->works[side]->source, last, next)) {
            last->end = next->end;
            last->symbol = next->symbol;
        } else {
            g_array_append_val(joined, *next);
        }
    }
    return joined;
}

static void start_line(const struct pane *pane)
{
    g_string_append_printf(pane->page, "<div class=\"line\"><span>%u</span><code>", pane->line);
}

static void end_line(const struct pane *pane)
{
    g_string_append(pane->page, "</code></div>\n");
}

static void add_piece(struct pane *pane, unsigned end)
{
    g_autofree char *bytes = g_strndup(pane->file->text + pane->at, end - pane->at);
    g_autofree char *text = text_printable(bytes);
    page_add(pane->page, "%s", text);
    pane->at = end;
}

static void add_marked_piece(struct pane *pane, unsigned end, unsigned passage)
{
    unsigned indent = (unsigned)strspn(pane->file->text + pane->at, " \t\r");
    add_piece(pane, MIN(pane->at + indent, end));
    if (pane->at == end)
        return;
    if (passage == 0)
        g_string_append(pane->page, "<mark class=\"words\">");
    else
        g_string_append_printf(pane->page, "<mark class=\"c%u\">", passage % COLOURS);
    if (passage > 0 && g_hash_table_add(pane->numbered, GUINT_TO_POINTER(passage)))
        g_string_append_printf(pane->page,
                               "<a class=\"jump\" id=\"p%u-%u\" href=\"#p%u-%u\">%u</a>",
                               pane->side, passage, !pane->side, passage, passage);
    add_piece(pane, end);
    g_string_append(pane->page, "</mark>");
}

static bool is_full(const struct pane *pane)
{
    return pane->page->len > pane->limit;
}

// `mark` may be NULL. The file's `code` has a line feed wherever the compiler sees a line's end.
static void add_text(struct pane *pane, unsigned end, const struct mark *mark)
{
    while (pane->at < end && !is_full(pane)) {
        unsigned stop = pane->at;
        while (stop < end && pane->file->code[stop] != '\n' && stop - pane->at < MAX_UNMARKED_BYTES)
            stop++;
        if (mark)
            add_marked_piece(pane, stop, mark->passage);
        else
            add_piece(pane, stop);
        if (stop < end && pane->file->code[stop] == '\n') {
            pane->at++;
            pane->line++;
            end_line(pane);
            start_line(pane);
        }
    }
}

static void add_unmarked(struct pane *pane, unsigned end)
{
    if (end > pane->at + MAX_UNMARKED_BYTES && !is_full(pane)) {
        add_text(pane, pane->at + MAX_UNMARKED_BYTES / 4, NULL);
        for (; pane->at < end - MAX_UNMARKED_BYTES / 4; pane->at++)
            pane->line += pane->file->code[pane->at] == '\n';
        end_line(pane);
        g_string_append(pane->page,
                        "<p class=\"faint\">A long stretch with no match is left out.</p>\n");
        start_line(pane);
    }
    add_text(pane, end, NULL);
}

static void add_file(struct pane *pane, const struct source *source, unsigned index,
                     const GArray *marks)
{
    pane->file = source->files->pdata[index];
    pane->at = 0;
    pane->line = 1;
    g_autofree char *path = text_printable(pane->file->path);
    page_add(pane->page, "<p class=\"faint\">%s</p>\n", path);
    start_line(pane);
    for (unsigned i = 0; i < marks->len; i++) {
        const struct mark *mark = &g_array_index(marks, struct mark, i);
        if (mark->file == index) {
            add_unmarked(pane, mark->start);
            add_text(pane, mark->end, mark);
        }
    }
    unsigned end = (unsigned)strlen(pane->file->text);
    add_unmarked(pane, end - g_str_has_suffix(pane->file->code, "\n"));
    end_line(pane);
}

static void add_side(GString *page, const struct pair *pair, unsigned side)
{
    const struct work *work = pair->works[side];
    page_add(
        page,
        "<div class=\"card\"><p><b>%s</b> <span class=\"faint\">%s &middot; %.0f%% of the code "
        "beyond the skeleton is marked</span></p>\n<div class=\"source\">\n",
        work->name, work->is_public ? "public" : work->slug, floor(100 * pair->marked[side]));
    g_autoptr(GArray) marks = find_marks(pair, side);
    g_autoptr(GHashTable) numbered = g_hash_table_new(NULL, NULL);
    struct pane pane = {page, side, page->len + MAX_SIDE_BYTES, .numbered = numbered};
    for (unsigned i = 0; i < work->source->files->len && !is_full(&pane); i++)
        if (file_is_compared(work->source->files->pdata[i]))
            add_file(&pane, work->source, i, marks);
    if (is_full(&pane))
        g_string_append(page, "<p class=\"faint\">The rest is too long to show.</p>\n");
    g_string_append(page, "</div></div>\n");
}

char *side_by_side_page(const struct problem_set *set, const struct pair *pair)
{
    g_autofree char *title =
        g_strdup_printf("%s: %s and %s", set->name, pair->works[0]->name, pair->works[1]->name);
    GString *page = page_start(title);
    g_string_replace(page, "</style>", style, 1);
    page_add(page,
             "<header><div><h1>%s</h1>\n<p class=\"faint\"><a href=\"index.html\">All pairs</a> "
             "&middot; alike in %s &middot; weight %.0f</p></div></header>\n"
             "<p>Passages with the same number match, apart from names and layout: click a number "
             "to find the other. Words that both have in comments are underlined. What the "
             "students were given, or most of them have, is not marked. A match does not say how "
             "it came about.</p>\n"
             "<div class=\"sides\">\n",
             title, likeness_words(pair->likeness), pair->evidence);
    add_side(page, pair, 0);
    add_side(page, pair, 1);
    g_string_append(page, "</div>\n");
    return page_finish(page);
}
