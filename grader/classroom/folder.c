#include "grader/classroom/folder.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grader/classroom/csv.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

enum { FORMAT = 1 };

static char *marker_path(const char *folder)
{
    return g_build_filename(folder, STATE_FOLDER, "class.json", NULL);
}

static json_t *read_marker(const char *folder)
{
    g_autofree char *path = marker_path(folder);
    return json_load_file(path, 0, NULL);
}

static bool write_marker(const char *folder, const json_t *marker, GError **error)
{
    g_autofree char *path = marker_path(folder), *text = json_dumps(marker, JSON_INDENT(2));
    return file_write(path, text, strlen(text), error);
}

static const char *field(const json_t *marker, const char *name)
{
    return g_intern_string(json_string_value(json_object_get(marker, name)));
}

bool folder_is_claimed(const char *folder)
{
    g_autofree char *path = marker_path(folder);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_term(const char *folder)
{
    json_auto_t *marker = read_marker(folder);
    return json_is_true(json_object_get(marker, "term"));
}

const char *folder_of_set(const char *output, const char *set, bool is_for_term, const char **term)
{
    g_autofree char *inner = g_build_filename(output, set, NULL);
    g_autofree char *whole = g_canonicalize_filename(output, NULL);
    g_autofree char *parent = g_path_get_dirname(whole), *name = g_path_get_basename(whole);
    g_autofree char *shown = path_for_display(parent);
    if (is_for_term || is_term(output)) {
        *term = output;
        return g_intern_string(inner);
    }
    *term = g_str_equal(name, set) && is_term(parent) ? g_intern_string(shown) : NULL;
    return output;
}

char *folder_roster_path(const char *folder, const char *platform)
{
    return g_strconcat(folder, "/" STATE_FOLDER "/roster-", platform, ".csv", NULL);
}

static bool is_first_row(const struct csv_row *row, const struct csv_row *next)
{
    (void)next;
    return g_str_equal(*row->cells, "Student");
}

// Release 0.1.0 has left the name only there.
static const char *assignment_in_table(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "canvas.csv", NULL);
    g_autoptr(GArray) rows = csv_read(path, is_first_row, NULL);
    const char *name = rows && rows->len ? csv_cell((struct csv_row *)rows->data, 5) : "";
    return *name ? g_intern_string(name + (*name == '\'')) : NULL;
}

static bool recall_key(struct class_options *options, const char *folder, const json_t *marker,
                       GError **error)
{
    g_autofree char *relative =
        field(marker, "key") ? g_uri_unescape_string(field(marker, "key"), NULL) : NULL;
    if (options->key_file || !relative)
        return true;
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(relative, real);
    g_autofree char *path = path_for_display(whole);
    options->key_file = g_intern_string(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail(error, EXIT_USAGE,
                "%s was graded with the key %s, which is gone. Give --key, or else --forget.",
                folder, path);
}

bool folder_recall(struct class_options *options, GError **error)
{
    json_auto_t *marker = read_marker(options->output);
    json_auto_t *term = options->term && !marker ? read_marker(options->term) : NULL;
    if (options->forgets)
        return true;
    options->has_key_of_term = !options->key_file && field(term, "key");
    if (g_strcmp0(field(marker, "set"), options->grading.set->name) != 0)
        return recall_key(options, options->term, term, error);
    if (!options->assignment)
        options->assignment = json_object_get(marker, "assignment")
                                  ? field(marker, "assignment")
                                  : assignment_in_table(options->output);
    options->allows_library |= json_is_true(json_object_get(marker, "allow_library"));
    return recall_key(options, options->output, marker, error);
}

static bool check_one(const char *folder, const char *set, GError **error)
{
    json_auto_t *marker = read_marker(folder);
    const char *held = field(marker, "set");
    if (json_integer_value(json_object_get(marker, "format")) > FORMAT)
        return fail(error, EXIT_USAGE, "a newer cs344 wrote %s. Use that, or another --output.",
                    folder);
    if (marker)
        return g_strcmp0(held, set) == 0 ||
               fail(error, EXIT_USAGE,
                    "%s holds the grades for %s. Choose another --output. For a term, move this "
                    "folder to TERM/%s, and give --output TERM --term.",
                    folder, held ? held : "another set", held ? held : "SET");

    static const char *const outputs[] = {"grades.csv", "canvas.csv", "moodle.csv",
                                          "index.html", "reports",    "similarity"};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        g_autofree char *taken = g_build_filename(folder, outputs[i], NULL);
        if (g_file_test(taken, G_FILE_TEST_EXISTS) && !folder_is_claimed(folder))
            return fail(error, EXIT_USAGE, "%s would be overwritten. Choose another --output.",
                        taken);
    }
    return true;
}

