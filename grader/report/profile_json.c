// No field here may ever be removed or renamed.
#include "grader/report/profile.h"

#include "grader/support/text.h"

static void set_count(json_t *object, const char *name, uint64_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)MIN(count, INT64_MAX)));
}

// Both are null inside a library.
static json_t *located(json_t *object, struct location location)
{
    g_autofree char *path = location.file ? text_printable(location.file->path) : NULL;
    json_object_set_new(object, "file", path ? json_string(path) : json_null());
    json_object_set_new(object, "line", path ? json_integer(location.line) : json_null());
    return object;
}

static json_t *line_to_json(const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    json_t *object =
        located(json_pack("{s:s}", "activity", activity_name(line->activity)), line->location);
    set_count(object, "times", counts->times);
    if (line->activity > ACTIVITY_LAUNCH) {
        set_count(object, "bytes", counts->bytes);
        return object;
    }
    set_count(object, "threads", counts->threads);
    if (line->activity == ACTIVITY_BRANCH) {
        set_count(object, "divergent", counts->divergent);
    } else if (line->activity >= ACTIVITY_SHARED_LOAD) {
        set_count(object, "passes", counts->passes);
        set_count(object, "conflicts", counts->passes - counts->needed_passes);
    } else {
        set_count(object, "sectors", counts->sectors);
        set_count(object, "bytes", counts->bytes);
    }
    if (line->activity == ACTIVITY_GLOBAL_ATOMIC)
        set_count(object, "busiest_word", counts->busiest_word);
    return object;
}

static json_t *lines_to_json(const GArray *lines)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < lines->len; i++) {
        const struct profile_line *line = &g_array_index(lines, struct profile_line, i);
        if (line->activity <= ACTIVITY_BRANCH || line->activity > ACTIVITY_LAUNCH)
            json_array_append_new(array, line_to_json(line));
    }
    return array;
}

static json_t *bounds_to_json(const struct kernel_estimate *estimate)
{
    json_t *object = json_object();
    for (unsigned bound = 0; bound < BOUND_COUNT; bound++)
        json_object_set_new(object, bound_name(bound), json_real(estimate->bounds[bound]));
    return object;
}

static json_t *kernel_to_json(const struct kernel_profile *kernel)
{
    const struct profile_counts *counts = &kernel->launches.counts;
    json_t *object = located(json_pack("{s:s}", "name", kernel->name), kernel->launches.location);
    set_count(object, "launches", counts->times);
    set_count(object, "blocks", counts->blocks);
    set_count(object, "threads", counts->threads);
    set_count(object, "warp_instructions", counts->instructions);
    set_count(object, "tensor_multiply_adds", counts->tensor_multiply_adds);
    const struct kernel_estimate *estimate = &kernel->estimate;
    json_object_update_new(
        object, json_pack("{sf sf sf ss so}", "estimated_us", estimate->alone, "on_card_us",
                          estimate->on_card, "full_card_us", estimate->on_full_card, "bound",
                          bound_name(kernel_bound(kernel)), "bounds_us", bounds_to_json(estimate)));
    json_object_set_new(object, "lines", lines_to_json(kernel->lines));
    return object;
}

static json_t *advice_to_json(const struct advice *advice)
{
    json_t *object = json_pack("{s:s, s:s, s:s, s:i}", "kind", advice_kind_name(advice->kind),
                               "problem", advice->problem, "remedy", advice->remedy, "percent",
                               (int)MIN(100 * advice->share + 0.5, 99));
    return located(object, advice->location);
}

json_t *profile_to_json(const struct profile *profile)
{
    json_t *kernels = json_array(), *advice = json_array();
    for (unsigned i = 0; i < profile->kernels->len; i++)
        json_array_append_new(
            kernels, kernel_to_json(&g_array_index(profile->kernels, struct kernel_profile, i)));
    g_autoptr(GArray) all = profile_advise(profile, NULL);
    for (unsigned i = 0; i < MIN(all->len, SHOWN_ADVICE); i++)
        json_array_append_new(advice, advice_to_json(&g_array_index(all, struct advice, i)));
    return json_pack("{s:s, s:f, s:s, s:o, s:o, s:o}", "card", profile->card.name, "estimated_us",
                     profile->run.microseconds, "bound", bound_name(profile_bound(profile)),
                     "kernels", kernels, "host", lines_to_json(profile->host_lines), "advice",
                     advice);
}
