// The order of the checks, and the notebook that they write in.
#include "grader/doctor/doctor.h"

#include "grader/support/text.h"

void doctor_note(struct doctor *doctor, const char *subject, enum check_state state,
                 const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    struct check check = {.subject = subject, .state = state, .text = text_printable(text)};
    g_array_append_val(doctor->checks, check);
}

void doctor_advise(struct doctor *doctor, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *fix = g_strdup_vprintf(format, values);
    va_end(values);
    g_array_index(doctor->checks, struct check, doctor->checks->len - 1).fix = text_printable(fix);
}

bool doctor_run(const struct doctor *doctor, const char *const *words, char **output)
{
    struct process process = {
        .words = words, .folder = doctor->supervision.workspace->folder, .limits = tool_limits};
    struct process_outcome outcome = {0};
    g_autoptr(GError) error = NULL;
    bool has_run = process_run(&doctor->supervision, &process, &outcome, &error);
    bool has_succeeded = has_run && outcome.exit_code == 0;
    *output = g_strdup(has_run ? outcome.output->str : error->message);
    process_outcome_clear(&outcome);
    return has_succeeded;
}

char *doctor_gist(const char *output)
{
    char *line = text_capture("^(.*(?:error|fatal|cannot find|undefined reference).*)$", output);
    if (!line)
        line = text_capture("^(.+)$", output);
    return line ? line : g_strdup("it gave no reason");
}

static void check_clear(void *check)
{
    g_free(((struct check *)check)->text);
    g_free(((struct check *)check)->fix);
}

bool doctor_examine(struct doctor *doctor, GError **error)
{
    struct workspace *workspace = workspace_open(error);
    if (!workspace)
        return false;
    *doctor = (struct doctor){
        .supervision = {.workspace = workspace},
        .checks = g_array_new(false, false, sizeof(struct check)),
        .usable_devices = g_array_new(false, false, sizeof(struct device)),
    };
    g_array_set_clear_func(doctor->checks, check_clear);

    bool can_compile = check_toolchain(doctor);
    check_gpus(doctor);
    check_extras(doctor, can_compile);
    if (can_compile) {
        doctor->simulator_works = check_back_end(doctor, NULL);
        for (unsigned i = 0; i < doctor->usable_devices->len; i++)
            doctor->working_gpus +=
                check_back_end(doctor, &g_array_index(doctor->usable_devices, struct device, i));
    }
    workspace_close(workspace);
    doctor->supervision.workspace = NULL;
    return true;
}

void doctor_clear(struct doctor *doctor)
{
    g_array_unref(doctor->checks);
    g_array_unref(doctor->usable_devices);
    toolkit_clear(&doctor->toolkit);
}
