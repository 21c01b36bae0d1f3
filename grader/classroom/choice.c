// Among the files that no later attempt replaces, each rule narrows the choice down, unless it
// would leave none. If several remain, we do not guess.
#include "grader/classroom/choice.h"

#include <stdio.h>
#include <string.h>

#include "grader/classroom/attempts.h"
#include "grader/compile/definition.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

enum { MAX_LISTED = 5, MAX_CANDIDATES = 1000 };

struct candidate {
    const struct student_file *file;
    struct source *source; // NULL if it cannot be read
    char *problem;         // and why
    bool defines_entry_point, is_included, is_skeleton;
};

struct chooser {
    struct choice *choice;
    const struct problem_set *set;
    struct source *skeleton; // or NULL
    GPtrArray *notes;
};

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
static bool copy_files(const struct chooser *chooser, const GPtrArray *files, GError **error)
{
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

static void inspect(const struct chooser *chooser, struct candidate *candidate)
{
    const struct source *skeleton = chooser->skeleton;
    candidate->is_skeleton = skeleton && g_str_equal(skeleton->digest, candidate->source->digest);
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
static bool is_an_answer(const struct student_file *file, const void *context)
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

static GArray *find_candidates(const struct chooser *chooser, const GPtrArray *files)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (unsigned i = 0; i < files->len && candidates->len <= MAX_CANDIDATES; i++) {
        const struct student_file *file = files->pdata[i];
        if ((!file->upload->text && !file->upload->problem) || is_the_courses(file))
            continue;
        struct candidate candidate = examine(chooser, file);
        if (candidate.defines_entry_point || name_is_cuda(file->path) || file->upload->problem)
            g_array_append_val(candidates, candidate);
        else
            candidate_clear(&candidate);
    }
    mark_included(candidates);
    return candidates;
}

// old/scan.cu, backup_2/scan.cu, scan.bak.cu, "scan - Copy.cu"
#define SET_ASIDE \
    "(^|[^a-z])(old(er)?|backups?|bak|archived?|previous|copy|drafts?|unused)([^a-z]|$)"

enum rule {
    MAY_BE_THEIR_WORK,
    DEFINES_ENTRY_POINT,
    NOT_SET_ASIDE,
    IS_CUDA,
    NOT_INCLUDED,
    IS_CUSTOMARY,
    RULE_COUNT
};

static bool obeys(const struct candidate *candidate, enum rule rule)
{
    const char *path = candidate->file->path;
    const bool answers[RULE_COUNT] = {
        [MAY_BE_THEIR_WORK] =
            candidate->defines_entry_point ? !candidate->is_skeleton : name_is_customary(path),
        [DEFINES_ENTRY_POINT] = candidate->defines_entry_point,
        [NOT_SET_ASIDE] = !name_matches(SET_ASIDE, path),
        [IS_CUDA] = name_is_cuda(path),
        [NOT_INCLUDED] = !candidate->is_included,
        [IS_CUSTOMARY] = name_is_customary(path),
    };
    return answers[rule];
}

static void narrow(GPtrArray *left, enum rule rule)
{
    bool leaves_some = false;
    for (unsigned i = 0; i < left->len; i++)
        leaves_some |= obeys(left->pdata[i], rule);
    for (unsigned i = left->len; leaves_some && i-- > 0;) {
        if (!obeys(left->pdata[i], rule))
            g_ptr_array_remove_index(left, i);
    }
}

static bool are_alike(const GPtrArray *left)
{
    const struct candidate *first = left->pdata[0];
    for (unsigned i = 1; i < left->len; i++) {
        const struct candidate *other = left->pdata[i];
        if (!first->source || !other->source ||
            !g_str_equal(first->source->digest, other->source->digest))
            return false;
    }
    return true;
}

static char *join_some(const GPtrArray *texts, const char *separator)
{
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(texts->len, MAX_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? separator : "", (char *)texts->pdata[i]);
    if (texts->len > MAX_LISTED)
        g_string_append_printf(list, "%sand %u more", separator, texts->len - MAX_LISTED);
    return g_string_free(list, FALSE);
}

static void refuse_all(struct choice *choice, const GPtrArray *files)
{
    if (files->len == 0) {
        choice->problem_kind = "no_submission";
        choice->problem = g_strdup("nothing was handed in");
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < files->len; i++) {
        const struct student_file *file = files->pdata[i];
        if (!file->upload->is_folder && *file->path)
            g_ptr_array_add(names, file->path);
    }
    g_autofree char *list = join_some(names, ", ");
    choice->problem_kind = "no_file";
    choice->problem = names->len ? g_strconcat("there is no CUDA file among: ", list, NULL)
                                 : g_strdup("no file was handed in");
}

static void settle(struct choice *choice, const GPtrArray *left)
{
    const struct candidate *first = left->pdata[0];
    if (!are_alike(left)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (unsigned i = 0; i < left->len; i++)
            g_ptr_array_add(names, ((struct candidate *)left->pdata[i])->file->path);
        g_autofree char *list = join_some(names, ", ");
        choice->problem_kind = "ambiguous";
        choice->problem = g_strconcat("cannot tell which file is meant: ", list, NULL);
    } else if (first->problem) {
        choice->problem_kind = "unreadable";
        choice->problem = text_printable(first->problem);
    } else {
        choice->file = g_strdup(first->file->path);
        choice->digest = g_strdup(first->source->digest);
        choice->is_late = first->file->is_late;
    }
}

static void choose(const struct chooser *chooser, const GArray *candidates)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (unsigned i = 0; i < candidates->len; i++)
        g_ptr_array_add(left, &g_array_index(candidates, struct candidate, i));
    // Past the limit, the file that is meant may not even have been seen.
    for (enum rule rule = 0; rule < RULE_COUNT && candidates->len <= MAX_CANDIDATES; rule++)
        narrow(left, rule);
    struct choice *choice = chooser->choice;
    const struct candidate *chosen = left->pdata[0];
    settle(choice, left);

    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        if (other->problem && (other != left->pdata[0] || left->len > 1))
            g_ptr_array_add(chooser->notes, text_printable(other->problem));
        else if (other->defines_entry_point && !other->is_skeleton && !other->is_included &&
                 !g_ptr_array_find(left, other, NULL)) {
            g_ptr_array_add(chooser->notes,
                            g_strconcat(other->file->path, " was passed over", NULL));
            if (choice->file && !g_str_equal(other->source->digest, choice->digest))
                g_ptr_array_add(rivals, other->file->path);
        }
    }
    g_autofree char *list = join_some(rivals, ", ");
    if (rivals->len > 0)
        g_ptr_array_add(choice->guesses,
                        g_strdup_printf("%s was graded, and not %s.", choice->file, list));
    if (choice->file && !chosen->defines_entry_point)
        g_ptr_array_add(choice->guesses,
                        g_strdup_printf("%s was graded, although it does not seem to define %s.",
                                        choice->file, chooser->set->entry_points->name));
}

