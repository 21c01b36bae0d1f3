#include "grader/classroom/csv.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/support/text.h"

enum { MAX_BYTES = 16 << 20, MAX_ROWS_ABOVE_HEADING = 20 };

static void row_clear(void *row)
{
    g_strfreev(((struct csv_row *)row)->cells);
}

static char *cell_of(const GMatchInfo *match)
{
    g_autofree char *quoted = g_match_info_fetch(match, 1), *plain = g_match_info_fetch(match, 2);
    g_autoptr(GString) cell = g_string_new(quoted);
    g_string_replace(cell, "\"\"", "\"", 0);
    g_string_append(cell, plain);
    g_string_replace(cell, "\u00A0", " ", 0);
    return text_printable(g_strstrip(g_strdelimit(cell->str, "\r\n", ' ')));
}

static GArray *split(const char *text, char separator)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?: *\"((?:[^\"]++|\"\")*+)\")?([^%c\\r\\n]*)(%c|\\r\\n?|\\n|\\z)", separator, separator);
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES | G_REGEX_OPTIMIZE, 0, NULL);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct csv_row));
    g_array_set_clear_func(rows, row_clear);
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    struct csv_row row = {.line = 1};
    unsigned line = 1, seen = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *cell = cell_of(match), *end = g_match_info_fetch(match, 3);
        g_autofree char *whole = g_match_info_fetch(match, 0);
        for (const char *at = whole; *at; at++)
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        g_strv_builder_add(cells, cell);
        seen++;
        row.count = *cell ? seen : row.count;
        if (*end == separator)
            continue;
        row.cells = g_strv_builder_end(cells);
        if (row.count > 0)
            g_array_append_val(rows, row);
        else
            row_clear(&row);
        row = (struct csv_row){.line = line};
        seen = 0;
    }
    return rows;
}

static char *read_text(const char *path, GError **error)
{
    struct stat status;
    g_autofree char *text = NULL;
    size_t bytes;
    if (stat(path, &status) != 0)
        fail(error, EXIT_USAGE, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES)
        fail(error, EXIT_USAGE, "it is not an ordinary file of up to 16 MiB.");
    else if (!g_file_get_contents(path, &text, &bytes, error))
        return NULL;
    else if (!g_utf8_validate_len(text, bytes, NULL))
        fail(error, EXIT_USAGE, "it is not text in UTF-8. In a spreadsheet, save it as CSV UTF-8.");
    else
        return g_strdup(text + (g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0));
    return NULL;
}

static bool check_widths(const GArray *rows, GError **error)
{
    const struct csv_row *all = (const struct csv_row *)rows->data;
    for (unsigned i = 1; i < rows->len; i++)
        if (all[i].count > all->count)
            return fail(error, EXIT_USAGE,
                        "line %u has more cells than the heading. Text with a comma needs quotes.",
                        all[i].line);
    return true;
}

GArray *csv_read(const char *path, csv_recogniser *is_heading, GError **error)
{
    g_autofree char *text = read_text(path, error);
    for (const char *separator = ",;\t"; text && *separator; separator++) {
        g_autoptr(GArray) rows = split(text, *separator);
        const struct csv_row *all = (const struct csv_row *)rows->data;
        for (unsigned i = 0; i < MIN(rows->len, MAX_ROWS_ABOVE_HEADING); i++) {
            if (!is_heading(&all[i], i + 1 < rows->len ? &all[i + 1] : NULL))
                continue;
            g_array_remove_range(rows, 0, i);
            return check_widths(rows, error) ? g_steal_pointer(&rows) : NULL;
        }
    }
    return text ? g_array_new(FALSE, FALSE, sizeof(struct csv_row)) : NULL;
}

const char *csv_cell(const struct csv_row *row, int column)
{
    return row && column >= 0 && (unsigned)column < row->count ? row->cells[column] : "";
}

int csv_column(const struct csv_row *heading, const char *name)
{
    for (unsigned i = 0; i < heading->count; i++)
        if (g_ascii_strcasecmp(heading->cells[i], name) == 0)
            return (int)i;
    return -1;
}

bool csv_number(const char *cell, double *number)
{
    // 1,000 could be either.
    g_autofree char *plain = g_strdelimit(g_strdup(cell), ",", '.');
    *number = g_ascii_strtod(plain, NULL);
    return text_matches("^\\d{1,9}(\\.\\d*|,(?!\\d{3}$)\\d+)?([eE][-+]?\\d\\d?)?$", cell);
}

void csv_add_text(GString *table, const char *text)
{
    // A spreadsheet would take it for a formula. Some split at semicolons, whatever the file says.
    g_autoptr(GRegex) formula = g_regex_new("(^|;)(?=\\s*[=+@-])", 0, 0, NULL);
    g_autofree char *safe = g_regex_replace(formula, text, -1, 0, "\\1'", 0, NULL);
    g_autoptr(GString) cell = g_string_new(g_strdelimit(safe, "\t\r\n", ' '));
    const char *quote = strpbrk(safe, ",;\"") || *safe == ' ' ? "\"" : "";
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(table, "%s%s%s,", quote, cell->str, quote);
}

void csv_add_number(GString *table, double number)
{
    if (!isnan(number))
        g_string_append_printf(table, "%.10g", number);
    g_string_append_c(table, ',');
}

void csv_end_line(GString *table)
{
    table->str[table->len - 1] = '\n';
}
