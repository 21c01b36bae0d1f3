#include "grader/sets/files.h"

#include <string.h>

#include "grader/declaration/declaration.h"
#include "grader/sets/code.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define HEADERS_FOLDER "include"

char *set_file(const struct problem_set *set, const char *name)
{
    return g_build_filename(set->folder, name, NULL);
}

char *set_solution_file(const struct problem_set *set, const char *name)
{
    return g_build_filename(set->solutions, name, NULL);
}

char *set_lesson(const struct problem_set *set)
{
    g_autofree char *path = set_file(set, "README.md");
    return g_file_test(path, G_FILE_TEST_EXISTS) ? path_for_display(path) : NULL;
}

char **set_c_files(const struct problem_set *set)
{
    GPtrArray *paths = g_ptr_array_new();
    g_ptr_array_add(paths, set_file(set, "reference_calc.c"));
    g_autofree char *grader = set_file(set, "grader.c");
    if (g_file_test(grader, G_FILE_TEST_EXISTS))
        g_ptr_array_add(paths, g_steal_pointer(&grader));
    for (char **name = set->declaration->sources; *name; name++)
        if (!g_str_equal(*name, "reference_calc.c") && !g_str_equal(*name, "grader.c"))
            g_ptr_array_add(paths, set_file(set, *name));
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}

struct source *set_read_source(const struct problem_set *set, const char *path,
                               const char *boundary, GError **error)
{
    struct source *source = source_read(path, boundary, error);
    g_autofree char *headers = set_file(set, HEADERS_FOLDER);
    if (source && !source_add_missing_headers(source, headers, error))
        g_clear_pointer(&source, source_unref);
    return source;
}

static void add_if_there(GPtrArray *names, const struct problem_set *set, const char *name)
{
    g_autofree char *path = set_file(set, name);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

static bool add_with_headers(GPtrArray *names, const struct problem_set *set, const char *path,
                             GError **error)
{
    struct source *source = source_read(path, set->folder, error);
    for (unsigned i = 0; source && i < source->files->len; i++)
        add_if_there(names, set, ((struct source_file *)source->files->pdata[i])->path);
    bool is_read = source != NULL;
    g_clear_pointer(&source, source_unref);
    return is_read;
}

static void add_headers_folder(GPtrArray *names, const struct problem_set *set, const char *folder)
{
    g_autofree char *path = set_file(set, folder);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *name = g_build_filename(folder, entry, NULL);
        if (g_regex_match_simple("^[^.].*\\.(h|hpp|cuh)$", entry, TEXT_BYTES, 0))
            add_if_there(names, set, name);
    }
}

static void add_pictures(GPtrArray *names, const struct problem_set *set)
{
    g_autofree char *path = set_file(set, "README.md");
    g_autofree char *lesson = NULL;
    g_autoptr(GRegex) link = g_regex_new(
        "(?i)\\]\\(((?:\\./)?(?:\\w[\\w.-]*/)*\\w[\\w.-]*\\.(?:png|jpe?g|gif|svg|webp))[ )]",
        TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(path, &lesson, NULL, NULL))
        return;
    for (g_regex_match(link, lesson, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        add_if_there(names, set, name);
    }
}

GPtrArray *set_public_files(const struct problem_set *set, bool has_lesson, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *skeleton = set_file(set, "student_func.cu");
    g_auto(GStrv) sources = set_c_files(set);
    add_if_there(names, set, DECLARATION_FILE);
    add_headers_folder(names, set, HEADERS_FOLDER);
    for (char **path = sources; *path; path++)
        if (!add_with_headers(names, set, *path, error))
            return NULL;
    if (has_lesson) {
        if (!add_with_headers(names, set, skeleton, error))
            return NULL;
        add_if_there(names, set, "README.md");
        add_if_there(names, set, "hints.md");
        add_pictures(names, set);
    }
    g_ptr_array_sort(names, text_compare);
    return g_steal_pointer(&names);
}

void set_digest(const struct problem_set *set, GChecksum *checksum)
{
    g_autoptr(GPtrArray) names = set->declaration ? set_public_files(set, false, NULL) : NULL;
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = set_file(set, names->pdata[i]);
        file_digest(path, checksum);
    }
    g_autofree char *module = set_code_module(set);
    if (module)
        file_digest(module, checksum);
}
