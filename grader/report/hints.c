#include "grader/report/hints.h"

#include <string.h>

#include "grader/render/style.h"
#include "grader/sets/files.h"
#include "grader/support/error.h"
#include "grader/support/text.h"

enum { MAX_COLUMNS = 100 };

char *hints_absence(const struct problem_set *set)
{
    g_autofree char *path = set_file(set, "hints.md");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    g_autofree char *lesson = set_lesson(set);
    return g_strdup_printf("This copy of the course comes without hints for %s. The grader still "
                           "explains each mistake%s%s",
                           set->name, lesson ? ", and the lesson may help: " : ".",
                           lesson ? lesson : "");
}

GPtrArray *hints_read(const struct problem_set *set, GError **error)
{
    g_autofree char *absence = hints_absence(set);
    if (absence) {
        fail(error, EXIT_CANNOT_GRADE, "%s", absence);
        return NULL;
    }
    g_autofree char *path = set_file(set, "hints.md");
    g_autofree char *contents = NULL;
    g_file_get_contents(path, &contents, NULL, NULL);
    g_autofree char *text = text_printable(contents ? contents : "");
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\x{FEFF}?## Hint\\b.*$", text, G_REGEX_MULTILINE, 0);

    // What comes before the first heading is a title.
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 1; parts[0] && parts[i]; i++)
        g_ptr_array_add(hints, g_strchomp(g_strdup(parts[i] + strspn(parts[i], "\n"))));
    if (hints->len > 0)
        return g_steal_pointer(&hints);
    fail(error, EXIT_CANNOT_GRADE, "%s has no hints. Each needs a heading such as '## Hint 1'.",
         path);
    return NULL;
}

// How many characters of a line are its indent and its "1. " or "- ", or 0 if it is no list item.
static size_t marker_length(const char *line)
{
    g_autofree char *marker = text_capture("^( *(?:\\d+\\.|[-*]) +)", line);
    return marker ? strlen(marker) : 0;
}

// Prints and empties a paragraph or list item whose lines have been joined.
static void flush_paragraph(FILE *stream, GString *paragraph, size_t columns)
{
    if (paragraph->len == 0)
        return;
    size_t indent = marker_length(paragraph->str), column = indent;
    fprintf(stream, "%.*s", (int)indent, paragraph->str);
    // A space inside `code` has an odd number of backticks after it, and is no place to break.
    g_auto(GStrv) words =
        g_regex_split_simple(" (?=[^`]*(?:`[^`]*`[^`]*)*$)", paragraph->str + indent, 0, 0);
    for (char **word = words; *word; word++) {
        size_t width = (size_t)g_utf8_strlen(*word, -1);
        if (word != words && column + 1 + width >= columns) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
        } else if (word != words) {
            fputc(' ', stream);
            column++;
        }
        fputs(*word, stream);
        column += width;
    }
    fputc('\n', stream);
    g_string_truncate(paragraph, 0);
}

void hint_print(FILE *stream, const GPtrArray *hints, unsigned number)
{
    struct style style = style_for(stream);
    size_t columns = style.columns ? MIN(style.columns, MAX_COLUMNS) : MAX_COLUMNS;
    fprintf(stream, "%sHint %u of %u%s\n", style.bold, number, hints->len, style.plain);

    g_auto(GStrv) lines = g_strsplit(hints->pdata[number - 1], "\n", -1);
    g_autoptr(GString) paragraph = g_string_new(NULL);
    bool is_fenced = false;
    for (char **line = lines; *line; line++) {
        const char *words = *line + strspn(*line, " ");
        bool is_fence = g_str_has_prefix(words, "```");
        bool is_code = is_fenced || *words == '|' || (paragraph->len == 0 && words - *line >= 4);
        if (is_fence || is_code || !*words || marker_length(*line) > 0)
            flush_paragraph(stream, paragraph, columns);

        if (is_fence)
            is_fenced = !is_fenced;
        else if (is_code || !*words)
            fprintf(stream, "%s%s\n", is_fenced && *words ? "    " : "", *line);
        else if (paragraph->len > 0)
            g_string_append_printf(paragraph, " %s", words);
        else
            g_string_append(paragraph, *line);
    }
    flush_paragraph(stream, paragraph, columns);
}
