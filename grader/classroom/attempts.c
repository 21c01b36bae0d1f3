#include "grader/classroom/attempts.h"

#include <string.h>

enum { MAX_EXAMINED = 1000 };

char *path_without_attempt(const struct student_file *file, uint64_t *number)
{
    // Elsewhere, "part-1.cu" and "part-2.cu" need not be attempts.
    bool counts_dash = file->attachment > 0 || name_is_customary(file->path);
    g_autofree char *pattern = g_strdup_printf(
        "(?:_late)?(?| ?\\((\\d+)\\)|[ _-]?attempt[ _-]?(\\d+)%s|_late())(?=\\.|/|$)",
        counts_dash ? "|-(\\d+)(?=\\.)" : "");
    g_autoptr(GRegex) marks = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits =
        g_regex_match(marks, file->path, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    *number = file->attachment > 0
                  ? file->attachment
                  : 2 * g_ascii_strtoull(digits ? digits : "", NULL, 10) + file->is_late;
    return g_regex_replace_literal(marks, file->path, -1, 0, "", 0, NULL);
}

// Whether a later attempt has replaced the file, or the archive or folder that holds it.
static bool is_replaced(const struct student_file *file, GHashTable *latest)
{
    uint64_t number;
    g_autofree char *plain = path_without_attempt(file, &number);
    for (char *end = plain + strlen(plain); end; end = strrchr(plain, '/')) {
        *end = '\0';
        const uint64_t *last = g_hash_table_lookup(latest, plain);
        if (last && *last > number)
            return true;
    }
    return false;
}

// Moves the files that have been replaced from `kept` to a new list.
static GPtrArray *take_replaced(GPtrArray *kept)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < kept->len; i++) {
        uint64_t number;
        g_autofree char *plain = path_without_attempt(kept->pdata[i], &number);
        const uint64_t *last = g_hash_table_lookup(latest, plain);
        if (*plain && (!last || number > *last))
            g_hash_table_insert(latest, g_steal_pointer(&plain), g_memdup2(&number, sizeof number));
    }
    GPtrArray *replaced = g_ptr_array_new();
    unsigned count = 0;
    for (unsigned i = 0; i < kept->len; i++) {
        if (is_replaced(kept->pdata[i], latest))
            g_ptr_array_add(replaced, kept->pdata[i]);
        else
            kept->pdata[count++] = kept->pdata[i];
    }
    g_ptr_array_set_size(kept, (int)count);
    return replaced;
}

static const struct student_file *latest_answer(const GPtrArray *files, answer_test *is_answer,
                                                const void *context)
{
    const struct student_file *found = NULL;
    uint64_t found_number = 0, number;
    for (unsigned i = 0; i < MIN(files->len, MAX_EXAMINED); i++) {
        g_free(path_without_attempt(files->pdata[i], &number));
        if ((!found || number > found_number) && is_answer(files->pdata[i], context)) {
            found = files->pdata[i];
            found_number = number;
        }
    }
    return found;
}

static bool lies_in(const char *path, const char *folder)
{
    return *folder && g_str_has_prefix(path, folder) && strchr("/", path[strlen(folder)]);
}

// All files but the later ones that would replace `answer`, with whatever those hold.
static GPtrArray *files_that_spare(const GArray *files, const struct student_file *answer)
{
    uint64_t own_number = 0, number;
    g_autofree char *own = answer ? path_without_attempt(answer, &own_number) : NULL;
    g_autofree char *outermost = NULL;
    for (unsigned i = 0; answer && i < files->len; i++) {
        g_autofree char *plain =
            path_without_attempt(&g_array_index(files, struct student_file, i), &number);
        if (number > own_number && lies_in(own, plain) &&
            (!outermost || lies_in(outermost, plain))) {
            g_free(outermost);
            outermost = g_steal_pointer(&plain);
        }
    }
    GPtrArray *kept = g_ptr_array_new();
    for (unsigned i = 0; i < files->len; i++) {
        struct student_file *file = &g_array_index(files, struct student_file, i);
        g_autofree char *plain = outermost ? path_without_attempt(file, &number) : NULL;
        if (!plain || number <= own_number || !lies_in(plain, outermost))
            g_ptr_array_add(kept, file);
    }
    return kept;
}

static void note_attempt(void *file, void *notes)
{
    const char *path = ((const struct student_file *)file)->path;
    if (name_is_cuda(path))
        g_ptr_array_add(notes, g_strconcat(path, " is an earlier attempt", NULL));
}

GPtrArray *attempts_resolve(const GArray *files, answer_test *is_answer, const void *context,
                            GPtrArray *notes, GPtrArray *guesses)
{
    GPtrArray *kept = files_that_spare(files, NULL);
    g_autoptr(GPtrArray) replaced = take_replaced(kept);
    const struct student_file *earlier = latest_answer(replaced, is_answer, context);
    if (earlier && !latest_answer(kept, is_answer, context)) {
        g_ptr_array_unref(kept);
        g_ptr_array_unref(replaced);
        kept = files_that_spare(files, earlier);
        replaced = take_replaced(kept);
        g_ptr_array_add(guesses, g_strdup_printf("%s counts, since what was handed in after it "
                                                 "is no answer to this set.",
                                                 earlier->path));
    }
    g_ptr_array_foreach(replaced, note_attempt, notes);
    return kept;
}