bool choice_make(struct choice *choice, const struct student *student,
                 const struct problem_set *set, const char *folder, GError **error)
{
    *choice = (struct choice){g_strdup(folder), .guesses = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *skeleton_path = set_file(set, "student_func.cu");
    struct chooser chooser = {choice, set, source_read(skeleton_path, NULL, NULL), notes};
    g_autoptr(GPtrArray) files =
        attempts_resolve(student->files, is_an_answer, &chooser, notes, choice->guesses);
    for (unsigned i = 0; i < files->len; i++)
        choice->is_late |= ((struct student_file *)files->pdata[i])->is_late;

    bool is_copied = copy_files(&chooser, files, error);
    g_autoptr(GArray) candidates = find_candidates(&chooser, files);
    if (candidates->len > 0)
        choose(&chooser, candidates);
    else
        refuse_all(choice, files);
    choice->note = join_some(notes, "; ");
    g_clear_pointer(&chooser.skeleton, source_unref);
    return is_copied;
}

void choice_clear(struct choice *choice)
{
    g_free(choice->folder);
    g_free(choice->file);
    g_free(choice->digest);
    g_free(choice->problem);
    g_free(choice->note);
    g_clear_pointer(&choice->guesses, g_ptr_array_unref);
    *choice = (struct choice){0};
}
