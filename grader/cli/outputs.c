#include "grader/cli/outputs.h"

#include <string.h>

#include "grader/support/paths.h"
#include "grader/support/text.h"

bool output_check(const struct invocation *invocation, const char *option, const char *endings,
                  GError **error)
{
    const char *path = option_text(invocation, option);
    g_autofree char *usual = g_strndup(endings, strcspn(endings, "|"));
    g_autofree char *pattern = g_strdup_printf("\\.(%s)$", endings);
    if (path && (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR)))
        return fail(error, EXIT_USAGE, "--%s needs the name of a file, such as report.%s.", option,
                    usual);
    if (path && g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_regex_match_simple(pattern, path, G_REGEX_CASELESS | TEXT_BYTES, 0))
        return fail(error, EXIT_USAGE, "--%s would overwrite %s. Give it a name that ends in .%s.",
                    option, path, usual);
    return true;
}

bool output_write(const char *path, char *text, const char *noun, FILE *stream, GError **error)
{
    bool is_written = file_write(path, text, strlen(text), error);
    g_free(text);
    g_autofree char *shown = text_printable(path);
    if (!is_written)
        g_prefix_error(error, "the %s was not written: ", noun);
    else if (stream)
        fprintf(stream, "The %s is %s\n", noun, shown);
    return is_written;
}
