// cs344 debug: steps through kernels in the simulator, forwards and back.
#include "grader/cli/grading_options.h"
#include "grader/debugger/dap/dap.h"
#include "grader/debugger/terminal/terminal.h"
#include "grader/sets/registry.h"

static const struct command_option OPTIONS[] = {
    {"case", "NAME", "which of a set's cases (default: tiny)"},
    {"finding", "KIND[:LINE]", "run to this finding, and past any other"},
    {"ex", "COMMAND", "run a command first; may be given many times"},
    {"batch", NULL, "quit after those commands, or without any after 'run'"},
    {"dap", NULL, "speak the Debug Adapter Protocol, for an editor"},
    OPTION_SEED,
    OPTION_BUDGET,
    OPTION_MAX_MEMORY,
    {0},
};

static bool takes_value(const char *word)
{
    for (const struct command_option *option = OPTIONS; option->name; option++)
        if (option->value && g_str_has_prefix(word, "--") && g_str_equal(word + 2, option->name))
            return true;
    return false;
}

// Unless the first operand could be a set.
static bool names_program(char **words)
{
    while (*words && g_str_has_prefix(*words, "--") && (*words)[2])
        words += words[1] && takes_value(*words) ? 2 : 1;
    return *words && (**words == '-' || nvcc_is_source(nvcc_role_of(*words)) ||
                      g_file_test(*words, G_FILE_TEST_IS_REGULAR));
}

static enum exit_code start(const struct invocation *invocation,
                            const struct target_request *request, GError **error)
{
    struct terminal_options options = {option_texts(invocation, "ex"),
                                       .is_batch = option_given(invocation, "batch")};
    const char *finding = option_text(invocation, "finding");
    if (finding && !wanted_finding_parse(finding, &options.wanted, error))
        return EXIT_USAGE;
    if (!option_given(invocation, "dap"))
        return debug_on_terminal(*request, &options, error);
    if (options.is_batch || *options.commands) {
        fail(error, EXIT_USAGE,
             "with --dap the editor gives the commands, so -ex and --batch do not go with it.");
        return EXIT_USAGE;
    }
    return debug_for_editor(request, options.wanted);
}

static enum exit_code debug_program(const struct invocation *invocation, GError **error)
{
    if (option_given(invocation, "case")) {
        fail(error, EXIT_USAGE,
             "--case is for a problem set, whose name comes first: debug SET FILE.");
        return EXIT_USAGE;
    }
    struct check_options options;
    struct nvcc_line *line = program_options_read(invocation, &options, error);
    enum exit_code code =
        line ? start(invocation, &(struct target_request){.program = &options}, error) : EXIT_USAGE;
    nvcc_line_free(line);
    return code;
}

static enum exit_code debug(const struct invocation *invocation, GError **error)
{
    if (invocation->compiler_words)
        return debug_program(invocation, error);
    if (invocation->operand_count == 0 && option_given(invocation, "dap"))
        return start(invocation, &(struct target_request){0}, error);
    if (invocation->operand_count == 0 || option_given(invocation, "budget") ||
        option_given(invocation, "max-memory")) {
        fail(error, EXIT_USAGE,
             invocation->operand_count
                 ? "--budget and --max-memory are for a whole program."
                 : "name a program's source or a problem set, as in: debug hello.cu");
        return EXIT_USAGE;
    }
    struct grade_options options;
    g_autofree char *file = grading_options_open(invocation, &options, error);
    if (!file || !grading_options_read(invocation, &options, error))
        return EXIT_USAGE;
    return start(invocation, &(struct target_request){.set = &options}, error);
}

const struct command debug_command = {
    .name = "debug",
    .operands = "FILE... [OPTION...] [-- ARGUMENT...] | SET [FILE]",
    .max_operands = 2,
    .summary = "step through a kernel, forwards and back; needs no GPU",
    .description =
        "Builds a program, or your file for a set, with -G, and debugs its kernels in the\n"
        "simulator, in the words of gdb and cuda-gdb. 'run' stops at the first error, in\n"
        "the thread at fault. 'lanes' shows a value over a warp, 'who' its last writer, and\n"
        "'reverse-next' goes back. Ctrl-C pauses, and 'help' lists the commands. A program's\n"
        "options and arguments are as for 'cs344 check'.\n\n"
        "The exit code is 1 if the file does not compile, or a command of a batch is refused.",
    .examples = "cs344 debug hello.cu\n"
                "cs344 debug scan --case tiny\n"
                "cs344 debug scan my_scan.cu --finding race:12\n"
                "cs344 debug sum.cu --batch -ex 'break 9 if i == 256' -ex run -ex 'info locals'",
    .options = OPTIONS,
    .takes_single_dashes = true,
    .names_program = names_program,
    .run = debug,
};
