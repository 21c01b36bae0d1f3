// nvcc's front end writes "file(12): warning #549-D: ...", once for the host and once for the
// device, and the host compiler "file:12:3: warning: ...".
#include "grader/diagnosis/compiler_warnings.h"

#include <stdlib.h>

#include "grader/support/text.h"

enum { MAX_WARNINGS = 50, MAX_MESSAGE_BYTES = 300 };

static void warning_clear(void *warning)
{
    g_free(((struct compiler_warning *)warning)->message);
}

GArray *compiler_warnings_new(void)
{
    GArray *warnings = g_array_new(FALSE, FALSE, sizeof(struct compiler_warning));
    g_array_set_clear_func(warnings, warning_clear);
    return warnings;
}

static enum warning_weight weigh(const char *message)
{
    if (g_regex_match_simple("never (referenced|used)|\\bunused\\b", message, TEXT_BYTES, 0))
        return WARNING_UNUSED;
    return g_regex_match_simple(
               "before its value is set|missing return statement|use of \"=\" where|by zero|"
               "shift count is|subscript out of range|pointless comparison|has no effect|"
               "(pointer|reference) to local|is not allowed|cannot be directly|out of range|"
               "format string",
               message, TEXT_BYTES, 0)
               ? WARNING_TELLING
               : WARNING_OTHER;
}

// The host compiler says in other words what the front end has said.
static bool is_known(const GArray *warnings, const struct compiler_warning *warning,
                     bool is_from_host)
{
    for (unsigned i = 0; i < warnings->len; i++) {
        const struct compiler_warning *known = &g_array_index(warnings, struct compiler_warning, i);
        if (known->file == warning->file && known->line == warning->line &&
            (is_from_host || g_str_equal(known->message, warning->message)))
            return true;
    }
    return false;
}

static int compare_weights(const void *first, const void *second)
{
    return (int)((const struct compiler_warning *)first)->weight -
           (int)((const struct compiler_warning *)second)->weight;
}

void compiler_warnings_add(GArray *warnings, const struct source *source, const char *log)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(\\S.*?)(?|\\((\\d+)\\)()|:(\\d+)(:\\d+)): "
                                            "warning(?: #[\\w-]+)?: *(.+?)(?: \\[-W\\S+\\])?$",
                                            TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    // Each instance of a template would repeat it.
    g_autoptr(GRegex) instance = g_regex_new(" \\[with .*\\](?=\")", TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        struct compiler_warning warning = {source_find(source, parts[1]),
                                           (unsigned)strtoul(parts[2], NULL, 10),
                                           .weight = weigh(parts[4])};
        // What our own headers say of old features becomes a note: see compile/old_cuda.h.
        if (!warning.file || warning.file->is_helper || warning.line < 1 ||
            warning.line > warning.file->line_count ||
            g_regex_match_simple("\\bCUDA 1\\d ", parts[4], TEXT_BYTES, 0))
            continue;
        g_autofree char *general = g_regex_replace_literal(instance, parts[4], -1, 0, "", 0, NULL);
        g_autofree char *start = g_strndup(general, MAX_MESSAGE_BYTES);
        warning.message = source_restore_names(source, start);
        if (is_known(warnings, &warning, *parts[3])) {
            warning_clear(&warning);
            continue;
        }
        g_array_append_val(warnings, warning);
        g_array_sort(warnings, compare_weights); // which is stable
        g_array_set_size(warnings, MIN(warnings->len, MAX_WARNINGS));
    }
}
