// cs344 grade: the main job.
#include "grader/cli/grading_options.h"
#include "grader/cli/outputs.h"
#include "grader/grading/mismatch.h"
#include "grader/grading/progress.h"
#include "grader/own_input/own_input.h"
#include "grader/own_input/saving.h"
#include "grader/report/html.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/sets/call.h"
#include "grader/support/text.h"

static bool read_options(const struct invocation *invocation, struct grade_options *options,
                         GError **error)
{
    if (!grading_options_read(invocation, options, error))
        return false;
    options->trace = option_given(invocation, "trace");
    bool has_input = option_given(invocation, "input");
    options->measure_time =
        !has_input && (!options->only_case || options->only_case->tier != TIER_EDGE);
    const char *folder = option_text(invocation, "save");
    options->keep_calls = folder != NULL;
    if (folder && (!*folder || g_file_test(folder, G_FILE_TEST_IS_REGULAR)))
        return fail(error, EXIT_USAGE, "--save needs the name of a folder.");
    if (options->trace && !options->only_case && !has_input)
        return fail(error, EXIT_USAGE, "--trace follows one case. Add --case tiny.");
    if (options->trace && options->backend == USE_GPU)
        return fail(error, EXIT_USAGE, "--trace needs the simulator. Leave out --backend gpu.");
    options->keep_arrays = option_given(invocation, "report");
    return output_check(invocation, "report", "html|htm", error);
}

static void remember(struct result *result)
{
    g_autoptr(GError) problem = NULL;
    if (progress_record(result, &problem))
        return;
    g_autofree char *cause = text_printable(problem->message);
    g_ptr_array_add(result->diagnosis.notes,
                    g_strconcat("Your progress was not saved: ", cause, NULL));
}

// Says what was saved in a note, which the JSON has too.
static bool save(const char *folder, struct result *result, const struct grade_options *options,
                 GError **error)
{
    const struct finding *first = diagnosis_first_error(&result->diagnosis);
    const struct case_result *shown = first ? result_case_of(result, first) : NULL;
    for (unsigned i = 0; i < result->cases->len && !(shown && shown->call); i++)
        shown = options->only_case ? result->cases->pdata[i] : NULL;
    struct call *call = options->only_call ? options->only_call : shown ? shown->call : NULL;
    if (!call) {
        diagnosis_note(&result->diagnosis, "No case has failed, so nothing was saved.");
        return true;
    }
    g_autofree char *words = call_save(result->set, call, folder, error);
    g_autofree char *command = result_command(result, "grade");
    g_autofree char *name = text_printable(folder);
    if (words)
        diagnosis_note(&result->diagnosis, "Saved the case %s in %s.%s%s%s", call->test_case->name,
                       name, *words ? " To run it again: " : "", *words ? command : "", words);
    return words != NULL;
}

static void show(const struct invocation *invocation, const struct result *result,
                 const struct call *own)
{
    if (option_given(invocation, "json")) {
        json_print(result_to_json(result), stdout);
        return;
    }
    g_autofree char *outputs =
        own && result->diagnosis.verdict == VERDICT_PASS ? call_show_outputs(own) : NULL;
    if (outputs && *outputs)
        printf("%s\n", outputs);
    terminal_report(stdout, result, option_given(invocation, "all"));
}

static enum exit_code grade_and_show(const struct invocation *invocation,
                                     struct grade_options *options, GError **error)
{
    struct result *result = *error ? NULL : grade_on_terminal(options, error);
    bool wants_json = option_given(invocation, "json");
    if (!result) {
        if (wants_json && error_exit_code(*error) == EXIT_CANNOT_GRADE)
            json_print(grading_error_to_json(options, *error), stdout);
        return EXIT_CANNOT_GRADE;
    }

    remember(result);
    const char *folder = option_text(invocation, "save"),
               *report = option_text(invocation, "report");
    bool is_written = !folder || save(folder, result, options, error);
    show(invocation, result, options->only_call);
    if (is_written && report)
        is_written =
            output_write(report, html_report(result), "report", wants_json ? NULL : stdout, error);
    enum exit_code code = is_written ? diagnosis_exit_code(&result->diagnosis) : EXIT_CANNOT_GRADE;
    result_free(result);
    return code;
}

static enum exit_code grade(const struct invocation *invocation, GError **error)
{
    struct grade_options options;
    g_autofree char *file = grading_options_open(invocation, &options, error);
    if (!file || !read_options(invocation, &options, error))
        return EXIT_USAGE;

    g_autofree struct own_input *own = g_new0(struct own_input, 1);
    if (option_given(invocation, "input") &&
        own_input_make(own, &options, option_texts(invocation, "input"), error))
        options.only_call = &own->call;
    enum exit_code code = grade_and_show(invocation, &options, error);
    call_clear(&own->call);
    return code;
}

const struct command grade_command = {
    .name = "grade",
    .operands = "SET [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "check a file, and explain what is wrong with it",
    .description =
        "Compiles FILE, runs it on every case of SET, and names the cause and the line of\n"
        "each mistake. FILE defaults to student/SET/student_func.cu. A SET with a / in it\n"
        "is the folder of a set of your own.\n\n"
        "The exit code is 0 for a pass, 1 for a fail, 2 for wrong usage or an unreadable\n"
        "file, and 3 if the file could not be graded on this machine.",
    .examples = "cs344 grade scan\n"
                "cs344 grade ps4 my_old_sort.cu\n"
                "cs344 grade scan --case tiny --trace\n"
                "cs344 grade scan --input d_in=1,2,3\n"
                "cs344 grade ./my_set answer.cu --save failing\n"
                "cs344 grade blur --report blur.html\n"
                "cs344 grade scan --backend sim --json",
    .options =
        (const struct command_option[]){
            OPTION_CASE,
            {"trace", NULL, "with --case: show what each launch changed"},
            {"input", "NAME=1,2,3", "your own value for an argument; also NAME=file.npy"},
            {"save", "DIR", "write the failing case's arrays as .npy files"},
            OPTION_ALL,
            OPTION_REPORT,
            OPTION_BACKEND,
            OPTION_DEVICE,
            OPTION_SEED,
            OPTION_JOBS,
            OPTION_ALLOW_LIBRARY,
            OPTION_KEY,
            OPTION_JSON,
            {0},
        },
    .run = grade,
};
