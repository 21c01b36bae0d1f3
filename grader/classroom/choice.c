// Among the files that no later attempt replaces, each rule narrows the choice down, unless it
// would leave none. If several remain, we do not guess.
#include "grader/classroom/choice.h"

#include "grader/classroom/attempts.h"
#include "grader/classroom/candidates.h"
#include "grader/sets/files.h"
#include "grader/support/text.h"

enum { MAX_LISTED = 5 };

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
        [NOT_SET_ASIDE] = !candidate->is_set_aside,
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

static bool includes_late_file(const struct source *source, const GPtrArray *files)
{
    for (unsigned i = 0; i < files->len; i++) {
        const struct student_file *file = files->pdata[i];
        uint64_t number;
        g_autofree char *plain = file->is_late ? path_without_attempt(file, &number) : NULL;
        for (unsigned f = 1; plain && f < source->files->len; f++) {
            const char *header = ((const struct source_file *)source->files->pdata[f])->path;
            if (g_str_equal(header, plain) || g_str_equal(header, file->path))
                return true;
        }
    }
    return false;
}

static void settle(struct choice *choice, const GPtrArray *left, const GPtrArray *files)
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
        choice->source = source_ref(first->source);
        choice->is_late = first->file->is_late || includes_late_file(first->source, files);
    }
}

static void choose(const struct chooser *chooser, const GArray *candidates, const GPtrArray *files)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (unsigned i = 0; i < candidates->len; i++)
        g_ptr_array_add(left, &g_array_index(candidates, struct candidate, i));
    // Past the limit, the file that is meant may not even have been seen.
    for (enum rule rule = 0; rule < RULE_COUNT && candidates->len <= MAX_CANDIDATES; rule++)
        narrow(left, rule);
    struct choice *choice = chooser->choice;
    const struct candidate *chosen = left->pdata[0];
    settle(choice, left, files);

    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        if (other->problem && (other != left->pdata[0] || left->len > 1))
            g_ptr_array_add(chooser->notes, text_printable(other->problem));
        else if (other->defines_entry_point && !other->is_skeleton && !other->is_included &&
                 !g_ptr_array_find(left, other, NULL)) {
            g_ptr_array_add(chooser->notes,
                            g_strconcat(other->file->path, " was passed over", NULL));
            if (choice->file && !g_str_equal(other->source->digest, choice->source->digest))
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
        attempts_resolve(student->files, candidate_is_answer, &chooser, notes, choice->guesses);
    for (unsigned i = 0; i < files->len; i++)
        choice->is_late |= ((struct student_file *)files->pdata[i])->is_late;

    bool is_copied = candidates_copy(&chooser, student, files, error);
    g_autoptr(GArray) candidates = candidates_examine(&chooser, files, false);
    if (candidates->len > 0)
        choose(&chooser, candidates, files);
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
    g_clear_pointer(&choice->source, source_unref);
    g_free(choice->problem);
    g_free(choice->note);
    g_clear_pointer(&choice->guesses, g_ptr_array_unref);
    *choice = (struct choice){0};
}
