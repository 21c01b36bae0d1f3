// The autograder is a handout of one set, so it holds no solution to steal, and two scripts.
// Points for speed need only the solution's estimate, which is made here.
#include <string.h>

#include "grader/classroom/classroom.h"
#include "grader/classroom/handout.h"
#include "grader/classroom/speed.h"
#include "grader/classroom/speed_estimate.h"
#include "grader/classroom/zip.h"
#include "grader/support/paths.h"

#define SCRIPTS "grader/classroom/autograder/"

static GBytes *estimate_solution(struct grade_options options, GError **error)
{
    struct lab *lab = lab_open(error);
    bool is_estimated = lab && speed_estimate_solution(lab, &options, error);
    lab_close(lab);
    char *text = is_estimated ? speed_store_text(&options, "") : NULL;
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

// `estimate` may be NULL.
static GBytes *make_zip(const GArray *files, GBytes *key, GBytes *estimate, GError **error)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct zip_member));
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < files->len; i++) {
        const struct handout_file *file = &g_array_index(files, struct handout_file, i);
        bool is_script = g_str_has_prefix(file->path, SCRIPTS);
        g_ptr_array_add(paths, is_script ? g_strdup(file->path + strlen(SCRIPTS))
                                         : g_strconcat("course/", file->path, NULL));
        struct zip_member member = {paths->pdata[i], file->contents,
                                    is_script || file->is_executable ? 0755 : 0644};
        g_array_append_val(members, member);
    }
    g_array_append_val(members, ((struct zip_member){"grading.key", key, 0600}));
    if (estimate)
        g_array_append_val(members, ((struct zip_member){SPEED_STORE, estimate, 0600}));
    return zip_make(members, error);
}

bool gradescope_export(const struct grade_options *options, const char *key_file,
                       const char *output, GError **error)
{
    static const char plain_key[] = "[key]\nformat = 1\n";
    g_autoptr(GBytes) estimate = NULL;
    if (speed_is_estimated(&options->speed) && !(estimate = estimate_solution(*options, error)))
        return false;
    g_autoptr(GFile) key_place = key_file ? g_file_new_for_path(key_file) : NULL;
    g_autoptr(GBytes) key = key_place ? g_file_load_bytes(key_place, NULL, NULL, error)
                                      : g_bytes_new_static(plain_key, strlen(plain_key));
    g_autoptr(GArray) files =
        key ? handout_files((const struct problem_set *[]){options->set, NULL}, true, error) : NULL;
    g_autoptr(GBytes) zip = files ? make_zip(files, key, estimate, error) : NULL;
    return zip && file_write(output, g_bytes_get_data(zip, NULL), g_bytes_get_size(zip), error);
}
