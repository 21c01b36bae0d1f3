// A finding starts with "file:line: error:", so that editors can jump to it.
#include "grader/render/text.h"

#include <inttypes.h>
#include <string.h>

#include "grader/support/text.h"

enum {
    FULL_LINES = 16,    // further findings are given in full while they fit in this many lines
    BRIEF_FINDINGS = 4, // and then this many get a line each
    MAX_SOURCE_COLUMNS = 160,
};

static unsigned count_lines(const char *text)
{
    unsigned count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void append_headline(GString *text, const struct diagnosis *diagnosis,
                            const struct finding *finding, const struct style *style)
{
    g_string_append(text, style->bold);
    if (finding->locations->len > 0) {
        const struct location *first = &g_array_index(finding->locations, struct location, 0);
        g_autofree char *path = text_printable(first->file->path);
        g_string_append_printf(text, "%s:%u: ", path, first->line);
    } else {
        g_string_append_printf(text, "%s: ", diagnosis->file);
    }
    g_string_append_printf(text, "%s%s:%s %s [%s]\n",
                           finding->is_error ? style->red : style->yellow,
                           finding->is_error ? "error" : "warning", style->plain, finding->message,
                           finding_kind_name(finding->kind));
}

void terminal_append_indented(GString *text, const char *label, const char *words,
                              const struct style *style)
{
    g_string_append(text, label);
    size_t column = strlen(label);
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++) {
        size_t width = (size_t)g_utf8_strlen(*word, -1);
        if (word != list && style->columns && column + 1 + width > style->columns) {
            g_string_append_printf(text, "\n%*s", (int)strlen(label), "");
            column = strlen(label);
        } else if (word != list) {
            g_string_append_c(text, ' ');
            column++;
        }
        g_string_append(text, *word);
        column += width;
    }
    g_string_append_c(text, '\n');
}

static void append_source_line(GString *text, const struct source_file *file, unsigned number,
                               const struct style *style)
{
    const char *line = file->lines[number - 1];
    g_autofree char *shown =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_SOURCE_COLUMNS));
    g_string_append_printf(text, "%s%5u |%s %s\n", style->faint, number, style->plain, shown);
}

static void append_locations(GString *text, const struct finding *finding,
                             const struct style *style)
{
    const struct location *previous = NULL;
    const struct location *location;
    for (unsigned i = 0; (location = finding_shown_location(finding, i)); i++) {
        if (previous && previous->file != location->file) {
            g_autofree char *path = text_printable(location->file->path);
            g_string_append_printf(text, "   in %s:\n", path);
        }
        if (!previous || previous->file != location->file || previous->line != location->line)
            append_source_line(text, location->file, location->line, style);
        if (location->note)
            terminal_append_indented(text, "      ", location->note, style);
        previous = location;
    }
}

static void append_lines(GString *text, const char *indent, const char *lines)
{
    g_auto(GStrv) list = g_strsplit(lines, "\n", -1);
    for (char **line = list; *line && (**line || line[1]); line++)
        g_string_append_printf(text, "%s%s\n", indent, *line);
}

char *terminal_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                       const struct style *style)
{
    GString *text = g_string_new(NULL);
    append_headline(text, diagnosis, finding, style);
    // The entry point's first line would say nothing that the table does not.
    if (!finding->details)
        append_locations(text, finding, style);
    else
        append_lines(text, "      ", finding->details);
    if (finding->hint)
        terminal_append_indented(text, "   hint: ", finding->hint, style);
    return g_string_free(text, FALSE);
}

// Returns how many of the findings from `start` on it has shown.
static unsigned print_briefs(FILE *stream, const struct diagnosis *diagnosis, unsigned start,
                             const struct style *style)
{
    // After a root cause, one wrong output is enough. Without one, each may be a mistake of its
    // own.
    bool has_root_cause =
        ((struct finding *)diagnosis->findings->pdata[0])->kind != FINDING_MISMATCH;
    bool has_mismatch = false;
    unsigned count = 0;
    for (unsigned i = start; i < diagnosis->findings->len && count < BRIEF_FINDINGS; i++) {
        const struct finding *finding = diagnosis->findings->pdata[i];
        bool is_mismatch = finding->kind == FINDING_MISMATCH;
        if (is_mismatch && has_mismatch && has_root_cause)
            continue;
        has_mismatch |= is_mismatch;
        g_autoptr(GString) text = g_string_new(NULL);
        append_headline(text, diagnosis, finding, style);
        if (is_mismatch && !has_root_cause && finding->hint)
            terminal_append_indented(text, "   hint: ", finding->hint, style);
        fputs(text->str, stream);
        count++;
    }
    return count;
}

