// Runs the commands that nvcc --dryrun lists: both preprocessors at once, both front ends at once,
// and then the rest in order. If the list has another shape, or a command fails in a way that does
// not point at the code, nvcc itself does the work.
#include "grader/compile/passes.h"

#include <string.h>

#include "grader/support/paths.h"
#include "grader/support/text.h"

#define LISTED "#$ "

// The first front end names the module, and the second waits to read that name. Here each works one
// out for itself, and they nearly always agree.
#define NAMES_MODULE "--gen_module_id_file"
#define MODULE_FILE_PATTERN "--module_id_file_name \"([^\"]+)\""
#define SECOND_MODULE_FILE "second.module_id"

struct step {
    const char *command; // for a shell
    const struct plan *plan;
    char *log; // NULL until it has run
    bool has_succeeded;
    GError *error;
};

struct plan {
    struct builder *builder;
    char **lines;
    GString *exports;
    struct step *steps;
    unsigned step_count;
    struct step *preprocessors[2], *front_ends[2];
    const char *rule; // where nvcc would write the headers as a rule for make, or NULL
};

static void plan_clear(struct plan *plan)
{
    for (unsigned i = 0; i < plan->step_count; i++) {
        g_free(plan->steps[i].log);
        g_clear_error(&plan->steps[i].error);
    }
    g_free(plan->steps);
    g_string_free(plan->exports, TRUE);
    g_strfreev(plan->lines);
}

// The file that a step names, if it is one of the build's temporary ones.
static char *temporary_file(const struct step *step, const char *pattern)
{
    g_autofree char *path = text_capture(pattern, step->command);
    bool is_ours = path && g_str_has_prefix(path, step->plan->builder->build->folder);
    return is_ours ? g_steal_pointer(&path) : NULL;
}

static char *preprocessed_file(const struct step *step)
{
    return temporary_file(step, " -E .* -o \"([^\"]+\\.ii)\" *$");
}

static bool add_to_pair(struct step *pair[2], struct step *step)
{
    struct step **place = pair[0] ? &pair[1] : &pair[0];
    bool has_room = !*place;
    *place = step;
    return has_room;
}

static bool add_step(struct plan *plan, const char *command)
{
    struct step *step = &plan->steps[plan->step_count++];
    *step = (struct step){command, .plan = plan};
    g_autofree char *preprocessed = preprocessed_file(step);
    g_autofree char *module_file = temporary_file(step, MODULE_FILE_PATTERN);
    if (preprocessed)
        return add_to_pair(plan->preprocessors, step);
    if (!module_file)
        return plan->front_ends[0] != NULL;
    bool is_first = !plan->front_ends[0], names_module = strstr(command, NAMES_MODULE) != NULL;
    return is_first == names_module && add_to_pair(plan->front_ends, step);
}

// nvcc does three things itself: it sets variables, writes the rule, and removes files.
static bool read_line(struct plan *plan, const char *line)
{
    static const char filter[] = "-- Filter Dependencies -- > ";
    g_autofree char *variable = text_capture("^(\\w+)=", line);
    if (variable) {
        g_autofree char *value = g_shell_quote(line + strlen(variable) + 1);
        g_string_append_printf(plan->exports, "export %s=%s\n", variable, value);
    } else if (g_str_has_prefix(line, filter)) {
        plan->rule = line + strlen(filter);
        return g_str_has_prefix(plan->rule, plan->builder->build->folder);
    } else if (!g_str_has_prefix(line, "rm ")) {
        return add_step(plan, line);
    }
    return true;
}

static bool plan_read(struct plan *plan)
{
    plan->lines = g_strsplit(plan->builder->build->log, "\n", -1);
    plan->steps = g_new(struct step, g_strv_length(plan->lines));
    for (char **line = plan->lines; *line; line++) {
        if (**line && !(g_str_has_prefix(*line, LISTED) && read_line(plan, *line + strlen(LISTED))))
            return false;
    }
    return plan->preprocessors[1] && plan->front_ends[1];
}

static void *run_step(void *data)
{
    struct step *step = data;
    struct builder builder = *step->plan->builder;
    struct build own = {.folder = builder.build->folder};
    builder.build = &own;
    g_autofree char *script = g_strconcat(step->plan->exports->str, step->command, NULL);
    step->has_succeeded =
        builder_run(&builder, (const char *[]){"/bin/sh", "-c", script, NULL}, &step->error) &&
        builder.has_succeeded;
    g_free(step->log);
    step->log = own.log;
    return NULL;
}

static bool run_pair(struct step *pair[2])
{
    GThread *thread = g_thread_new("second pass", run_step, pair[1]);
    run_step(pair[0]);
    g_thread_join(thread);
    return pair[0]->has_succeeded && pair[1]->has_succeeded;
}

