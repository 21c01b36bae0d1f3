// cs344 profile: what makes a file slow, counted in the simulator.
#include "grader/report/profile.h"
#include "grader/cli/grading_options.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/sets/steps.h"

static bool read_options(const struct invocation *invocation, struct grade_options *options,
                         GError **error)
{
    options->backend = USE_SIMULATOR;
    options->profile = true;
    options->allow_library = true;
    // A file that is right and too slow is just what a profile is for.
    options->requirements.count = 0;
    struct source *source = source_read(options->file, NULL, NULL);
    for (const struct test_case *known = options->set->cases; known->name; known++)
        if (known->judges_gpu_work && !options->only_case &&
            !(source && set_goes_without(options->set, source, known->entry_point)))
            options->only_case = known;
    g_clear_pointer(&source, source_unref);
    if (!grading_options_read(invocation, options, error))
        return false;
    if (options->only_case->tier == TIER_SCALE)
        return fail(error, EXIT_USAGE, "the case '%s' is too large to simulate. Leave out --case.",
                    options->only_case->name);
    return true;
}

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

static enum exit_code profile(const struct invocation *invocation, GError **error)
{
    struct grade_options options;
    g_autofree char *file = grading_options_open(invocation, &options, error);
    if (!file || !read_options(invocation, &options, error))
        return EXIT_USAGE;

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
            OPTION_SEED,
            OPTION_JSON,
            {0},
        },
    .run = profile,
};
