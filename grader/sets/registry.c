// Looks up sets and cases by the names that users type.
#include "grader/sets/registry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "grader/declaration/declaration.h"
#include "grader/sets/code.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// By their folders. Only the main thread looks for sets.
static GHashTable *opened;

static const struct problem_set *open_set(const char *folder, const struct listed_set *listed,
                                          const char *operand, GError **error)
{
    if (!opened)
        opened = g_hash_table_new(g_str_hash, g_str_equal);
    const struct problem_set *known = g_hash_table_lookup(opened, folder);
    if (known)
        return known;

    g_autofree struct problem_set *set = g_new0(struct problem_set, 1);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *path = g_build_filename(folder, DECLARATION_FILE, NULL);
    g_autofree char *shown = path_for_display(path);
    if (listed && listed->in_c)
        *set = *listed->in_c;
    else if (!declaration_read(set, shown, name, error))
        return NULL;
    bool is_built_in = listed && !strchr(listed->name, '/');
    set->code = set_code_new(set, is_built_in);
    set->folder = g_strdup(folder);
    set->solutions = is_built_in ? path_of_resource("reference/%s", name) : set->folder;
    set->operand = listed ? set->name : g_strdup(operand);
    g_hash_table_insert(opened, (char *)set->folder, set);
    return g_steal_pointer(&set);
}

static char *folder_of(const struct listed_set *listed)
{
    return *listed->name == '/' ? g_strdup(listed->name)
                                : path_of_resource("problem_sets/%s", listed->name);
}

static const struct problem_set *open_listed(const struct listed_set *listed, GError **error)
{
    g_autofree char *folder = folder_of(listed);
    return open_set(folder, listed, NULL, error);
}

const struct problem_set *const *course_sets(GError **error)
{
    static const struct problem_set **sets;
    size_t count = 0;
    while (listed_sets[count].name)
        count++;
    if (!sets)
        sets = g_new0(const struct problem_set *, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!sets[i] && !(sets[i] = open_listed(&listed_sets[i], error)))
            return NULL;
    return sets;
}

static bool has_declaration(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DECLARATION_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const struct problem_set *open_folder(const char *path, GError **error)
{
    g_autofree char *folder = realpath(path, NULL);
    const char *cause = !folder                                    ? g_strerror(errno)
                        : !g_file_test(folder, G_FILE_TEST_IS_DIR) ? "it is a file"
                                                                   : "it has no " DECLARATION_FILE;
    for (const struct listed_set *listed = listed_sets; folder && listed->name; listed++) {
        g_autofree char *theirs = folder_of(listed);
        if (g_str_equal(folder, theirs))
            return open_listed(listed, error);
    }
    if (folder && has_declaration(folder))
        return open_set(folder, NULL, path, error);
    fail(
        error, EXIT_USAGE,
        "%s is no set's folder: %s. SET comes first, and is a name from '%s list' or a folder such "
        "as '%s new' makes.",
        path, cause, program_name(), program_name());
    return NULL;
}

const struct problem_set *set_find(const char *name, GError **error)
{
    if (strchr(name, '/') || g_str_equal(name, "."))
        return open_folder(name, error);
    for (const struct listed_set *listed = listed_sets; listed->name; listed++)
        if (g_str_equal(name, listed->name))
            return open_listed(listed, error);

    const struct problem_set *const *sets = course_sets(error);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; sets && *sets; sets++) {
        if (g_str_equal(name, (*sets)->name) || g_strcmp0(name, (*sets)->alias) == 0)
            return *sets;
        g_ptr_array_add(names, (char *)(*sets)->name);
    }
    g_autofree char *advice = has_declaration(name)
                                  ? g_strdup_printf("For the folder, write ./%s.", name)
                                  : text_suggest(name, names);
    if (sets)
        fail(error, EXIT_USAGE, "there is no problem set '%s'. %s", name, advice);
    return NULL;
}

const struct test_case *case_find(const struct problem_set *set, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct test_case *test_case = set->cases; test_case->name; test_case++) {
        if (g_str_equal(name, test_case->name))
            return test_case;
        g_ptr_array_add(names, (char *)test_case->name);
    }
    g_autofree char *advice = text_suggest(name, names);
    fail(error, EXIT_USAGE, "%s has no case '%s'. %s", set->name, name, advice);
    return NULL;
}
