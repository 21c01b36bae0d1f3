#include "grader/classroom/candidates.h"

#include <stdio.h>
#include <string.h>

#include "grader/classroom/attempts.h"
#include "grader/compile/definition.h"
#include "grader/support/paths.h"

static void candidate_clear(void *data)
{
    struct candidate *candidate = data;
    g_clear_pointer(&candidate->source, source_unref);
    g_free(candidate->problem);
}

static bool copy_file(const char *folder, const char *name, GBytes *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t bytes;
    const void *data = g_bytes_get_data(text, &bytes);
    return file_write(path, data ? data : "", bytes, error);
}

// A header that the platform has renamed is also needed under the name that is included.
bool candidates_copy(const struct chooser *chooser, const struct student *student,
                     const GPtrArray *files, GError **error)
{
    // What seems an earlier attempt, such as step-1.cuh beside step-2.cuh, may be included.
    for (unsigned i = 0; i < student->files->len; i++) {
        const struct student_file *file = &g_array_index(student->files, struct student_file, i);
        if (file->upload->text && !strchr(file->path, '/'))
            copy_file(chooser->choice->folder, file->path, file->upload->text, NULL);
    }
    for (unsigned i = 0; i < files->len; i++) {
        const struct student_file *file = files->pdata[i];
        if (!file->upload->text)
            continue;
        uint64_t number;
        g_autofree char *plain = path_without_attempt(file, &number);
        g_autoptr(GError) problem = NULL;
        if (copy_file(chooser->choice->folder, file->path, file->upload->text, &problem) &&
            !strchr(file->path, '/') && !g_str_equal(plain, file->path))
            copy_file(chooser->choice->folder, plain, file->upload->text, NULL);
        // Any other failure comes of an odd name, and shows when the file is read.
        if (g_error_matches(problem, G_FILE_ERROR, G_FILE_ERROR_NOSPC))
            return fail(error, EXIT_CANNOT_GRADE, "%s. Set TMPDIR to a folder that has room.",
                        problem->message);
    }
    return true;
}

// Whatever their comments, layout and line ends.
static bool have_same_code(const struct source *first, const struct source *second)
{
    const char *a = source_main(first)->code, *b = source_main(second)->code;
    for (;; a++, b++) {
        a += strspn(a, " \t\n");
        b += strspn(b, " \t\n");
        if (!*a || *a != *b)
            return *a == *b && first->files->len == second->files->len;
    }
}

static void inspect(const struct chooser *chooser, struct candidate *candidate)
{
    const struct source *skeleton = chooser->skeleton;
    candidate->is_skeleton = skeleton && have_same_code(skeleton, candidate->source);
    for (const struct entry_point *entry = chooser->set->entry_points; entry->name; entry++) {
        struct definition definition = definition_find(candidate->source, entry->name);
        candidate->defines_entry_point |= definition.file != NULL;
        definition_clear(&definition);
    }
}

// A student may hand in the whole course, whose own files are not theirs.
static bool is_the_courses(const struct student_file *file)
{
    return name_matches("(^|/)(student/mistakes|reference/[^/]+|tests/[^/]+|grader)/", file->path);
}

// By itself, since two attempts may have one name.
bool candidate_is_answer(const struct student_file *file, const void *context)
{
    const struct chooser *chooser = context;
    const char *folder = chooser->choice->folder;
    g_autofree char *path = g_build_filename(folder, "attempt.cu", NULL);
    struct candidate candidate = {0};
    if (file->upload->text && !is_the_courses(file) &&
        copy_file(folder, "attempt.cu", file->upload->text, NULL) &&
        (candidate.source = source_read(path, folder, NULL)))
        inspect(chooser, &candidate);
    remove(path);
    candidate_clear(&candidate);
    return candidate.defines_entry_point && !candidate.is_skeleton;
}

static struct candidate examine(const struct chooser *chooser, const struct student_file *file)
{
    struct candidate candidate = {.file = file};
    if (file->upload->problem) {
        candidate.problem =
            g_strconcat(*file->path ? file->path : "the folder", " ", file->upload->problem, NULL);
        return candidate;
    }
    const char *folder = chooser->choice->folder;
    g_autofree char *path = g_build_filename(folder, file->path, NULL);
    g_autoptr(GError) problem = NULL;
    candidate.source = source_read(path, folder, &problem);
    if (!candidate.source) {
        g_autofree char *prefix = g_strconcat(folder, "/", NULL);
        GString *message = g_string_new(problem->message);
        g_string_replace(message, prefix, "", 0);
        candidate.problem = g_string_free(message, FALSE);
        return candidate;
    }
    inspect(chooser, &candidate);
    return candidate;
}

static void mark_included(GArray *candidates)
{
    g_autoptr(GHashTable) included = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct source *source = g_array_index(candidates, struct candidate, i).source;
        for (unsigned f = 1; source && f < source->files->len; f++)
            g_hash_table_add(included, ((struct source_file *)source->files->pdata[f])->path);
    }
    for (unsigned i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        candidate->is_included = g_hash_table_contains(included, candidate->file->path);
    }
}

// old/scan.cu, backup_2/scan.cu, "scan - Copy.cu". A folder around them all, such as Archive.zip,
// says nothing.
static void mark_set_aside(GArray *candidates)
{
    struct candidate *all = (struct candidate *)candidates->data;
    size_t shared = candidates->len ? strlen(all->file->path) : 0;
    for (unsigned i = 0; i < candidates->len; i++)
        while (shared > 0 && (all->file->path[shared - 1] != '/' ||
                              strncmp(all->file->path, all[i].file->path, shared) != 0))
            shared--;
    for (unsigned i = 0; i < candidates->len; i++)
        all[i].is_set_aside = name_matches("(^|[^a-z])(old(er)?|backups?|bak|archived?(?!\\.zip)|"
                                           "previous|copy|drafts?|unused|problem_sets)([^a-z]|$)",
                                           all[i].file->path + shared);
}

GArray *candidates_examine(const struct chooser *chooser, const GPtrArray *files,
                           bool takes_any_folder)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (unsigned i = 0; i < files->len && candidates->len <= MAX_CANDIDATES; i++) {
        const struct student_file *file = files->pdata[i];
        if ((!file->upload->text && !file->upload->problem) ||
            (is_the_courses(file) && !(takes_any_folder && name_is_customary(file->path))))
            continue;
        struct candidate candidate = examine(chooser, file);
        if (candidate.defines_entry_point || name_is_cuda(file->path) || file->upload->problem)
            g_array_append_val(candidates, candidate);
        else
            candidate_clear(&candidate);
    }
    if (candidates->len == 0 && !takes_any_folder) {
        g_array_unref(candidates);
        return candidates_examine(chooser, files, true);
    }
    mark_included(candidates);
    mark_set_aside(candidates);
    return candidates;
}
