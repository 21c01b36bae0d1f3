// cs344 profile: what makes a file slow, counted in the simulator.
#include "grader/report/profile.h"
#include "grader/check/show.h"
#include "grader/cli/grading_options.h"
#include "grader/grading/estimate.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"

static void print_result(const struct invocation *invocation, const struct result *result)
{
    const struct case_result *profiled = result->cases->len > 0 ? result->cases->pdata[0] : NULL;
    bool has_profile = result->diagnosis.verdict == VERDICT_PASS && profiled && profiled->profile;
    if (option_given(invocation, "json")) {
        json_t *object = result_to_json(result);
        json_object_set_new(object, "profile",
                            has_profile ? profile_to_json(profiled->profile) : json_null());
        json_print(object, stdout);
    } else if (has_profile) {
        profile_print(stdout, result, profiled, option_given(invocation, "all"));
    } else {
        terminal_report(stdout, result, false);
        puts(result->diagnosis.verdict == VERDICT_PASS
                 ? "It launches no kernel, so there is no profile."
                 : "There is a profile once this case passes.");
    }
}

static enum exit_code profile_program(const struct invocation *invocation, GError **error)
{
    struct check_options options;
    struct nvcc_line *line = program_options_read(invocation, &options, error);
    struct lab *lab = line ? lab_open(error) : NULL;
    struct check_result *result = lab ? check_program(lab, &options, error) : NULL;
    if (result) {
        json_t *object = check_to_json(result);
        json_object_set_new(object, "profile",
                            result->profile ? profile_to_json(result->profile) : json_null());
        json_print(object, stdout);
    }
    enum exit_code code = result ? diagnosis_exit_code(&result->diagnosis) : EXIT_CANNOT_GRADE;
    check_result_free(result);
    lab_close(lab);
    nvcc_line_free(line);
    return code;
}

static bool names_program(char **words)
{
    return *words && nvcc_is_source(nvcc_role_of(*words));
}

static enum exit_code profile(const struct invocation *invocation, GError **error)
{
    if (invocation->compiler_words)
        return profile_program(invocation, error);
    struct grade_options options;
    struct card_model card;
    g_autofree char *file = grading_options_open(invocation, &options, error);
    if (!file || !grading_options_read(invocation, &options, error) ||
        !card_option_read(invocation, &card, error))
        return EXIT_USAGE;
    const struct test_case *test_case =
        options.only_case ? options.only_case : estimate_usual_case(options.set, file);
    if (!case_can_be_estimated(options.set, test_case)) {
        fail(error, EXIT_USAGE, "the case '%s' is too large to simulate. Leave out --case.",
             test_case->name);
        return EXIT_USAGE;
    }
    options = estimate_options(&options, file, test_case, &card);

    struct result *result = grade_on_terminal(&options, error);
    if (!result)
        return EXIT_CANNOT_GRADE;
    print_result(invocation, result);
    enum exit_code code = diagnosis_exit_code(&result->diagnosis);
    result_free(result);
    return code;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "SET [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "show what makes a correct file slow; needs no GPU",
    .description =
        "Runs FILE on the course's case in the simulator, and counts for each kernel and\n"
        "line: sectors of global memory against the bytes used, bank conflicts, divergent\n"
        "branches and waiting atomics, and also the launches and copies. It ends with the\n"
        "three changes that are most worth making.",
    .examples = "cs344 profile histogram\n"
                "cs344 profile scan my_scan.cu --all\n"
                "cs344 profile histogram --case same_bin --json",
    .options =
        (const struct command_option[]){
            {"case", "NAME", "profile this case instead of the course's"},
            {"all", NULL, "also show the lines that cost next to nothing"},
            OPTION_CARD,
            OPTION_FAST,
            OPTION_SEED,
            OPTION_JSON,
            {0},
        },
    .names_program = names_program,
    .run = profile,
};