bool folder_check(const struct class_options *options, GError **error)
{
    return (!options->term || check_one(options->term, NULL, error)) &&
           check_one(options->output, options->grading.set->name, error);
}

// The key stays where it is, since the folder may be passed on. The way from one to the other
// holds when both are moved.
static char *path_to_key(const struct class_options *options, const char *from)
{
    g_autofree char *folder = realpath(from, NULL);
    g_autofree char *key = options->key_file ? realpath(options->key_file, NULL) : NULL;
    if (!folder || !key)
        return NULL;
    g_autoptr(GString) way = g_string_new(NULL);
    size_t length = strlen(folder);
    for (; strncmp(key, folder, length) != 0 || key[length] != '/'; g_string_append(way, "../"))
        length = (size_t)((char *)memrchr(folder, '/', length) - folder);
    g_string_append(way, key + length + 1);
    return g_uri_escape_string(way->str, "/ ", TRUE);
}

bool folder_remember(const struct class_options *options, GError **error)
{
    g_mkdir_with_parents(options->output, 0777);
    g_autofree char *key = path_to_key(options, options->output);
    g_autofree char *shared =
        options->term && options->shares_key ? path_to_key(options, options->term) : NULL;
    json_auto_t *before = options->term ? read_marker(options->term) : NULL;
    json_auto_t *term = json_pack("{si sb ss*}", "format", FORMAT, "term", true, "key",
                                  shared ? shared : field(before, "key"));
    json_auto_t *marker = json_pack("{si ss ss? ss? sb}", "format", FORMAT, "set",
                                    options->grading.set->name, "assignment", options->assignment,
                                    "key", key, "allow_library", options->allows_library);
    return (!options->term || write_marker(options->term, term, error)) &&
           write_marker(options->output, marker, error);
}

char *folder_pristine_path(const char *folder, const char *name)
{
    return g_build_filename(folder, STATE_FOLDER, "written", name, NULL);
}

static GBytes *read_bytes(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static bool keep_edited(const char *folder, const char *name, GBytes *contents, GPtrArray *notices,
                        GError **error)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *place = g_strdup_printf("edited/%u-%s", number, name);
        g_autofree char *path = g_build_filename(folder, place, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_ptr_array_add(notices,
                        g_strdup_printf("%s may have been edited, and is kept as %s. A change that "
                                        "should last goes in adjustments.csv.",
                                        name, place));
        return file_write(path, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents),
                          error);
    }
}

bool folder_write_table(const char *folder, const char *name, const char *text, GPtrArray *notices,
                        GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *copy = folder_pristine_path(folder, name);
    g_autoptr(GBytes) present = read_bytes(path), pristine = read_bytes(copy);
    g_autoptr(GBytes) fresh = g_bytes_new_static(text, text ? strlen(text) : 0);
    if (!present && g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_CANNOT_GRADE, "cannot read %s, so it is not replaced.", path);
    if (present && !g_bytes_equal(present, fresh) &&
        !(pristine && g_bytes_equal(present, pristine)) &&
        !keep_edited(folder, name, present, notices, error))
        return false;
    if (text)
        return file_write(path, text, strlen(text), error) &&
               file_write(copy, text, strlen(text), error);
    unlink(path);
    unlink(copy);
    return true;
}
