#include "grader/own_input/saving.h"

#include <glib/gstdio.h>

#include "grader/declaration/calls.h"
#include "grader/own_input/npy.h"
#include "grader/runner/process.h"
#include "grader/sets/call.h"
#include "grader/sets/elements.h"
#include "grader/sets/steps.h"
#include "grader/support/text.h"

static struct array array_of(const struct argument *argument, const void *values)
{
    struct array array = {argument->type, .count = argument->count, .values = (void *)values};
    if (argument->role == ROLE_SCALAR) {
        // A set without a declaration gives its numbers no type.
        array.type =
            argument->type == ELEMENT_BOOL && argument->scalar > 1 ? ELEMENT_U64 : array.type;
        array.count = 1;
        return array;
    }
    for (; array.rank < MAX_DIMENSIONS && argument->shape[array.rank]; array.rank++)
        array.shape[array.rank] = argument->shape[array.rank];
    if (array.rank == 0 || argument->count == 0) {
        array.rank = argument->columns ? 2 : 1;
        array.shape[0] = argument->count / MAX(argument->columns, 1);
        array.shape[1] = argument->columns;
    }
    if (array.type == ELEMENT_RGBA) {
        array.type = ELEMENT_U8;
        array.count *= array.shape[array.rank++] = 4;
    }
    return array;
}

static char *path_for(const char *folder, const struct argument *argument, const char *ending)
{
    bool is_result = g_str_equal(argument->name, "the return value");
    g_autofree char *name = g_strconcat(is_result ? "return" : argument->name, ending, NULL);
    return g_build_filename(folder, g_strdelimit(name, "/", '_'), NULL);
}

// What an earlier case left under that name would mislead, so it goes if there is nothing new.
static bool save(const char *folder, const struct argument *argument, const char *ending,
                 const void *values, GError **error)
{
    g_autofree char *path = path_for(folder, argument, ending);
    struct array array = array_of(argument, values);
    if (!values)
        g_unlink(path);
    return !values || npy_write(path, &array, error);
}

static void add_option(GString *words, const char *name, const char *value)
{
    g_autofree char *setting = g_strconcat(name, "=", value, NULL);
    g_autofree char *word = text_shell_word(setting);
    g_string_append_printf(words, " --input %s", word);
}

static char *options_for(const struct problem_set *set, const struct call *call, const char *folder)
{
    const struct declaration *declaration = set->declaration;
    GString *words = g_string_new(NULL);
    if (!declaration)
        return g_string_free(words, FALSE);
    // The case brings its entry point, and those of its numbers that no argument shows.
    if (!call->test_case->is_users)
        g_string_append_printf(words, " --case %s", call->test_case->name);
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct argument *argument = &call->arguments[i];
        g_autofree char *path = path_for(folder, argument, ".npy");
        if (argument->role == ROLE_SCALAR ||
            (argument->contents && declaration->arguments[i].distribution &&
             !declaration->arguments[i].twin))
            add_option(words, argument->name, path);
    }
    return g_string_free(words, FALSE);
}

char *call_save(const struct problem_set *set, struct call *call, const char *folder,
                GError **error)
{
    // The reference has not run for a call that did not return.
    struct workspace *workspace = workspace_open(error);
    bool is_saved =
        workspace &&
        set_run_reference(set, &(struct supervision){.workspace = workspace}, call, NULL, error);
    g_clear_pointer(&workspace, workspace_close);
    for (unsigned i = 0; i < call->argument_count && is_saved; i++) {
        const struct argument *argument = &call->arguments[i];
        const void *given = argument->role == ROLE_SCALAR ? &argument->scalar : argument->contents;
        is_saved = (!given || save(folder, argument, ".npy", given, error)) &&
                   (!role_is_output(argument->role) ||
                    (save(folder, argument, ".expected.npy", argument->expected, error) &&
                     save(folder, argument, ".got.npy", argument->got, error)));
    }
    return is_saved ? options_for(set, call, folder) : NULL;
}
