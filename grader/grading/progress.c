// One small file for each set, so that two gradings at once cannot lose each other's news.
#include "grader/grading/progress.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grader/sets/files.h"
#include "grader/support/paths.h"

enum { FORMAT = 1 };

char *student_file(const struct problem_set *set)
{
    return path_of_student("%s/student_func.cu", set->name);
}

// Fails with EEXIST rather than touch a file that is there, and leaves no half of a file behind.
static bool create_file(const char *path, const char *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "wx") : NULL;
    if (!file)
        return false;
    bool written = fputs(contents, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}

bool student_file_create(const struct problem_set *set, bool *is_new, GError **error)
{
    g_autofree char *skeleton_path = set_file(set, "student_func.cu");
    g_autofree char *skeleton = NULL;
    if (!g_file_get_contents(skeleton_path, &skeleton, NULL, error))
        return false;
    g_autofree char *path = student_file(set);
    bool was_created = create_file(path, skeleton);
    if (is_new)
        *is_new = was_created;
    return was_created || errno == EEXIST ||
           fail(error, EXIT_CANNOT_GRADE, "cannot create %s: %s", path, g_strerror(errno));
}

// `record` is NULL if there is none. A damaged one counts as none: grading again replaces it.
static bool load(const char *path, json_t **record, GError **error)
{
    *record = json_load_file(path, 0, NULL);
    if (json_integer_value(json_object_get(*record, "format")) <= FORMAT)
        return true;
    return fail(error, EXIT_CANNOT_GRADE,
                "%s was written by a newer cs344, and is left as it is. Update this one.", path);
}

// Sets the fields of `news`, which it releases, and keeps the others.
static bool update(const struct problem_set *set, json_t *news, GError **error)
{
    json_auto_t *fields = news, *before = NULL;
    g_autofree char *path = path_of_student("%s/.progress.json", set->name);
    if (!load(path, &before, error))
        return false;
    json_object_set_new(fields, "format", json_integer(FORMAT));
    json_object_update_missing(fields, before);
    g_autofree char *text = json_dumps(fields, JSON_REAL_PRECISION(10) | JSON_SORT_KEYS);
    return file_write(path, text, strlen(text), error);
}

bool progress_read(const struct problem_set *set, struct progress *progress, GError **error)
{
    g_autofree char *file = student_file(set);
    g_autofree char *path = path_of_student("%s/.progress.json", set->name);
    *progress = (struct progress){.state = PROGRESS_NOT_STARTED};
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        return true;
    progress->state = PROGRESS_STARTED;

    json_auto_t *record = NULL;
    const char *verdict, *digest;
    if (!load(path, &record, error))
        return false;
    if (json_unpack(record, "{ss ss sF sF}", "verdict", &verdict, "digest", &digest, "score",
                    &progress->score, "max_score", &progress->max_score) != 0)
        return true;
    progress->state = g_str_equal(verdict, "pass") ? PROGRESS_PASSED : PROGRESS_FAILED;
    struct source *source = set_read_source(set, file, NULL, NULL);
    progress->has_changed = !source || !g_str_equal(source->digest, digest);
    g_clear_pointer(&source, source_unref);
    return true;
}

static bool is_student_file(const struct result *result)
{
    g_autofree char *file = student_file(result->set);
    g_autofree char *own = realpath(file, NULL);
    g_autofree char *graded = realpath(source_main(result->diagnosis.source)->path, NULL);
    return own && graded && g_str_equal(own, graded);
}

bool progress_record(const struct result *result, GError **error)
{
    if (result->is_partial || result->diagnosis.verdict == VERDICT_ERROR ||
        !is_student_file(result))
        return true;
    return update(result->set,
                  json_pack("{ss ss sf sf}", "verdict", verdict_name(result->diagnosis.verdict),
                            "digest", result->diagnosis.source->digest, "score", result->score,
                            "max_score", result->max_score),
                  error);
}

bool progress_read_hints(const struct problem_set *set, unsigned *count, GError **error)
{
    g_autofree char *path = path_of_student("%s/.progress.json", set->name);
    json_auto_t *record = NULL;
    if (!load(path, &record, error))
        return false;
    json_int_t stored = json_integer_value(json_object_get(record, "hints"));
    *count = (unsigned)CLAMP(stored, 0, G_MAXINT);
    return true;
}

bool progress_record_hints(const struct problem_set *set, unsigned count, GError **error)
{
    return update(set, json_pack("{sI}", "hints", (json_int_t)count), error);
}
