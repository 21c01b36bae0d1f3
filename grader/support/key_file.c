#include "grader/support/key_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/support/text.h"

enum { MAX_BYTES = 64 << 10 };

static void cut_comment(char *line)
{
    bool is_quoted = false;
    for (char *at = line; *at; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted && strchr("#;", *at) && (at == line || g_ascii_isspace(at[-1]))) {
            *at = '\0';
            break;
        }
    }
    g_strchomp(line);
}

// Every line keeps its number.
static void tidy_lines(char **lines)
{
    char **open = NULL;
    for (char **line = lines; *line; line++) {
        bool is_indented = g_ascii_isspace(**line);
        cut_comment(g_strchug(*line));
        if (open && is_indented) {
            g_autofree char *start = *open;
            *open = g_strconcat(start, " ", *line, NULL);
            **line = '\0';
        } else {
            open = line;
        }
        if (!g_str_has_suffix(g_strchomp(*open), ","))
            open = NULL;
    }
}

static bool read_lines(struct key_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(&file->error, EXIT_USAGE, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES)
        return fail(&file->error, EXIT_USAGE, "it is not an ordinary file of up to 64 KiB.");
    g_autofree char *bytes = NULL;
    size_t count;
    if (!g_file_get_contents(path, &bytes, &count, &file->error))
        return false;
    if (strlen(bytes) != count)
        return fail(&file->error, EXIT_USAGE,
                    "it is binary, or text saved as UTF-16. Save it as UTF-8.");
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_autoptr(GString) text = g_string_new(valid);
    g_string_replace(text, "\uFEFF", "", 0);
    g_string_replace(text, "\u00A0", " ", 0);
    file->lines = g_regex_split_simple("\r\n|\r|\n", text->str, TEXT_BYTES, 0);
    tidy_lines(file->lines);
    return true;
}

// GLib does not say where it stumbled, so it is shown the lines one by one.
static void blame_line(struct key_file *file)
{
    const char *heading = "";
    for (unsigned i = 0; file->lines[i]; i++) {
        g_autofree char *text = g_strconcat(heading, file->lines[i], NULL);
        if (!g_key_file_load_from_data(file->settings, text, strlen(text), 0, NULL)) {
            fail(&file->error, EXIT_USAGE, "line %u: '%.60s' is not %s.", i + 1, file->lines[i],
                 *heading ? "a [section], a setting of the form name = value, or a # comment"
                          : "a [section], which must come first");
            return;
        }
        heading = *file->lines[i] ? "[section]\n" : heading;
    }
}

bool key_file_open(struct key_file *file, const char *path)
{
    *file = (struct key_file){.settings = g_key_file_new()};
    if (!read_lines(file, path))
        return false;
    g_autofree char *text = g_strjoinv("\n", file->lines);
    if (!g_key_file_load_from_data(file->settings, text, strlen(text), G_KEY_FILE_KEEP_TRANSLATIONS,
                                   NULL))
        blame_line(file);
    g_autofree char *first_section = g_key_file_get_start_group(file->settings);
    return !file->error && (first_section || fail(&file->error, EXIT_USAGE,
                                                  "it has no settings. Has it been saved?"));
}

void key_file_clear(struct key_file *file)
{
    g_key_file_unref(file->settings);
    g_strfreev(file->lines);
    g_clear_error(&file->error);
}

unsigned key_file_line(const struct key_file *file)
{
    g_autofree char *heading = g_strconcat("[", file->section, "]", NULL);
    unsigned found = 0;
    bool is_inside = false;
    for (unsigned i = 0; file->lines[i]; i++) {
        const char *line = file->lines[i];
        g_autofree char *name = g_strchomp(g_strndup(line, strcspn(line, "=")));
        is_inside = *line == '[' ? g_str_equal(line, heading) : is_inside;
        if (is_inside && (!found || g_strcmp0(name, file->name) == 0))
            found = i + 1;
    }
    return found;
}

bool key_file_fail(struct key_file *file, const char *format, ...)
{
    if (file->error)
        return false;
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    unsigned line = key_file_line(file);
    return line ? fail(&file->error, EXIT_USAGE, "line %u: %s", line, message)
                : fail(&file->error, EXIT_USAGE, "%s", message);
}

