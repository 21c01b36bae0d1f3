// Reads a submission, and follows its #include "..." lines as the compiler will.
#include "grader/compile/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/support/error.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// The nested folders leave room for #include "../common.h".
#define COPY_ROOT "cs344-source/"
#define MAIN_COPY COPY_ROOT "_/_/_/_/cs344-submission.cu"

enum { MAX_PROGRAM_FILES = 2000, MAX_UNSEEN_LINES = 50000 };

static char *refuse(GError **error, const char *path, const char *problem)
{
    fail(error, EXIT_USAGE, "cannot read %s: %s", path, problem);
    return NULL;
}

static char *read_text(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return refuse(error, path, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return refuse(error, path, "it is a folder. Name the .cu file in it.");
    if (!S_ISREG(status.st_mode))
        return refuse(error, path, "it is not an ordinary file.");
    if (status.st_size > MAX_SOURCE_BYTES)
        return refuse(error, path, "it is larger than 4 MiB, the limit for a source file.");

    g_autofree char *text = NULL;
    size_t bytes;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(path, &text, &bytes, &problem))
        return refuse(error, path, problem->message);
    if (strlen(text) != bytes)
        return refuse(error, path,
                      "it is a binary file, or text saved as UTF-16. Save CUDA source as UTF-8.");
    return g_strdup(g_str_has_prefix(text, "\uFEFF") ? text + strlen("\uFEFF") : text);
}

// The length of the comment, string or character constant that starts at `at`, or 0.
static size_t skippable_length(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\r\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return 0;
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return at[length] == *at ? length + 1 : 0;
}

// Keeps every offset and line, so that what is found in the code can be read in the text.
static char *blank_comments_and_strings(const char *text)
{
    char *code = g_strdup(text);
    for (char *at = code; *at;) {
        size_t length = skippable_length(at), quotes = *at != '/';
        for (size_t i = quotes; i + quotes < length; i++)
            at[i] = at[i] == '\n' || at[i] == '\r' ? at[i] : ' ';
        at += MAX(length, 1);
    }
    for (char *at = code; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    return code;
}

static void file_free(void *data)
{
    struct source_file *file = data;
    g_free(file->path);
    g_free(file->copy_path);
    g_free(file->text);
    g_free(file->code);
    g_strfreev(file->lines);
    g_free(file);
}

static void add_file(const struct source *source, const char *path, const char *copy_path,
                     char *text)
{
    struct source_file *file = g_new0(struct source_file, 1);
    file->path = g_strdup(path);
    file->copy_path = g_strdup(copy_path);
    file->text = text;
    file->code = blank_comments_and_strings(text);
    file->lines = g_regex_split_simple("\r\n|\r|\n", text, TEXT_BYTES, 0);
    for (char **line = file->lines; *line; line++, file->line_count++) {
        g_autofree char *raw = *line;
        *line = text_printable(raw);
    }
    g_autofree char *name = g_path_get_basename(copy_path);
    g_autofree char *ours = path_of_resource("utils/%s", name);
    file->is_helper = g_file_test(ours, G_FILE_TEST_EXISTS);
    g_ptr_array_add(source->files, file);
}

static bool lies_within(const char *path, const char *boundary)
{
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_boundary = realpath(boundary, NULL);
    return real_path && real_boundary && g_str_has_prefix(real_path, real_boundary) &&
           real_path[strlen(real_boundary)] == '/';
}

static char *path_beside(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

struct search {
    const char *boundary; // may be NULL
    bool is_in_boundary;  // headers are looked for there, and not beside what includes them
};

// A header that is not there is left for the compiler to find elsewhere, or to complain about.
static bool add_header(struct source *source, const struct source_file *includer, const char *name,
                       struct search search, GError **error)
{
    if (g_path_is_absolute(name)) {
        source->includes_other = true;
        return true;
    }
    const char *boundary = search.boundary;
    g_autofree char *path = search.is_in_boundary ? g_build_filename(boundary, name, NULL)
                                                  : path_beside(includer->path, name);
    g_autofree char *beside_copy = path_beside(includer->copy_path, name);
    g_autofree char *copy_path = g_canonicalize_filename(beside_copy, "/");
    if (!g_str_has_prefix(copy_path, "/" COPY_ROOT) || source_find(source, copy_path) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR) || (boundary && !lies_within(path, boundary)))
        return true;
    if (source->files->len == MAX_SOURCE_FILES)
        return fail(error, EXIT_USAGE, "%s includes more than %d files of its own.",
                    source_main(source)->path, MAX_SOURCE_FILES);
    char *text = read_text(path, error);
    if (text)
        add_file(source, search.is_in_boundary ? name : path, copy_path + 1, text);
    return text != NULL;
}

static bool add_headers(struct source *source, struct search search, GError **error)
{
    g_autoptr(GRegex) include = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*\"([^\"\\n]+)\"",
                                            TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(include, file->code, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            int start, end;
            g_match_info_fetch_pos(match, 1, &start, &end);
            g_autofree char *name = g_strndup(file->text + start, (size_t)(end - start));
            if (!add_header(source, file, name, search, error))
                return false;
        }
    }
    return true;
}

