// cs344 verify: is a set sound?
#include "grader/verify/verify.h"
#include "grader/cli/grading_options.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/sets/registry.h"

enum { USUAL_MISTAKES = 20, MAX_MISTAKES = 10000 };

static enum exit_code verify(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    struct grade_options options = grade_options_default(set, NULL);
    uint64_t mistakes = USUAL_MISTAKES;
    if (!set || !grading_options_read(invocation, &options, error) ||
        !option_number(invocation, "mistakes", 0, MAX_MISTAKES, &mistakes, error))
        return EXIT_USAGE;
    options.backend = USE_SIMULATOR;
    options.on_progress = terminal_progress;
    struct lab *lab = lab_open(error);
    if (!lab)
        return EXIT_CANNOT_GRADE;

    struct verification verification;
    bool has_run = verify_set(lab, &options, (unsigned)mistakes, &verification, error);
    lab_close(lab);
    status_line_show("");
    if (has_run && option_given(invocation, "json"))
        json_print(verification_to_json(&verification), stdout);
    else if (has_run)
        verification_print(stdout, &verification);
    enum exit_code code = verification_is_sound(&verification) ? EXIT_PASSED : EXIT_FAILED;
    verification_clear(&verification);
    return code;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "SET",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "tell a set's author whether it is sound",
    .description =
        "Checks that the solution passes, that the skeleton compiles and fails, and that\n"
        "the budget has room. Then it plants small mistakes in the solution, and lists\n"
        "those that the cases let through. It needs no GPU.\n\n"
        "The exit code is 0 if the set is sound and 1 if not, 2 for a mistake in set.ini,\n"
        "and 3 if the reference does not compile, crashes or hangs.",
    .examples = "cs344 verify ./my_set\n"
                "cs344 verify ./my_set --key my_set.key --mistakes 100",
    .options =
        (const struct command_option[]){
            {"mistakes", "N", "how many to plant (default 20)"},
            OPTION_KEY,
            OPTION_SEED,
            OPTION_JOBS,
            OPTION_ALLOW_LIBRARY,
            OPTION_JSON,
            {0},
        },
    .run = verify,
};
