// cs344 new: writes a small set that works, from the files in new_set/.
#include <stdio.h>
#include <string.h>

#include "grader/cli/command.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static const char *const files[] = {"set.ini",     "student_func.cu", "reference_calc.c",
                                    "solution.cu", "README.md",       "hints.md"};

static bool write_file(const char *folder, const char *file, const char *name, GError **error)
{
    g_autofree char *root = path_of_course();
    g_autofree char *from = g_build_filename(root, "grader/cli/new_set", file, NULL);
    g_autofree char *to = g_build_filename(folder, file, NULL);
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(from, &contents, NULL, error))
        return false;
    g_autoptr(GString) text = g_string_new(contents);
    g_autofree char *function = g_strdelimit(g_strconcat("your_", name, NULL), "-", '_');
    g_string_replace(text, "SET_NAME", name, 0);
    g_string_replace(text, "your_ENTRY", function, 0);
    return file_write(to, text->str, text->len, error);
}

static bool check_place(const char *folder, const char *name, GError **error)
{
    if (!text_matches("^[A-Za-z0-9_][\\w-]{0,39}$", name) || !*folder)
        return fail(error, EXIT_USAGE, "a set's name is up to 40 letters, digits, _ and -.");
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (entries ? g_dir_read_name(entries) != NULL : g_file_test(folder, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_USAGE, "%s is in the way, and is left as it is.", folder);
    return true;
}

static enum exit_code new_set(const struct invocation *invocation, GError **error)
{
    const char *typed = invocation->operands[0];
    g_autofree char *name = g_path_get_basename(typed);
    if (!check_place(typed, name, error))
        return EXIT_USAGE;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (!write_file(typed, files[i], name, error))
            return EXIT_CANNOT_GRADE;

    g_autofree char *path = g_strconcat(strchr(typed, '/') ? "" : "./", typed, NULL);
    g_autofree char *word = text_shell_word(path), *folder = text_printable(word);
    g_autofree char *program = text_shell_word(program_name());
    g_autofree char *guide_path = path_of_resource("docs/adding-a-set.md");
    g_autofree char *guide = path_for_display(guide_path);
    printf("Created %s, a set that works. Start with its set.ini.\n  read:  %s\n  check: %s verify "
           "%s\n",
           folder, guide, program, folder);
    return EXIT_PASSED;
}

const struct command new_command = {
    .name = "new",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "write a small problem set, to make your own of",
    .description =
        "Makes the folder ./NAME with a set that works: its declaration, skeleton,\n"
        "reference, solution, lesson and hints. Every command that takes SET takes ./NAME,\n"
        "with no rebuild. Nothing that is already there is overwritten.",
    .examples = "cs344 new week3\n"
                "cs344 new ~/teaching/sets/week3",
    .run = new_set,
};
