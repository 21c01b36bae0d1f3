#include "grader/tuning/history.h"

#include <stdlib.h>

#include "grader/support/text.h"
#include "grader/tuning/conditions.h"
#include "grader/tuning/stored.h"

// The same however the files are spelt, and in whatever order.
static char *key_of(const char *conditions, const char *const *files)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (; *files; files++) {
        char *real = realpath(*files, NULL);
        g_ptr_array_add(paths, real ? real : g_canonicalize_filename(*files, NULL));
    }
    g_ptr_array_sort(paths, text_compare);
    g_ptr_array_add(paths, NULL);
    g_autofree char *subject = g_strjoinv("\n", (char **)paths->pdata);
    return conditions_key(conditions, "history", subject);
}

// Each name has a list, since overloads share one.
static json_t *kernels_to_json(const struct profile *profile)
{
    json_t *by_name = json_object();
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const struct kernel_profile *kernel =
            &g_array_index(profile->kernels, struct kernel_profile, i);
        if (!json_object_get(by_name, kernel->name))
            json_object_set_new(by_name, kernel->name, json_array());
        json_array_append_new(
            json_object_get(by_name, kernel->name),
            summary_to_json((struct profile_summary){
                kernel->estimate.alone, kernel->estimate.on_full_card, kernel_work(kernel)}));
    }
    return by_name;
}

// Empties the lists that it reads.
static struct profile_summary *match_kernels(json_t *by_name, const struct profile *profile)
{
    struct profile_summary *kernels = g_new0(struct profile_summary, profile->kernels->len);
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        json_t *namesakes = json_object_get(
            by_name, g_array_index(profile->kernels, struct kernel_profile, i).name);
        summary_from_json(json_array_get(namesakes, 0), &kernels[i]);
        json_array_remove(namesakes, 0);
    }
    return kernels;
}

struct last_run history_exchange(const char *conditions, const char *const *files,
                                 const char *options, const struct profile *profile)
{
    g_autofree char *key = key_of(conditions, files);
    json_auto_t *before = stored_fetch(key);
    stored_keep(key, json_pack("{so so ss}", "run", summary_to_json(profile_summarise(profile)),
                               "kernels", kernels_to_json(profile), "options", options));

    struct last_run last = {0};
    if (!summary_from_json(json_object_get(before, "run"), &last.summary))
        return last;
    last.kernels = match_kernels(json_object_get(before, "kernels"), profile);
    const char *old_options = json_string_value(json_object_get(before, "options"));
    if (old_options && !g_str_equal(old_options, options))
        last.options = text_printable(*old_options ? old_options : "no options for nvcc");
    return last;
}

void last_run_clear(struct last_run *last)
{
    g_free(last->kernels);
    g_free(last->options);
    *last = (struct last_run){0};
}