static char *digest_files(const GPtrArray *files)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (unsigned i = 0; i < files->len; i++) {
        const struct source_file *file = files->pdata[i];
        g_checksum_update(checksum, (guchar *)file->copy_path, (gssize)strlen(file->copy_path) + 1);
        g_checksum_update(checksum, (guchar *)file->text, (gssize)strlen(file->text) + 1);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

static void name_from(const char *boundary, GPtrArray *files)
{
    g_autofree char *prefix = g_strconcat(boundary, "/", NULL);
    for (unsigned i = 0; i < files->len; i++) {
        char *path = ((struct source_file *)files->pdata[i])->path;
        if (g_str_has_prefix(path, prefix))
            memmove(path, path + strlen(prefix), strlen(path) - strlen(prefix) + 1);
    }
}

static struct source *source_new(char **foreign_roots)
{
    struct source *source = g_atomic_rc_box_new0(struct source);
    source->files = g_ptr_array_new_with_free_func(file_free);
    source->foreign_roots = foreign_roots;
    return source;
}

struct source *source_read_program(const char *const *paths, char **foreign_roots, GError **error)
{
    struct source *source = source_new(foreign_roots);
    for (; *paths; paths++) {
        char *text = read_text(*paths, error);
        if (!text) {
            source_unref(source);
            return NULL;
        }
        g_autofree char *real_path = realpath(*paths, NULL);
        add_file(source, *paths, real_path ? real_path : *paths, text);
    }
    return source;
}

struct source *source_read(const char *path, const char *boundary, GError **error)
{
    char *text = read_text(path, error);
    if (!text)
        return NULL;
    struct source *source = source_new(NULL);
    add_file(source, path, MAIN_COPY, text);

    if (text[strspn(text, " \t\r\n")] == '\0') {
        fail(error, EXIT_USAGE, "%s is empty. Has it been saved?", path);
    } else if (add_headers(source, (struct search){boundary, false}, error)) {
        source->digest = digest_files(source->files);
        if (boundary)
            name_from(boundary, source->files);
        return source;
    }
    source_unref(source);
    return NULL;
}

bool source_add_missing_headers(struct source *source, const char *folder, GError **error)
{
    bool is_added = add_headers(source, (struct search){folder, true}, error);
    g_free(source->digest);
    source->digest = digest_files(source->files);
    return is_added;
}

struct source *source_ref(struct source *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void source_clear(void *data)
{
    struct source *source = data;
    g_ptr_array_unref(source->files);
    g_free(source->digest);
    g_strfreev(source->foreign_roots);
}

void source_unref(struct source *source)
{
    g_atomic_rc_box_release_full(source, source_clear);
}

bool source_copy_to(const struct source *source, const char *folder, GError **error)
{
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        g_autofree char *path = g_build_filename(folder, file->copy_path, NULL);
        if (!file_write(path, file->text, strlen(file->text), error))
            return false;
    }
    return true;
}

static const struct source_file *find_known(const struct source *source, const char *copy_path,
                                            const char *last_part)
{
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        const char *slash = strrchr(file->copy_path, '/');
        if (copy_path ? g_str_equal(copy_path, file->copy_path)
                      : slash && g_str_equal(last_part, slash + 1))
            return file;
    }
    return NULL;
}

static const struct source_file *find_in_place(const struct source *source, const char *path)
{
    g_autofree char *real_path = realpath(path, NULL);
    // A program may run where its sources are not, and its findings still need their lines.
    bool has_gone =
        !real_path && *path == '/' && g_regex_match_simple("\\.cuh?$", path, TEXT_BYTES, 0);
    const char *identity = has_gone ? path : real_path;
    const struct source_file *known = find_known(source, identity, path);
    if (known || !identity || source->files->len >= MAX_PROGRAM_FILES)
        return known;
    // The C++ library's headers, wherever a module or an environment keeps its compiler.
    if (strstr(path, "/include/c++/"))
        return NULL;
    for (char **root = source->foreign_roots; *root; root++)
        if (g_str_has_prefix(path, *root) || lies_within(identity, *root))
            return NULL;
    char *text = has_gone ? g_strnfill(MAX_UNSEEN_LINES, '\n') : read_text(real_path, NULL);
    if (!text)
        return NULL;
    g_autofree char *shown = path_for_display(path);
    add_file(source, shown, identity, text);
    return source->files->pdata[source->files->len - 1];
}

// Some tools give only the last part of a path.
const struct source_file *source_find(const struct source *source, const char *path)
{
    if (source_is_program(source))
        return find_in_place(source, path);
    // What comes before the root is the folder of whichever run filled the cache.
    const char *inside = g_strrstr(path, COPY_ROOT);
    g_autofree char *plain = inside ? g_canonicalize_filename(inside, "/") : NULL;
    return find_known(source, plain ? plain + 1 : NULL, path);
}

static gboolean append_user_name(const GMatchInfo *match, GString *result, void *source)
{
    g_autofree char *path = g_match_info_fetch(match, 0);
    const struct source_file *file = source_find(source, path);
    g_string_append(result, file ? file->path : path);
    return FALSE;
}

char *source_restore_names(const struct source *source, const char *text)
{
    g_autoptr(GRegex) copies = g_regex_new(
        "(?:(?<![^\\s\"'`(])/[^\\s\"':]{0,400}/)?" COPY_ROOT "[^\\s\"':(,]+", TEXT_BYTES, 0, NULL);
    g_autofree char *restored =
        g_regex_replace_eval(copies, text, -1, 0, 0, append_user_name, (void *)source, NULL);
    return text_printable(restored ? restored : text);
}

bool source_mentions(const struct source *source, const char *pattern)
{
    for (unsigned i = 0; i < source->files->len; i++) {
        const struct source_file *file = source->files->pdata[i];
        if (g_regex_match_simple(pattern, file->code, TEXT_BYTES | G_REGEX_MULTILINE, 0))
            return true;
    }
    return false;
}
