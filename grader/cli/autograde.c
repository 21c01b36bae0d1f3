// cs344 autograde: the command inside an exported autograder.
#include "grader/classroom/classroom.h"
#include "grader/cli/grading_options.h"
#include "grader/sets/registry.h"

static enum exit_code autograde(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    struct grade_options options = grade_options_default(set, NULL);
    const char *output = option_text(invocation, "output");
    if (!set || !grading_options_read(invocation, &options, error))
        return EXIT_USAGE;
    if (!output || !g_str_has_suffix(output, ".json")) {
        fail(error, EXIT_USAGE, "autograde needs --output results.json.");
        return EXIT_USAGE;
    }
    // The container shows all of its host's cores, and has half of one.
    options.jobs = 1;
    options.backend = USE_SIMULATOR;
    return gradescope_grade(&options, option_text(invocation, "key"), invocation->operands[1],
                            output, error)
               ? EXIT_PASSED
               : EXIT_CANNOT_GRADE;
}

const struct command autograde_command = {
    .name = "autograde",
    .operands = "SET FOLDER",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "what an exported autograder runs",
    .description =
        "Grades the one submission in FOLDER in the simulator, and writes the result in\n"
        "Gradescope's format before the key's time-out, which is 10 minutes by default.\n"
        "It must run as root, to run the submission as another user.\n"
        "To make an autograder, use 'cs344 export gradescope'.",
    .examples = "cs344 autograde scan /autograder/submission --output results.json",
    .options =
        (const struct command_option[]){
            {"output", "OUT.json", "the file to write"},
            OPTION_KEY,
            {0},
        },
    .run = autograde,
};
