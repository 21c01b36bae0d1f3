#include "grader/sets/compiling.h"

#include <string.h>

#include "grader/declaration/generate.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"

// A reference that does not fit the declaration must not get by with a warning.
#define FLAGS                                                                              \
    "-std=gnu17 -D_GNU_SOURCE -O2 -ffp-contract=off -fPIC -shared -Wl,-Bsymbolic,-z,defs " \
    "-Werror=implicit-function-declaration -Werror=incompatible-pointer-types "            \
    "-Werror=int-conversion -Werror=return-type -fdiagnostics-plain-output"

static void add_split(GStrvBuilder *words, const char *text, const char *separator)
{
    g_auto(GStrv) list = g_strsplit(text, separator, -1);
    g_strv_builder_addv(words, (const char **)list);
}

static char **compiler_words(const struct problem_set *set, char **sources, const char *glue,
                             const char *module)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *root = path_of_course();
    g_autofree char *support = path_of_library("libcs344_set_support.a");
    g_autofree char *datasets = path_of_library("libcs344_datasets.a");
    add_split(words, "cc " FLAGS, " ");
    g_strv_builder_add_many(words, "-iquote", set->folder, "-iquote", root, "-o", module, glue,
                            NULL);
    // The glue includes the first.
    g_strv_builder_addv(words, (const char **)sources + 1);
    g_strv_builder_add_many(words, support, datasets, "-lm", NULL);
    add_split(words, GLIB_WORDS, "|");
    return g_strv_builder_end(words);
}

char *set_compile(const struct problem_set *set, const struct supervision *supervision,
                  GError **error)
{
    g_auto(GStrv) sources = set_c_files(set);
    for (char **path = sources; *path; path++) {
        g_autoptr(GError) problem = NULL;
        struct source *source = source_read(*path, NULL, &problem);
        if (!source) {
            fail(error, EXIT_FAILED, "%s", problem->message);
            return NULL;
        }
        source_unref(source);
    }
    g_autofree char *folder = workspace_make_folder(supervision->workspace, error);
    g_autofree char *glue = g_build_filename(folder ? folder : "", "glue.c", NULL);
    g_autofree char *code = generate_glue(set->declaration);
    if (!folder || !file_write(glue, code, strlen(code), error))
        return NULL;

    g_autofree char *module = g_build_filename(folder, "set.so", NULL);
    g_auto(GStrv) words = compiler_words(set, sources, "glue.c", module);
    struct supervision outside = {supervision->workspace, .cancellable = supervision->cancellable};
    g_autofree char *said = process_capture(&outside, folder, (const char *const *)words, error);
    if (!said || g_file_test(module, G_FILE_TEST_EXISTS))
        return said ? g_steal_pointer(&module) : NULL;
    // A student may see this, and has no use for the instructor's folders.
    g_autoptr(GString) log = g_string_new(g_strchomp(said));
    g_autofree char *prefix = g_strconcat(set->folder, "/", NULL);
    g_string_replace(log, prefix, "", 0);
    fail(error, EXIT_FAILED, "its C does not compile.%s\n%.2000s",
         strstr(log->str, DECLARATION_FILE ":") && !set->declaration->reference.text
             ? " reference_calc.c defines reference_calc(), with the entry point's parameters."
             : "",
         log->str);
    return NULL;
}