// Mistakes of the first one's kind are its equals, and what ranks lower may only follow from it.
static bool deserves_full(const struct finding *finding, const struct finding *first,
                          unsigned index, unsigned lines_with_it)
{
    if (finding->kind == FINDING_MISMATCH || finding->is_error != first->is_error)
        return index == 0;
    return index == 0 || lines_with_it <= FULL_LINES ||
           (index == 1 && finding->kind == first->kind);
}

void terminal_findings(FILE *stream, const struct diagnosis *diagnosis, bool shows_all)
{
    struct style style = style_for(stream);
    unsigned shown = 0, lines = 0;
    for (; shown < diagnosis->findings->len; shown++) {
        const struct finding *finding = diagnosis->findings->pdata[shown];
        g_autofree char *text = terminal_finding(diagnosis, finding, &style);
        lines += count_lines(text);
        if (!shows_all && !deserves_full(finding, diagnosis->findings->pdata[0], shown, lines))
            break;
        fputs(text, stream);
        if (finding->again && (shown == 0 || shows_all))
            fprintf(stream, "   again: %s\n", finding->again);
        if (finding->debug)
            fprintf(stream, "   debug: %s\n", finding->debug);
        fputc('\n', stream);
    }

    if (shown == diagnosis->findings->len)
        return;
    shown += print_briefs(stream, diagnosis, shown, &style);
    if (shown < diagnosis->findings->len)
        fprintf(stream, "... and %u more. ", diagnosis->findings->len - shown);
    fprintf(stream, "%s--all shows every finding in full.%s\n\n", style.faint, style.plain);
}

void terminal_heading(FILE *stream, const char *title, const struct diagnosis *diagnosis)
{
    struct style style = style_for(stream);
    g_autofree char *where = diagnosis->was_simulated
                                 ? g_strjoin(" and ", "simulator", diagnosis->gpu_name, NULL)
                                 : g_strdup(diagnosis->gpu_name);
    fprintf(stream, "%s%s: %s%s (%s, CUDA %s", style.bold, title, diagnosis->file, style.plain,
            where, diagnosis->toolkit_version);
    if (!diagnosis->seed_is_private)
        fprintf(stream, ", seed %" PRIu64, diagnosis->seed);
    fputs(")\n", stream);
    for (unsigned i = 0; i < diagnosis->notes->len; i++)
        fprintf(stream, "%s\n", (const char *)diagnosis->notes->pdata[i]);
}

void terminal_verdict(FILE *stream, const struct diagnosis *diagnosis, const char *participle)
{
    struct style style = style_for(stream);
    if (diagnosis->verdict == VERDICT_ERROR)
        fprintf(stream, "%sNOT %s%s", style.yellow, participle, style.plain);
    else if (diagnosis->verdict == VERDICT_PASS)
        fprintf(stream, "%sPASS%s", style.green, style.plain);
    else
        fprintf(stream, "%sFAIL%s", style.red, style.plain);
}

char *terminal_tally(const struct diagnosis *diagnosis)
{
    unsigned errors = 0, warnings = 0;
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        ++*(((const struct finding *)diagnosis->findings->pdata[i])->is_error ? &errors
                                                                              : &warnings);
    GString *tally = g_string_new("no errors");
    if (errors)
        g_string_printf(tally, "%u error%s", errors, errors == 1 ? "" : "s");
    if (warnings)
        g_string_append_printf(tally, " and %u warning%s", warnings, warnings == 1 ? "" : "s");
    return g_string_free(tally, FALSE);
}

void terminal_compiler_output(FILE *stream, const struct diagnosis *diagnosis)
{
    struct style style = style_for(stream);
    if (diagnosis->compiler_output)
        fprintf(stream, "%s--- nvcc ---%s\n%s\n", style.faint, style.plain,
                diagnosis->compiler_output);
}

void terminal_compiler_warnings(FILE *stream, const struct diagnosis *diagnosis)
{
    struct style style = style_for(stream);
    unsigned count = 0;
    for (unsigned i = 0; i < diagnosis->compiler_warnings->len; i++) {
        const struct compiler_warning *warning =
            &g_array_index(diagnosis->compiler_warnings, struct compiler_warning, i);
        if ((warning->weight == WARNING_UNUSED && diagnosis->verdict != VERDICT_FAIL) ||
            ++count > SHOWN_COMPILER_WARNINGS)
            continue;
        g_autofree char *path = text_printable(warning->file->path);
        fprintf(stream, "%s%s:%u: %swarning:%s %s [nvcc]\n", style.bold, path, warning->line,
                style.yellow, style.plain, warning->message);
        g_autoptr(GString) line = g_string_new(NULL);
        append_source_line(line, warning->file, warning->line, &style);
        fputs(line->str, stream);
    }
    if (count > SHOWN_COMPILER_WARNINGS)
        fprintf(stream, "... and %u more. %s--all shows all that nvcc printed.%s\n",
                count - SHOWN_COMPILER_WARNINGS, style.faint, style.plain);
    if (count)
        fputc('\n', stream);
}
