// docs/debugger.md lists what a launch configuration may have.
#include <errno.h>
#include <unistd.h>

#include "grader/debugger/dap/adapter.h"
#include "grader/grading/progress.h"
#include "grader/render/text.h"
#include "grader/sets/registry.h"
#include "grader/support/text.h"

// A string counts as a list of one.
static bool add_words(GStrvBuilder *words, const json_t *arguments, const char *key, GError **error)
{
    const json_t *value = json_object_get(arguments, key);
    size_t count = json_is_array(value) ? json_array_size(value) : value && !json_is_null(value);
    for (size_t i = 0; i < count; i++) {
        const char *word =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        if (!word)
            return fail(error, EXIT_USAGE, "\"%s\" must be a list of strings.", key);
        g_strv_builder_add(words, word);
    }
    return true;
}

static struct target *build_program_of(struct editor *editor, const json_t *arguments,
                                       GError **error)
{
    const struct check_options *given = editor->default_request->program;
    g_autoptr(GStrvBuilder) for_nvcc = g_strv_builder_new(), for_program = g_strv_builder_new();
    if (!add_words(for_nvcc, arguments, "program", error) ||
        !add_words(for_nvcc, arguments, "nvccOptions", error) ||
        !add_words(for_program, arguments, "args", error))
        return NULL;
    g_auto(GStrv) words = g_strv_builder_end(for_nvcc),
                  program_words = g_strv_builder_end(for_program);
    g_clear_pointer(&editor->line, nvcc_line_free);
    if (*words && !(editor->line = nvcc_line_parse((const char *const *)words, error)))
        return NULL;
    if (!editor->line && !given) {
        fail(error, EXIT_USAGE, "the launch configuration needs a \"program\" or a \"set\".");
        return NULL;
    }
    struct check_options options = editor->line ? check_options_default(editor->line) : *given;
    if (*program_words)
        options.arguments = (const char *const *)program_words;
    if (json_is_integer(json_object_get(arguments, "seed")))
        options.seed = (uint64_t)json_number_of(arguments, "seed");
    options.input = -1;
    options.prints_to_terminal = true;
    return target_build(
        editor->lab,
        &(struct target_request){&options, .input_path = json_text_of(arguments, "input")}, error);
}

static struct target *build_set_of(struct editor *editor, const json_t *arguments, const char *name,
                                   GError **error)
{
    const struct grade_options *given = editor->default_request->set;
    const struct problem_set *set = name ? set_find(name, error) : given->set;
    const char *file = json_text_of(arguments, "program"),
               *case_name = json_text_of(arguments, "case");
    if (!set)
        return NULL;
    struct grade_options options = name ? grade_options_default(set, NULL) : *given;
    g_free(editor->file);
    options.file = editor->file = file   ? g_strdup(file)
                                  : name ? student_file(set)
                                         : g_strdup(given->file);
    if (json_is_integer(json_object_get(arguments, "seed")))
        options.seed = (uint64_t)json_number_of(arguments, "seed");
    if (case_name && !(options.only_case = case_find(set, case_name, error)))
        return NULL;
    return target_build(editor->lab, &(struct target_request){.set = &options}, error);
}

static struct target *build_target(struct editor *editor, const json_t *arguments, GError **error)
{
    const char *file = json_text_of(arguments, "program"), *name = json_text_of(arguments, "set");
    // So that one configuration serves whichever file is open.
    g_autofree char *folder =
        file ? text_capture("(?:^|/)student/(\\w+)/student_func\\.cu$", file) : NULL;
    if (!name && folder && set_find(folder, NULL))
        name = folder;
    return name || (editor->default_request->set && !json_object_get(arguments, "nvccOptions"))
               ? build_set_of(editor, arguments, name, error)
               : build_program_of(editor, arguments, error);
}

json_t *on_launch(struct editor *editor, const json_t *arguments, GError **error)
{
    const char *folder = json_text_of(arguments, "cwd"),
               *finding = json_text_of(arguments, "finding");
    if (editor->session) {
        fail(error, EXIT_USAGE, "a program has been launched already.");
        return NULL;
    }
    if (folder && chdir(folder) != 0) {
        fail(error, EXIT_USAGE, "cannot work in %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    if ((finding && !wanted_finding_parse(finding, &editor->wanted, error)) ||
        (!editor->lab && !(editor->lab = lab_open(error))))
        return NULL;
    struct target *target = build_target(editor, arguments, error);
    if (target && !target->executable->can_run) {
        terminal_findings(editor->out, &target->diagnosis, false);
        fail(error, EXIT_FAILED, "it does not compile: %s",
             ((const struct finding *)target->diagnosis.findings->pdata[0])->message);
        g_clear_pointer(&target, target_free);
    }
    if (!target || !(editor->session = session_new(target, editor->observer, editor->out, error)))
        return NULL;
    editor->session->wanted = editor->wanted;
    editor->console = console_new(editor->session, false);
    editor->stops_on_entry = json_is_true(json_object_get(arguments, "stopOnEntry"));
    return NULL;
}
