// In Jansson's formats, "s*" and "o*" leave a field out if its value is NULL.
#include "grader/render/sarif.h"

#include "grader/support/paths.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

#define COMPILER_WARNING_RULE "compiler_warning"

// SARIF would make a link of `table[i](1)`.
static json_t *message_of(const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "](", "] (", 0);
    return json_pack("{ss}", "text", plain->str);
}

// A service knows a file by its path from the top of the repository, where it is run.
static json_t *location_of(const char *path, unsigned line, const char *note)
{
    g_autofree char *shown = path_for_display(path);
    g_autofree char *uri = g_path_is_absolute(shown) ? g_filename_to_uri(shown, NULL, NULL)
                                                     : g_uri_escape_string(shown, "/", FALSE);
    return json_pack("{s{s{ss} s{si}} so*}", "physicalLocation", "artifactLocation", "uri", uri,
                     "region", "startLine", (int)line, "message", note ? message_of(note) : NULL);
}

static json_t *result_of(const struct diagnosis *diagnosis, const struct finding *finding)
{
    json_t *related = json_array();
    const struct location *location;
    for (unsigned i = 0; (location = finding_shown_location(finding, i)); i++) {
        json_t *one = location_of(location->file->path, location->line, location->note);
        json_object_set_new(one, "id", json_integer(i + 1));
        json_array_append_new(related, one);
    }
    // Services drop a result that has no place.
    const struct location *own = finding->locations->len ? finding_location(finding, 0) : NULL;
    json_t *place = own ? location_of(own->file->path, own->line, NULL)
                        : location_of(source_main(diagnosis->source)->path, 1, NULL);
    if (own && own->column)
        json_object_set_new(json_object_get(json_object_get(place, "physicalLocation"), "region"),
                            "startColumn", json_integer(own->column));
    g_autofree char *text = g_strjoin("\nHint: ", finding->message, finding->hint, NULL);
    const char *level = finding->kind == FINDING_UNSUPPORTED ? "note"
                        : finding->is_error                  ? "error"
                                                             : "warning";
    return json_pack("{ss ss so s[o] so}", "ruleId", finding_kind_name(finding->kind), "level",
                     level, "message", message_of(text), "locations", place, "relatedLocations",
                     related);
}

// As notes, since a service may hold a warning against a change that cs344 passes.
static void add_compiler_warnings(json_t *results, const GArray *warnings)
{
    for (unsigned i = 0; i < warnings->len; i++) {
        const struct compiler_warning *warning =
            &g_array_index(warnings, struct compiler_warning, i);
        json_array_append_new(
            results, json_pack("{ss ss so s[o]}", "ruleId", COMPILER_WARNING_RULE, "level", "note",
                               "message", message_of(warning->message), "locations",
                               location_of(warning->file->path, warning->line, NULL)));
    }
}

static json_t *list_rules(void)
{
    json_t *rules = json_array();
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        g_autofree char *words = g_strdelimit(g_strdup(finding_kind_name(kind)), "_", ' ');
        *words = g_ascii_toupper(*words);
        json_array_append_new(rules, json_pack("{ss so}", "id", finding_kind_name(kind),
                                               "shortDescription", message_of(words)));
    }
    json_array_append_new(rules, json_pack("{ss so}", "id", COMPILER_WARNING_RULE,
                                           "shortDescription", message_of("A warning of nvcc's")));
    return rules;
}

json_t *diagnosis_to_sarif(const struct diagnosis *diagnosis)
{
    json_t *results = json_array(), *notifications = json_array();
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        json_array_append_new(results, result_of(diagnosis, diagnosis->findings->pdata[i]));
    add_compiler_warnings(results, diagnosis->compiler_warnings);
    for (unsigned i = 0; i < diagnosis->notes->len; i++)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "note", "message",
                                                       message_of(diagnosis->notes->pdata[i])));
    if (diagnosis->error)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                       message_of(diagnosis->error)));
    return json_pack("{ss ss s[{s{s{ss so}} s[{sb so}] so}]}", "$schema", SCHEMA, "version",
                     "2.1.0", "runs", "tool", "driver", "name", "cs344", "rules", list_rules(),
                     "invocations", "executionSuccessful", !diagnosis->error,
                     "toolExecutionNotifications", notifications, "results", results);
}
