#include "grader/similarity/work.h"

#include <string.h>

#include "grader/sets/files.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// The shortest passage: about one statement, or half a sentence.
enum { CODE_RUN = 12, WORDS_RUN = 5 };

struct work *work_new(const char *name, const char *slug, const struct source *source)
{
    struct work *work = g_new0(struct work, 1);
    work->name = text_printable(name);
    work->slug = text_printable(slug);
    work->source = source_ref((struct source *)source);
    work->parts[CODE] = sequence_new(symbols_of_code(source, &work->is_cut), CODE_RUN);
    work->parts[WORDS] = sequence_new(symbols_of_words(source), WORDS_RUN);
    return work;
}

void work_free(void *data)
{
    struct work *work = data;
    g_free(work->name);
    g_free(work->slug);
    source_unref(work->source);
    for (enum part part = 0; part < PART_COUNT; part++)
        sequence_clear(&work->parts[part]);
    g_free(work);
}

static struct work *work_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct source *source = source_read(path, NULL, NULL);
    if (!source)
        return NULL;
    // A page names no folder of this machine.
    for (unsigned i = 0; i < source->files->len; i++) {
        struct source_file *file = source->files->pdata[i];
        g_autofree char *whole = file->path;
        file->path = g_path_get_basename(whole);
    }
    struct work *work = work_new(name, "", source);
    source_unref(source);
    return work;
}

static void add_public_folder(GPtrArray *works, const char *folder)
{
    g_autofree char *root = path_of_resource(".");
    g_autofree char *path = g_build_filename(root, folder, NULL);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_build_filename(folder, entry, NULL));
    g_ptr_array_sort(names, text_compare);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        struct work *work = g_str_has_suffix(name, ".cu") ? work_read(root, name) : NULL;
        if (work) {
            work->is_public = true;
            g_ptr_array_add(works, work);
        } else {
            add_public_folder(works, name);
        }
    }
}

void works_add_public(GPtrArray *works, const struct problem_set *set)
{
    if (g_str_equal(set->solutions, set->folder))
        return;
    g_autofree char *solutions = g_build_filename("reference", set->name, NULL);
    g_autofree char *gallery = g_build_filename("student/mistakes", set->name, NULL);
    add_public_folder(works, solutions);
    add_public_folder(works, gallery);
}

// What stands between backticks is a lesson's code, and the rest is like a comment.
static void keep_quoted_code(struct source_file *lesson)
{
    bool is_code = false;
    for (size_t i = 0; lesson->text[i]; i++) {
        bool is_quote = lesson->text[i] == '`';
        is_code ^= is_quote;
        lesson->code[i] = (char)(is_code && !is_quote ? lesson->text[i] : ' ');
    }
}

static struct work *read_lesson(const struct problem_set *set, const char *name)
{
    g_autofree char *path = set_file(set, name);
    struct source *source = source_read(path, set->folder, NULL);
    if (!source)
        return NULL;
    keep_quoted_code(source->files->pdata[0]);
    struct work *work = work_new(name, "", source);
    source_unref(source);
    return work;
}

GPtrArray *works_given(const struct problem_set *set)
{
    g_autoptr(GPtrArray) names = set->declaration ? set_public_files(set, true, NULL) : NULL;
    if (!names) {
        names = g_ptr_array_new();
        g_ptr_array_add(names, "student_func.cu");
        g_ptr_array_add(names, "reference_calc.c");
        g_ptr_array_add(names, "README.md");
        g_ptr_array_add(names, "hints.md");
    }
    GPtrArray *works = g_ptr_array_new_with_free_func(work_free);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        struct work *work = NULL;
        if (g_str_has_suffix(name, ".md"))
            work = read_lesson(set, name);
        else if (text_matches("\\.(c|cu|cuh|h|hpp)$", name))
            work = work_read(set->folder, name);
        if (work)
            g_ptr_array_add(works, work);
    }
    return works;
}

struct work *work_of_idioms(void)
{
    g_autofree char *folder = path_of_resource("reference");
    return work_read(folder, "idioms.cuh");
}