void key_file_check_sections(struct key_file *file, const char *const *known)
{
    g_auto(GStrv) names = g_key_file_get_groups(file->settings, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *first_word = g_strndup(*name, strcspn(*name, " ") + 1);
        if (g_strv_contains(known, first_word))
            continue;
        g_autoptr(GPtrArray) choices = g_ptr_array_new();
        for (const char *const *choice = known; *choice; choice++)
            if (!g_str_has_suffix(*choice, " "))
                g_ptr_array_add(choices, (char *)*choice);
        g_autofree char *advice = text_suggest(*name, choices);
        file->section = g_intern_string(*name);
        file->name = NULL;
        key_file_fail(file, "there is no section [%s]. %s", *name, advice);
    }
}

char **key_file_enter(struct key_file *file, const char *section, const char *const *known)
{
    file->section = g_intern_string(section);
    char **names = file->error ? NULL : g_key_file_get_keys(file->settings, section, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = names; name && *name; name++) {
        file->name = g_intern_string(*name);
        if (known && !g_strv_contains(known, *name)) {
            g_autofree char *advice = text_suggest_from(*name, known);
            key_file_fail(file, "[%s] has no setting '%s'. %s", section, *name, advice);
        } else if (!g_hash_table_add(seen, *name)) {
            key_file_fail(file, "%s in [%s] is set twice.", *name, section);
        }
    }
    file->name = NULL;
    return names ? names : g_new0(char *, 1);
}

void key_file_check_format(struct key_file *file, const char *section, unsigned format)
{
    file->section = section;
    uint64_t stated = format;
    if (key_file_whole(file, "format", 1, INT32_MAX, &stated) && stated > format)
        key_file_fail(file, "it has format %u, and this cs344 reads format %u. Use a newer cs344.",
                      (unsigned)stated, format);
}

char *key_file_value(struct key_file *file, const char *name)
{
    file->name = g_intern_string(name);
    g_autofree char *value =
        file->error ? NULL : g_key_file_get_value(file->settings, file->section, name, NULL);
    return value ? g_strstrip(text_printable(value)) : NULL;
}

char *key_file_text(struct key_file *file, const char *name)
{
    g_autofree char *value = key_file_value(file, name);
    return value ? text_capture("^\"?(.*?)\"?$", value) : NULL;
}

void key_file_number(struct key_file *file, const char *name, double low, double high,
                     double *number)
{
    g_autofree char *text = key_file_text(file, name);
    if (!text)
        return;
    *number = g_ascii_strtod(text, NULL);
    if (!text_matches("^(\\d+\\.?\\d*|\\.\\d+)$", text) || *number < low || *number > high)
        key_file_fail(file, "%s in [%s] takes a number from %g to %g, not '%s'.", name,
                      file->section, low, high, text);
}

bool key_file_whole(struct key_file *file, const char *name, uint64_t low, uint64_t high,
                    uint64_t *number)
{
    g_autofree char *text = key_file_text(file, name);
    return text && (g_ascii_string_to_unsigned(text, 10, low, high, number, NULL) ||
                    key_file_fail(file,
                                  "%s in [%s] takes a whole number from %" G_GUINT64_FORMAT
                                  " to %" G_GUINT64_FORMAT ", in digits alone.",
                                  name, file->section, low, high));
}

void key_file_flag(struct key_file *file, const char *name, bool *flag)
{
    g_autofree char *text = key_file_text(file, name);
    if (!text)
        return;
    *flag = text_matches("(?i)^(true|yes|1)$", text);
    if (!*flag && !text_matches("(?i)^(false|no|0)$", text))
        key_file_fail(file, "%s in [%s] takes true or false, not '%s'.", name, file->section, text);
}

char **key_file_split(const char *value)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    int depth = 0;
    bool is_quoted = false;
    for (const char *at = value, *start = value;; at++) {
        is_quoted ^= *at == '"';
        depth += is_quoted ? 0 : (*at == '(') - (*at == ')');
        if (*at && (*at != ',' || depth > 0 || is_quoted))
            continue;
        g_autofree char *part = g_strstrip(g_strndup(start, (size_t)(at - start)));
        if (*part)
            g_strv_builder_add(parts, part);
        if (!*at)
            return g_strv_builder_end(parts);
        start = at + 1;
    }
}

char *key_file_quoted(const char *part)
{
    return *part == '"' ? text_capture("^\"([^\"]*)\"$", part) : NULL;
}
