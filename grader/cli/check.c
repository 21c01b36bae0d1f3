// cs344 check: runs any program with every check on.
#include "grader/cli/check.h"

#include <signal.h>

#include "grader/check/console.h"
#include "grader/check/show.h"
#include "grader/cli/grading_options.h"
#include "grader/cli/outputs.h"
#include "grader/render/sarif.h"
#include "grader/support/text.h"

static struct check_result *check_on_terminal(struct check_options *options, bool wants_json,
                                              GError **error)
{
    struct console console;
    console_open(&console, options, !wants_json);
    struct lab *lab = lab_open(error);
    struct check_result *result = lab ? check_program(lab, options, error) : NULL;
    console_close(&console);
    lab_close(lab);
    if (result && console.write_error) {
        g_clear_pointer(&result, check_result_free);
        fail(error, EXIT_CANNOT_GRADE, "cannot write the program's output: %s",
             g_strerror(console.write_error));
    }
    return result;
}

static bool write_files(const struct invocation *invocation, const struct check_result *result,
                        GError **error)
{
    const char *report = option_text(invocation, "report"),
               *sarif = option_text(invocation, "sarif");
    FILE *stream = option_given(invocation, "json") ? NULL : stderr;
    json_auto_t *log = sarif ? diagnosis_to_sarif(&result->diagnosis) : NULL;
    return (!report || output_write(report, check_to_html(result), "report", stream, error)) &&
           (!sarif ||
            output_write(sarif, json_dumps(log, JSON_INDENT(2)), "SARIF log", NULL, error));
}

// A script that asked for JSON gets it even when the machine could not check.
static void print_error_json(const struct check_options *options, const GError *error)
{
    struct check_result *result = check_result_new(options);
    result->diagnosis.error = text_printable(error->message);
    json_t *object = check_to_json(result);
    if (options->profiles)
        json_object_set_new(object, "profile", json_null());
    json_print(object, stdout);
    check_result_free(result);
}

static bool show_findings(const struct invocation *invocation, const struct check_options *options,
                          const struct check_result *result, GError **error)
{
    (void)options;
    if (option_given(invocation, "json"))
        json_print(check_to_json(result), stdout);
    else
        check_print(stderr, result, option_given(invocation, "all"));
    return write_files(invocation, result, error);
}

static enum exit_code conclude(const struct check_result *result)
{
    // Dying of the signal tells a calling script that it should stop too.
    if (result->was_interrupted && fflush(stdout) == 0 && signal(SIGINT, SIG_DFL) != SIG_ERR)
        raise(SIGINT);
    return diagnosis_exit_code(&result->diagnosis);
}

enum exit_code check_and_show(const struct invocation *invocation, check_shower *show,
                              GError **error)
{
    struct check_options options;
    struct nvcc_line *line = output_check(invocation, "report", "html|htm", error) &&
                                     output_check(invocation, "sarif", "sarif|json", error)
                                 ? program_options_read(invocation, &options, error)
                                 : NULL;
    if (!line)
        return EXIT_USAGE;
    bool wants_json = option_given(invocation, "json");
    struct check_result *result = check_on_terminal(&options, wants_json, error);
    if (!result && wants_json && error_exit_code(*error) == EXIT_CANNOT_GRADE)
        print_error_json(&options, *error);
    enum exit_code code =
        result && show(invocation, &options, result, error) ? conclude(result) : EXIT_CANNOT_GRADE;
    check_result_free(result);
    nvcc_line_free(line);
    return code;
}

static enum exit_code check(const struct invocation *invocation, GError **error)
{
    return check_and_show(invocation, show_findings, error);
}

static bool always(char **words)
{
    (void)words;
    return true;
}

const struct command check_command = {
    .name = "check",
    .operands = "FILE... [OPTION...] [-- ARGUMENT...]",
    .summary = "run any CUDA program, and explain what is wrong with it",
    .description =
        "Compiles a program that has a main() of its own, runs it in the simulator with\n"
        "every check on, and names the cause and the line of each mistake. Its input,\n"
        "output and files are its own; findings go to standard error. nvcc's options, such\n"
        "as -I, -D and -rdc=true, are typed as for nvcc. Ctrl-C shows where it had got to.\n\n"
        "The exit code is 0 if no error was found and the program returned 0; 1 after an\n"
        "error or any other return value; 2 for wrong usage or an unreadable file; and 3\n"
        "if the program could not be checked on this machine.",
    .examples = "cs344 check hello.cu\n"
                "cs344 check main.cu kernels.cu -Iinclude -DTILE=16 -- 512\n"
                "cs344 check quicksort.cu -rdc=true --report quicksort.html\n"
                "cs344 check saxpy.cu --sarif findings.sarif",
    .options =
        (const struct command_option[]){
            OPTION_ALL,
            OPTION_REPORT,
            {"sarif", "OUT.sarif", "also write the findings for code scanning"},
            {"backend", "auto|sim|gpu", "auto (the default) and sim simulate; gpu checks less"},
            OPTION_DEVICE,
            {"seed", "N", "another order of threads (default 1)"},
            {"jobs", "N", "how many cores compile and simulate (default: all)"},
            OPTION_FAST,
            OPTION_CARD,
            OPTION_BUDGET,
            OPTION_MAX_MEMORY,
            OPTION_MAX_OUTPUT,
            OPTION_JSON,
            {0},
        },
    .names_program = always,
    .run = check,
};
