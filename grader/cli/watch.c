// cs344 watch: grades the learner's file, or checks a program, whenever it is saved.
#include "grader/watch/watch.h"
#include "grader/cli/grading_options.h"
#include "grader/sets/registry.h"

static bool names_program(char **words)
{
    for (; *words; words++)
        if (nvcc_is_source(nvcc_role_of(*words)))
            return true;
    return false;
}

// The same words, as `profile` reads them. If it refuses them, that is told when p is pressed.
static bool watch_both_ways(const struct invocation *invocation,
                            const struct check_options *checking, GError **error)
{
    struct invocation as_profile = *invocation;
    as_profile.command = &profile_command;
    struct check_options profiling;
    g_autoptr(GError) refusal = NULL;
    struct nvcc_line *line = program_options_read(&as_profile, &profiling, &refusal);
    profiling.backend = USE_SIMULATOR;
    bool has_run = watch_program(checking, line ? &profiling : NULL, refusal, error);
    nvcc_line_free(line);
    return has_run;
}

static enum exit_code watch_files(const struct invocation *invocation, GError **error)
{
    struct check_options options;
    if (!options_refuse(invocation, (const char *[]){"case", "allow-library", NULL},
                        "a problem set", error))
        return EXIT_USAGE;
    if (*invocation->compiler_words && set_find(*invocation->compiler_words, NULL)) {
        fail(error, EXIT_USAGE,
             "give watch either a set or a whole program's files. A set's own file is "
             "student/SET/student_func.cu.");
        return EXIT_USAGE;
    }
    struct nvcc_line *line = program_options_read(invocation, &options, error);
    bool has_run = line && watch_both_ways(invocation, &options, error);
    nvcc_line_free(line);
    return has_run ? EXIT_PASSED : EXIT_CANNOT_GRADE;
}

static enum exit_code watch(const struct invocation *invocation, GError **error)
{
    if (invocation->compiler_words)
        return watch_files(invocation, error);
    if (!options_refuse(invocation,
                        (const char *[]){"fast", "budget", "max-memory", "max-output", NULL},
                        "a whole program", error))
        return EXIT_USAGE;
    const struct problem_set *set = invocation->operand_count > 0
                                        ? set_find(invocation->operands[0], error)
                                        : watch_choose_set(error);
    struct grade_options options = grade_options_default(set, NULL);
    struct card_model card;
    if (!set || !grading_options_read(invocation, &options, error) ||
        !card_option_read(invocation, &card, error))
        return EXIT_USAGE;
    options.measure_time = !options.only_case;
    return watch_run(&options, &card, error) ? EXIT_PASSED : EXIT_CANNOT_GRADE;
}

const struct command watch_command = {
    .name = "watch",
    .operands = "[SET | FILE...]",
    .max_operands = 1,
    .summary = "grade or check your file each time that you save it",
    .description =
        "Grades student/SET/student_func.cu, and again whenever you save it or a header\n"
        "of yours. Small cases run first, the first failure is shown at once, and a save\n"
        "cancels a run that is out of date. If you have no file yet, you get the skeleton.\n"
        "Without SET, it goes on with the unpassed set that you worked on last.\n\n"
        "Keys: h hint, n next set, l list, a all findings, r run again, q quit. After p,\n"
        "each save is profiled instead, and you see whether it helped; p again goes back.\n\n"
        "Given a program's files, with the options and arguments of 'cs344 check', it checks\n"
        "that instead. The program gets no input, and s stops it and shows where it is.",
    .examples = "cs344 watch\n"
                "cs344 watch scan\n"
                "cs344 watch scan --case tiny\n"
                "cs344 watch hello.cu -DN=64",
    .options = (const struct command_option[]){OPTION_CASE,
                                               OPTION_BACKEND,
                                               OPTION_DEVICE,
                                               OPTION_SEED,
                                               OPTION_JOBS,
                                               OPTION_ALLOW_LIBRARY,
                                               OPTION_CARD,
                                               OPTION_FAST,
                                               OPTION_BUDGET,
                                               OPTION_MAX_MEMORY,
                                               OPTION_MAX_OUTPUT,
                                               {0}},
    .names_program = names_program,
    .run = watch,
};
