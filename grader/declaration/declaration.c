// Reads [set], and has the other sections read. Anything that is not understood is refused, since
// it would change what students are asked.
#include <math.h>
#include <string.h>

#include "grader/declaration/calls.h"
#include "grader/declaration/reader.h"
#include "grader/support/text.h"
#include "simulator/capabilities.h"

enum { FORMAT = 1 };

const char *intern_and_free(char *text)
{
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

const char *after_word(const char *part, const char *word)
{
    size_t length = strlen(word);
    if (!g_str_has_prefix(part, word) || !g_ascii_isspace(part[length]))
        return NULL;
    return g_intern_string(part + length + strspn(part + length, " \t"));
}

void read_shape(struct reader *reader, const char *text, const char **sides, unsigned most)
{
    g_auto(GStrv) parts = expression_split_shape(text);
    if (g_strv_length(parts) > most)
        key_file_fail(&reader->file, "'%s' may have %u dimensions.", text, most);
    for (unsigned i = 0; i < most && parts[i]; i++)
        sides[i] = g_intern_string(parts[i]);
}

bool read_tolerance(const char *part, const char *tolerance[2])
{
    const char *absolute = after_word(part, "absolute"), *relative = after_word(part, "relative");
    if (absolute || relative)
        tolerance[!absolute] = absolute ? absolute : relative;
    return absolute || relative;
}

static struct setting read_setting(struct reader *reader, const char *name)
{
    const char *text = intern_and_free(key_file_value(&reader->file, name));
    return (struct setting){text, text ? key_file_line(&reader->file) : 0};
}

static char **read_list(struct reader *reader, const char *name)
{
    g_autofree char *value = key_file_value(&reader->file, name);
    return key_file_split(value ? value : "");
}

static void read_names(struct reader *reader, const char *folder_name)
{
    struct problem_set *set = reader->set;
    const char *name = intern_and_free(key_file_text(&reader->file, "name"));
    set->name = name ? name : intern_and_free(text_printable(folder_name));
    if (!text_matches("^[A-Za-z0-9_][\\w-]{0,39}$", set->name))
        key_file_fail(&reader->file,
                      "a set's name is up to 40 letters, digits, _ and -, which '%s' is not.%s",
                      set->name, name ? "" : " Add name = ... to [set], or rename the folder.");
    const char *title = intern_and_free(key_file_text(&reader->file, "title"));
    set->title = title ? title : set->name;
    set->alias = intern_and_free(key_file_text(&reader->file, "alias"));
    set->track = intern_and_free(key_file_text(&reader->file, "track"));
    key_file_flag(&reader->file, "elective", &set->elective);
}

static void check_entry(struct reader *reader, const struct signature *entry)
{
    const struct declaration *declaration = reader->declaration;
    if (entry->kind != declaration->entries->kind)
        key_file_fail(&reader->file, "a set's entry points are all host functions, all kernels or "
                                     "all __device__ functions.");
    if (declaration_find_entry(declaration, entry->name) != entry)
        key_file_fail(&reader->file, "two entry points are called %s.", entry->name);
    if (entry->is_optional && (entry->count > 0 || entry->kind != ENTRY_HOST))
        key_file_fail(&reader->file, "an optional entry point has the form void NAME().");
    for (unsigned i = 0; i < entry->count && entry->kind != ENTRY_HOST; i++)
        if (entry->parameters[i].passing == BY_REFERENCE)
            key_file_fail(&reader->file, "%s is a reference, which only a host function may take.",
                          entry->parameters[i].name);
}

static void read_entries(struct reader *reader)
{
    static const char *const names[MAX_ENTRY_POINTS] = {"entry", "entry2", "entry3", "entry4"};
    struct declaration *declaration = reader->declaration;
    struct entry_point *points = g_new0(struct entry_point, MAX_ENTRY_POINTS + 1);
    reader->set->entry_points = points;
    for (unsigned i = 0; i < MAX_ENTRY_POINTS; i++) {
        g_autofree char *text = key_file_text(&reader->file, names[i]);
        g_autoptr(GError) problem = NULL;
        struct signature *entry = &declaration->entries[declaration->entry_count];
        if (!text && i == 0)
            key_file_fail(&reader->file, "[set] needs entry = void your_function(...).");
        if (!text)
            continue;
        if (!signature_parse(entry, text, &problem)) {
            key_file_fail(&reader->file, "%s", problem->message);
            return;
        }
        points[declaration->entry_count++] =
            (struct entry_point){entry->name, entry->text, .optional = entry->is_optional};
        check_entry(reader, entry);
    }

    g_autofree char *scoring = key_file_text(&reader->file, "scoring");
    declaration->scores_each_entry = g_strcmp0(scoring, "each") == 0;
    if (scoring && !declaration->scores_each_entry && !g_str_equal(scoring, "together"))
        key_file_fail(&reader->file, "scoring is 'together' or 'each', not '%s'.", scoring);
    for (unsigned i = 0; i < declaration->entry_count && declaration->scores_each_entry; i++)
        if (points[i].optional)
            key_file_fail(&reader->file, "with scoring = each, no entry point is optional.");
}

static void read_launch(struct reader *reader)
{
    struct declared_launch *launch = &reader->declaration->launch;
    g_auto(GStrv) parts = read_list(reader, "launch");
    launch->line = key_file_line(&reader->file);
    enum entry_kind kind = reader->declaration->entries->kind;
    if (kind == ENTRY_HOST && *parts)
        key_file_fail(&reader->file, "a launch is for an entry that is __global__ or __device__.");
    for (char **part = parts; *part; part++) {
        const char *rest;
        if ((rest = after_word(*part, "grid")))
            read_shape(reader, rest, launch->grid, 3);
        else if ((rest = after_word(*part, "block")))
            read_shape(reader, rest, launch->block, 3);
        else if ((rest = after_word(*part, "shared")))
            launch->shared_bytes = rest;
        else if ((rest = after_word(*part, "repeat")))
            launch->repeats = rest;
        else
            key_file_fail(&reader->file,
                          "a launch has grid SHAPE, block SHAPE, shared BYTES and repeat N, with "
                          "commas between them, and no '%s'.",
                          *part);
    }
    if (kind != ENTRY_HOST && !(*launch->grid && *launch->block))
        key_file_fail(&reader->file, "[set] needs a launch with a grid and a block, such as launch "
                                     "= grid ceil(n / 256), block 256.");
}

static void read_library_kernels(struct reader *reader)
{
    g_auto(GStrv) parts = read_list(reader, "library_kernels");
    struct library_kernel *kernels = g_new0(struct library_kernel, g_strv_length(parts) + 1);
    reader->set->library_kernels = kernels;
    for (char **part = parts; *part; part++, kernels++) {
        const char *at_any_size = after_word(*part, "any");
        *kernels = (struct library_kernel){at_any_size ? at_any_size : g_intern_string(*part),
                                           at_any_size != NULL};
    }
}

static void read_card(struct reader *reader)
{
    g_autofree char *text = key_file_text(&reader->file, "card");
    if (!text)
        return;
    unsigned card = text_matches("^\\d\\d?\\.\\d$", text)
                        ? (unsigned)lround(10 * g_ascii_strtod(text, NULL))
                        : 0;
    if (card_for(card)->capability != card)
        key_file_fail(&reader->file, "card is 7.5, 8.0, 8.6, 8.9, 9.0 or 12.0, not '%s'.", text);
    reader->declaration->card = card;
}

static void read_device_memory(struct reader *reader)
{
    g_autofree char *text = key_file_value(&reader->file, "device_memory");
    g_autoptr(GError) problem = NULL;
    if (text && !expression_whole(text, &(struct variables){0}, 1 << 20, 1 << 30,
                                  &reader->declaration->device_room, &problem))
        key_file_fail(&reader->file, "%s", problem->message);
}

static void read_general(struct reader *reader, const char *folder_name)
{
    static const char *const known[] = {
        "format",          "name",     "title",    "alias",   "elective",      "entry",
        "entry2",          "entry3",   "entry4",   "scoring", "launch",        "tolerance",
        "budget",          "elements", "variants", "sources", "reference",     "description",
        "library_kernels", "old_cuda", "card",     "track",   "device_memory", NULL};
    struct declaration *declaration = reader->declaration;
    g_strfreev(key_file_enter(&reader->file, "set", known));
    read_names(reader, folder_name);
    read_entries(reader);
    read_launch(reader);
    read_library_kernels(reader);
    read_card(reader);
    read_device_memory(reader);
    declaration->budget = read_setting(reader, "budget");
    declaration->elements = read_setting(reader, "elements");
    declaration->reference = read_setting(reader, "reference");
    if (!declaration->reference.text)
        declaration->reference.line = read_setting(reader, "entry").line;
    key_file_flag(&reader->file, "old_cuda", &declaration->takes_old_cuda);
    reader->description = intern_and_free(key_file_text(&reader->file, "description"));
    reader->variants = read_list(reader, "variants");

    declaration->sources = read_list(reader, "sources");
    for (char **name = declaration->sources; *name; name++)
        if (!text_matches("^\\w[\\w.-]*\\.c$", *name))
            key_file_fail(&reader->file, "sources are .c files in the set's folder, not '%s'.",
                          *name);
    g_auto(GStrv) parts = read_list(reader, "tolerance");
    for (char **part = parts; *part; part++)
        if (!read_tolerance(*part, reader->tolerance))
            key_file_fail(&reader->file,
                          "a tolerance is written absolute 1e-6, relative 1e-4, or as one of "
                          "those, not as '%s'.",
                          *part);
    declaration->tolerance_line = key_file_line(&reader->file);
}

bool declaration_read(struct problem_set *set, const char *path, const char *name, GError **error)
{
    struct reader reader = {.set = set, .declaration = g_new0(struct declaration, 1)};
    set->declaration = reader.declaration;
    reader.declaration->path = g_intern_string(path);
    struct key_file *file = &reader.file;
    if (key_file_open(file, path)) {
        key_file_check_format(file, "set", FORMAT);
        key_file_check_sections(file, (const char *[]){"set", "arguments", "cases", "require",
                                                       "require ", "bench", "baselines", NULL});
        read_general(&reader, name);
        read_arguments(&reader);
        read_cases(&reader);
    }
    for (const struct test_case *one = set->cases; !file->error && one->name; one++)
        declaration_check_case(set->declaration, one, &file->error);
    if (!file->error) {
        read_bench(&reader);
        requirements_read(file, set, &reader.declaration->requirements);
    }

    bool is_read =
        !file->error || fail(error, EXIT_USAGE, "cannot use %s: %s", path, file->error->message);
    key_file_clear(file);
    g_strfreev(reader.variants);
    return is_read;
}

int declaration_find_argument(const struct declaration *declaration, const char *name)
{
    for (unsigned i = 0; i < declaration->argument_count; i++)
        if (g_str_equal(name, declaration->arguments[i].parameter.name))
            return (int)i;
    return -1;
}

const struct signature *declaration_find_entry(const struct declaration *declaration,
                                               const char *name)
{
    for (unsigned i = 0; i < declaration->entry_count; i++)
        if (g_strcmp0(name, declaration->entries[i].name) == 0)
            return &declaration->entries[i];
    return NULL;
}

bool declaration_needs_maker(const struct declaration *declaration,
                             const struct test_case *test_case)
{
    for (unsigned i = 0; i < declaration->argument_count; i++) {
        const char *own = test_case->declared->distributions[i];
        if (g_strcmp0(own ? own : declaration->arguments[i].distribution, "custom") == 0)
            return true;
    }
    return test_case->variant != 0;
}