static bool have_same_text(const char *first_path, const char *second_path)
{
    g_autofree char *first = NULL, *second = NULL;
    return g_file_get_contents(first_path, &first, NULL, NULL) &&
           g_file_get_contents(second_path, &second, NULL, NULL) && g_str_equal(first, second);
}

static bool run_front_ends(struct plan *plan)
{
    struct step *second = plan->front_ends[1];
    const char *as_listed = second->command;
    g_autofree char *first_file = temporary_file(second, MODULE_FILE_PATTERN);
    g_autofree char *second_file =
        g_build_filename(plan->builder->build->folder, SECOND_MODULE_FILE, NULL);
    g_autofree char *old_words = g_strconcat(first_file, "\"", NULL);
    g_autoptr(GString) independent = g_string_new(as_listed);
    g_autofree char *new_words = g_strconcat(second_file, "\" " NAMES_MODULE, NULL);
    g_string_replace(independent, old_words, new_words, 1);

    second->command = independent->str;
    bool have_succeeded = run_pair(plan->front_ends);
    second->command = as_listed;
    if (have_succeeded && !have_same_text(first_file, second_file))
        run_step(second);
    return have_succeeded && second->has_succeeded;
}

// A preprocessor marks the start of each header with a line such as: # 1 "vector.h" 1
static bool add_headers(GPtrArray *headers, const struct step *preprocessor)
{
    g_autofree char *path = preprocessed_file(preprocessor), *text = NULL;
    size_t bytes;
    if (!g_file_get_contents(path, &text, &bytes, NULL))
        return false;
    g_autoptr(GRegex) marker =
        g_regex_new("^# 1 \"([^<\n].*)\" 1\\b", TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(marker, text, (gssize)bytes, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *escaped = g_match_info_fetch(match, 1), *header = g_strcompress(escaped);
        if (!g_ptr_array_find_with_equal_func(headers, header, g_str_equal, NULL))
            g_ptr_array_add(headers, g_steal_pointer(&header));
    }
    return true;
}

static bool write_rule(const struct plan *plan)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    if (!add_headers(headers, plan->preprocessors[0]) ||
        !add_headers(headers, plan->preprocessors[1]))
        return false;
    g_autoptr(GString) rule = g_string_new("object :");
    for (unsigned i = 0; i < headers->len; i++) {
        g_autoptr(GString) header = g_string_new(headers->pdata[i]);
        g_string_replace(header, " ", "\\ ", 0);
        g_string_append_printf(rule, " \\\n    %s", header->str);
    }
    return file_write(plan->rule, rule->str, rule->len, NULL);
}

static bool plan_run(struct plan *plan)
{
    if (!run_pair(plan->preprocessors) || (plan->rule && !write_rule(plan)) ||
        !run_front_ends(plan))
        return false;
    side_job_start(plan->builder->side_job);
    for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!step->log)
            run_step(step);
        if (!step->has_succeeded)
            return false;
    }
    return true;
}

// Leaves what nvcc would have printed in the build's log. Returns the step that it would have
// stopped at, or NULL.
static struct step *gather_logs(const struct plan *plan)
{
    GString *log = g_string_new(NULL);
    struct step *failed = NULL;
    for (unsigned i = 0; i < plan->step_count && !failed; i++) {
        struct step *step = &plan->steps[i];
        g_string_append(log, step->log ? step->log : "");
        if (step->error || (step->log && !step->has_succeeded))
            failed = step;
    }
    g_free(plan->builder->build->log);
    plan->builder->build->log = g_string_free(log, FALSE);
    return failed;
}

// A front end has found a mistake, or a limit was broken: to try again would double the wait.
static bool is_final(const struct step *failed)
{
    return g_regex_match_simple("\\(\\d+\\): (catastrophic )?error", failed->log, TEXT_BYTES, 0) ||
           log_shows_broken_limit(failed->log);
}

static bool follow_listing(struct plan *plan, const char *const *words, GError **error)
{
    struct builder *builder = plan->builder;
    if (!builder->has_succeeded || !plan_read(plan))
        return builder_run(builder, words, error);
    builder->has_succeeded = plan_run(plan);
    struct step *failed = gather_logs(plan);
    if (failed && failed->error) {
        g_propagate_error(error, g_steal_pointer(&failed->error));
        return false;
    }
    return builder->has_succeeded || (failed && is_final(failed)) ||
           builder_run(builder, words, error);
}

bool passes_run(struct builder *builder, GStrvBuilder *list, GError **error)
{
    if (!builder->has_spare_core)
        return builder_run_list(builder, list, error);
    g_auto(GStrv) words = g_strv_builder_end(list);
    g_strv_builder_addv(list, (const char **)words);
    g_strv_builder_add(list, "--dryrun");
    struct plan plan = {builder, .exports = g_string_new(NULL)};
    bool has_run = builder_run_list(builder, list, error) &&
                   follow_listing(&plan, (const char *const *)words, error);
    plan_clear(&plan);
    return has_run;
}
