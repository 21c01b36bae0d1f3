// In Jansson's formats, "s*" and "o*" leave a field out if its value is NULL.
#include "grader/report/json.h"

#include <math.h>

json_t *json_points(double points)
{
    return fabs(points - round(points)) < 1e-6 ? json_integer(llround(points)) : json_real(points);
}

static json_t *case_to_json(const struct result *result, const struct case_result *one)
{
    bool has_run = one->records.findings != NULL;
    bool has_totals = one->records.has_totals;
    const struct totals_record *totals = &one->records.totals;
    return json_pack("{ss ss ss ss ss ss* so* so* so* ss* ss*}", "name", one->test_case->name,
                     "tier", part_name((enum part)one->test_case->tier), "backend",
                     backend_name(one->backend), "status", status_name(one->status), "description",
                     one->test_case->description, "reason", one->reason, "output_right",
                     has_run ? json_boolean(one->output_is_right) : NULL, "warp_instructions",
                     has_run && one->backend == BACKEND_SIMULATOR
                         ? json_integer((json_int_t)totals->warp_instructions)
                         : NULL,
                     "launches", has_totals ? json_integer((json_int_t)totals->launches) : NULL,
                     "printed", result->is_partial ? one->printed : NULL, "trace", one->trace);
}

static json_t *output_to_json(const struct wrong_output *output)
{
    return json_pack("{ss sI sI sI sI}", "name", output->name, "count", (json_int_t)output->count,
                     "first_wrong", (json_int_t)output->first_wrong, "wrong",
                     (json_int_t)output->wrong_count, "unwritten",
                     (json_int_t)output->unwritten_count);
}

static json_t *parts_to_json(const struct result *result)
{
    json_t *parts = json_object();
    for (enum part i = 0; i < PART_COUNT && result->diagnosis.source; i++) {
        const struct part_result *part = &result->parts[i];
        g_autofree char *summary = part_summary(result, i);
        json_object_set_new(parts, part_name(i),
                            json_pack("{ss so so ss}", "status", status_name(part->status),
                                      "points", json_points(part->points), "max_points",
                                      json_points(part->weight), "summary", summary));
    }
    return parts;
}

static json_t *times_to_json(const struct timing_record *timing)
{
    return json_pack("{sf sf sf}", "median_us", timing->median_microseconds, "low_us",
                     timing->low_microseconds, "high_us", timing->high_microseconds);
}

static json_t *timing_to_json(const struct result *result)
{
    if (!result->timed_case)
        return NULL;
    return json_pack("{ss so so*}", "case", result->timed_case->name, "file",
                     times_to_json(&result->timing), "library",
                     result->has_library_timing ? times_to_json(&result->library_timing) : NULL);
}

static json_t *speed_estimate_to_json(const struct speed_result *speed)
{
    bool has_times = speed->speedup > 0;
    return json_pack("{ss sb ss ss so? so?}", "card", speed->card->name, "validated",
                     speed->card->validated, "basis", speed_basis_name(speed->basis), "case",
                     speed->test_case->name, "estimated_us",
                     has_times ? json_real(speed->microseconds) : NULL, "solution_estimated_us",
                     has_times ? json_real(speed->solution_microseconds) : NULL);
}

static json_t *speed_to_json(const struct speed_result *speed)
{
    if (speed->weight == 0)
        return NULL;
    return json_pack("{so so sf ss* so*}", "points", json_points(speed->points), "max_points",
                     json_points(speed->weight), "speedup", speed->speedup, "summary",
                     speed->summary, "estimate",
                     speed->card ? speed_estimate_to_json(speed) : NULL);
}

static json_t *requirements_to_json(const struct result *result)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < result->method.count; i++) {
        const struct requirement_result *one = &result->method.requirements[i];
        const struct requirement *stated = &one->requirement;
        json_array_append_new(
            list,
            json_pack("{ss ss* ss so* so* sb so so}", "name", measure_name(stated->measure),
                      "entry_point", stated->entry_point, "status", status_name(one->status),
                      "measured", one->status == CASE_SKIPPED ? NULL : json_points(one->measured),
                      "limit", isnan(stated->limit) ? NULL : json_points(stated->limit), "advice",
                      stated->is_advice, "points", json_points(one->points), "max_points",
                      json_points(stated->points)));
    }
    return list;
}

static json_t *deductions_to_json(const struct result *result)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < result->deductions->len; i++) {
        const struct deduction *deduction = &g_array_index(result->deductions, struct deduction, i);
        json_array_append_new(list, json_pack("{ss so ss}", "name", deduction->name, "points",
                                              json_points(deduction->points), "message",
                                              deduction->message));
    }
    return list;
}

json_t *result_to_json(const struct result *result)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    json_t *object = diagnosis_to_json(diagnosis), *cases = json_array();
    for (unsigned i = 0; i < result->cases->len; i++)
        json_array_append_new(cases, case_to_json(result, result->cases->pdata[i]));
    for (unsigned i = 0; i < diagnosis->findings->len; i++) {
        const struct finding *finding = diagnosis->findings->pdata[i];
        const struct case_result *one = result_case_of(result, finding);
        if (finding->kind == FINDING_MISMATCH && one && one->wrong_output)
            json_object_set_new(json_array_get(json_object_get(object, "findings"), i), "output",
                                output_to_json(one->wrong_output));
    }
    json_object_update_new(object, json_pack("{ss so so sb so so so* so*}", "set",
                                             result->set->name, "score", json_points(result->score),
                                             "max_score", json_points(result->max_score), "partial",
                                             result->is_partial, "tiers", parts_to_json(result),
                                             "cases", cases, "timing", timing_to_json(result),
                                             "speed", speed_to_json(&result->speed)));
    json_object_set_new(object, "requirements", requirements_to_json(result));
    json_object_set_new(object, "deductions", deductions_to_json(result));
    return object;
}
