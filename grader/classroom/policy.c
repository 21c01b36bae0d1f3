#include <math.h>
#include <string.h>

#include "grader/classroom/gradebook.h"
#include "grader/sets/registry.h"
#include "grader/support/key_file.h"
#include "grader/support/paths.h"

enum { FORMAT = 1 };

static const char POLICY_TEMPLATE[] =
    "# Yours to edit: cs344 class reads it on every run, and never rewrites it.\n"
    "[policy]\nformat = 1\n\n"
    "# Shares of the maximum score. A section such as [late scan] is for one set.\n"
    "[late]\npercent = 0\npercent_per_day = 0\nmost_percent = 100\ngrace_hours = 0\n\n"
    "# Those on the roster who have handed in nothing get no grade, unless you give one here.\n"
    "[missing]\n# score = 0\n";

static const char ADJUSTMENTS_TEMPLATE[] = "student,set,days_late,extension_days,score,reason\n";

char *settings_path(const struct gradebook *book, const char *name)
{
    const struct class_options *options = book->options;
    return g_build_filename(options->term ? options->term : options->output, name, NULL);
}

static bool offer(const struct gradebook *book, const char *name, const char *text, GError **error)
{
    g_autofree char *path = settings_path(book, name);
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) ||
           file_write(path, text, strlen(text), error);
}

bool settings_offer_templates(const struct gradebook *book, GError **error)
{
    return offer(book, "policy.ini", POLICY_TEMPLATE, error) &&
           offer(book, "adjustments.csv", ADJUSTMENTS_TEMPLATE, error);
}

static void read_late(struct key_file *file, const char *section, struct policy *policy)
{
    g_strfreev(key_file_enter(
        file, section,
        (const char *[]){"percent", "percent_per_day", "most_percent", "grace_hours", NULL}));
    key_file_number(file, "percent", 0, 100, &policy->percent);
    key_file_number(file, "percent_per_day", 0, 100, &policy->percent_per_day);
    key_file_number(file, "most_percent", 0, 100, &policy->most_percent);
    key_file_number(file, "grace_hours", 0, 10000, &policy->grace_hours);
}

static void read_sections(struct key_file *file, struct gradebook *book)
{
    key_file_check_format(file, "policy", FORMAT);
    key_file_check_sections(file, (const char *[]){"policy", "late", "late ", "missing", NULL});
    g_strfreev(key_file_enter(file, "policy", (const char *[]){"format", NULL}));
    read_late(file, "late", &book->policy);
    g_auto(GStrv) sections = g_key_file_get_groups(file->settings, NULL);
    for (char **section = sections; *section; section++) {
        if (!g_str_has_prefix(*section, "late "))
            continue;
        const char *set = *section + strlen("late ");
        struct policy others;
        read_late(file, *section, options_name_set(book->options, set) ? &book->policy : &others);
        if (!options_know_set(book->options, set))
            sentences_add(book->notices, "policy.ini has [%s], but no such set is graded here.",
                          *section);
    }
    g_strfreev(key_file_enter(file, "missing", (const char *[]){"score", NULL}));
    key_file_number(file, "score", 0, book->max_score, &book->policy.missing_score);
}

static bool refuse_stray(const struct class_options *options, const char *name,
                         const char *template, GError **error)
{
    g_autofree char *path = g_build_filename(options->output, name, NULL), *text = NULL;
    return !options->term || !g_file_get_contents(path, &text, NULL, NULL) ||
           g_str_equal(text, template) ||
           fail(error, EXIT_USAGE, "%s is not read in a term. Move what it says into %s/%s.", path,
                options->term, name);
}

bool policy_read(struct gradebook *book, GError **error)
{
    book->policy = (struct policy){.most_percent = 100, .missing_score = NAN};
    if (!refuse_stray(book->options, "policy.ini", POLICY_TEMPLATE, error) ||
        !refuse_stray(book->options, "adjustments.csv", ADJUSTMENTS_TEMPLATE, error))
        return false;
    g_autofree char *path = settings_path(book, "policy.ini");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    struct key_file file;
    if (key_file_open(&file, path))
        read_sections(&file, book);
    bool is_read =
        !file.error || fail(error, EXIT_USAGE, "cannot use %s: %s", path, file.error->message);
    key_file_clear(&file);
    return is_read;
}

bool options_name_set(const struct class_options *options, const char *name)
{
    return g_ascii_strcasecmp(name, options->grading.set->name) == 0 ||
           set_find(name, NULL) == options->grading.set;
}

bool options_know_set(const struct class_options *options, const char *name)
{
    g_autofree char *folder = options->term ? g_build_filename(options->term, name, NULL) : NULL;
    return options_name_set(options, name) ||
           (folder && (g_file_test(folder, G_FILE_TEST_IS_DIR) || set_find(name, NULL)));
}
