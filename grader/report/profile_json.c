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
        json_object_set_new(object, "estimated_us", json_real(line->microseconds));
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

static json_t *line_times_to_json(const GArray *lines)
{
    json_t *array = json_array();
    for (unsigned first = 0; first < lines->len;) {
        struct line_group group = line_group_at(lines, first);
        json_t *parts = json_object(), *object = located(json_object(), group.lines->location);
        for (unsigned i = 0; i < group.count; i++) {
            const char *name = activity_name(group.lines[i].activity);
            double before = json_real_value(json_object_get(parts, name));
            json_object_set_new(parts, name, json_real(before + group.lines[i].microseconds));
        }
        json_object_set_new(object, "estimated_us", json_real(group.microseconds));
        json_object_set_new(object, "activities_us", parts);
        json_array_append_new(array, object);
        first += group.count;
    }
    return array;
}

static void set_beside(json_t *object, const char *name, const char *ratio_name, double ours,
                       double theirs)
{
    json_object_set_new(object, name, theirs > 0 ? json_real(theirs) : json_null());
    json_object_set_new(object, ratio_name, theirs > 0 ? json_real(ours / theirs) : json_null());
}

// Their times, and ours as multiples of them.
static json_t *compared(json_t *object, struct profile_summary ours, struct profile_summary theirs)
{
    set_beside(object, "estimated_us", "ratio", ours.microseconds, theirs.microseconds);
    set_beside(object, "full_card_us", "full_card_ratio", ours.on_full_card, theirs.on_full_card);
    return object;
}

static json_t *kernel_change_to_json(const struct profile_report *report, unsigned index)
{
    const struct kernel_estimate *now =
        &g_array_index(report->profile->kernels, struct kernel_profile, index).estimate;
    if (!report->last_kernels || report->last_kernels[index].microseconds == 0)
        return json_null();
    return compared(json_object(),
                    (struct profile_summary){now->alone, .on_full_card = now->on_full_card},
                    report->last_kernels[index]);
}

static json_t *kernel_to_json(const struct profile_report *report, unsigned index)
{
    const struct profile *profile = report->profile;
    const struct kernel_profile *kernel =
        &g_array_index(profile->kernels, struct kernel_profile, index);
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
    set_count(object, "registers", estimate->model.registers);
    set_count(object, "shared_bytes", estimate->model.shared_bytes);
    set_count(object, "spilled_bytes", estimate->model.spilled_bytes);
    json_object_update_new(object, json_pack("{sf sf sf so so so}", "in_run_us", estimate->in_run,
                                             "occupancy", profile_occupancy(profile, kernel),
                                             "card_filled", profile_card_filled(profile, kernel),
                                             "last_run", kernel_change_to_json(report, index),
                                             "lines", lines_to_json(kernel->lines), "line_times",
                                             line_times_to_json(kernel->lines)));
    return object;
}

static json_t *advice_to_json(const struct advice *advice)
{
    json_t *object =
        json_pack("{ss ss ss si sf}", "kind", advice_kind_name(advice->kind), "problem",
                  advice->problem, "remedy", advice->remedy, "percent",
                  (int)MIN(100 * advice->share + 0.5, 99), "saving_us", advice->microseconds);
    return located(object, advice->location);
}

static void add_yardsticks(json_t *object, const struct profile_report *report)
{
    struct profile_summary ours = profile_summarise(report->profile);
    json_t *comparisons = json_array(), *last_run = json_null();
    for (unsigned i = 0; i < report->yardstick_count; i++) {
        const struct yardstick *other = &report->yardsticks[i];
        json_t *entry = compared(json_pack("{ss ss*}", "name", other->label, "note", other->note),
                                 ours, other->summary);
        if (other->kind == YARDSTICK_LAST_RUN)
            last_run = entry;
        else
            json_array_append_new(comparisons, entry);
    }
    for (unsigned i = 0; i < report->missing_count; i++)
        json_array_append_new(comparisons,
                              compared(json_pack("{ss ss}", "name", report->missing[i].label,
                                                 "reason", report->missing[i].reason),
                                       ours, (struct profile_summary){0}));
    json_object_set_new(object, "last_run", last_run);
    json_object_set_new(object, "comparisons", comparisons);
}

static json_t *operation_to_json(const struct profile *profile,
                                 const struct operation_record *operation)
{
    json_t *object = json_pack("{ss sf sf}", "activity", activity_name(operation->activity),
                               "start_us", operation->start, "end_us", operation->end);
    set_count(object, "device", operation->device);
    set_count(object, "stream", operation->stream);
    if (operation->activity == ACTIVITY_LAUNCH)
        json_object_set_new(
            object, "kernel",
            json_string(
                g_array_index(profile->kernels, struct kernel_profile, operation->kernel).name));
    else
        set_count(object, "bytes", operation->bytes);
    return object;
}

json_t *profile_to_json(const struct profile_report *report)
{
    if (!report)
        return json_null();
    const struct profile *profile = report->profile;
    json_t *kernels = json_array(), *advice = json_array(), *timeline = json_array();
    for (unsigned i = 0; i < profile->kernels->len; i++)
        json_array_append_new(kernels, kernel_to_json(report, i));
    for (unsigned i = 0; i < MIN(report->advice->len, SHOWN_ADVICE); i++)
        json_array_append_new(advice,
                              advice_to_json(&g_array_index(report->advice, struct advice, i)));
    for (unsigned i = 0; i < profile->operations->len; i++)
        json_array_append_new(
            timeline, operation_to_json(profile, &g_array_index(profile->operations,
                                                                struct operation_record, i)));
    json_t *object = json_pack("{ss ss sb sf sf ss so so so}", "card", profile->card.name,
                               "card_title", profile->card.title, "card_validated",
                               profile->card.validated, "estimated_us", profile->run.microseconds,
                               "full_card_us", profile_summarise(profile).on_full_card, "bound",
                               bound_name(profile_bound(profile)), "kernels", kernels, "host",
                               lines_to_json(profile->host_lines), "advice", advice);
    add_yardsticks(object, report);
    set_count(object, "operations", profile->run.operations);
    json_object_set_new(object, "timeline", timeline);
    return object;
}
