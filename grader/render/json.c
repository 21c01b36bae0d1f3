// In Jansson's formats, "s*" and "o*" leave a field out if its value is NULL.
#include "grader/render/json.h"

#include "grader/support/text.h"

enum { FORMAT = 1 };

// As text, since a size_t that has wrapped round is too large for a number of JSON's.
static json_t *values_to_json(const GPtrArray *values)
{
    json_t *object = values ? json_object() : NULL;
    for (unsigned i = 0; values && i < values->len; i += 2)
        json_object_set_new(object, values->pdata[i], json_string(values->pdata[i + 1]));
    return object;
}

static json_t *locations_to_json(const GArray *locations)
{
    json_t *list = locations ? json_array() : NULL;
    for (unsigned i = 0; locations && i < locations->len; i++) {
        const struct location *location = &g_array_index(locations, struct location, i);
        g_autofree char *file = text_printable(location->file->path);
        json_array_append_new(
            list, json_pack("{ss si so* ss* so* so*}", "file", file, "line", (int)location->line,
                            "column", location->column ? json_integer(location->column) : NULL,
                            "note", location->note, "values", values_to_json(location->values),
                            location->callers_are_choices ? "possible_callers" : "callers",
                            locations_to_json(location->callers)));
    }
    return list;
}

static json_t *launch_to_json(const struct finding_launch *launch)
{
    if (!launch->kernel)
        return NULL;
    return json_pack("{ss sI so*}", "kernel", launch->kernel, "number", (json_int_t)launch->number,
                     "count", launch->count ? json_integer((json_int_t)launch->count) : NULL);
}

static json_t *finding_to_json(const struct finding *finding)
{
    // A script that reads only the message should still get the two signatures.
    bool is_signature = finding->kind == FINDING_COMPILE_ERROR && finding->details;
    g_autofree char *message =
        g_strjoin("\n", finding->message, is_signature ? finding->details : NULL, NULL);
    return json_pack(
        "{ss ss ss? ss ss so ss* ss* ss* so*}", "kind", finding_kind_name(finding->kind),
        "severity", finding->is_error ? "error" : "warning", "case", finding->case_name, "backend",
        backend_name(finding->backend), "message", message, "locations",
        locations_to_json(finding->locations), "hint", finding->hint, "details", finding->details,
        "pattern", finding->pattern, "launch", launch_to_json(&finding->launch));
}

static json_t *compiler_warnings_to_json(const GArray *warnings)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < warnings->len; i++) {
        const struct compiler_warning *warning =
            &g_array_index(warnings, struct compiler_warning, i);
        g_autofree char *file = text_printable(warning->file->path);
        json_array_append_new(list, json_pack("{ss si ss}", "file", file, "line",
                                              (int)warning->line, "message", warning->message));
    }
    return list;
}

json_t *diagnosis_to_json(const struct diagnosis *diagnosis)
{
    json_t *findings = json_array(), *notes = json_array();
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        json_array_append_new(findings, finding_to_json(diagnosis->findings->pdata[i]));
    for (unsigned i = 0; i < diagnosis->notes->len; i++)
        json_array_append_new(notes, json_string(diagnosis->notes->pdata[i]));
    json_t *seed =
        diagnosis->seed_is_private ? json_null() : json_integer((json_int_t)diagnosis->seed);
    return json_pack("{si ss so ss ss* ss* ss* so so ss* so}", "format", FORMAT, "file",
                     diagnosis->file, "seed", seed, "verdict", verdict_name(diagnosis->verdict),
                     "error", diagnosis->error, "toolkit", diagnosis->toolkit_version, "gpu",
                     diagnosis->gpu_name, "findings", findings, "notes", notes, "compiler_output",
                     diagnosis->compiler_output, "compiler_warnings",
                     compiler_warnings_to_json(diagnosis->compiler_warnings));
}

void json_print(json_t *value, FILE *stream)
{
    json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', stream);
    json_decref(value);
}
