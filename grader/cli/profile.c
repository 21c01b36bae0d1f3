// cs344 profile: how long a file would take on a card, and what makes it slow.
#include "grader/check/show.h"
#include "grader/cli/check.h"
#include "grader/cli/grading_options.h"
#include "grader/cli/outputs.h"
#include "grader/compile/definition.h"
#include "grader/report/html.h"
#include "grader/report/json.h"
#include "grader/report/profile_html.h"
#include "grader/report/terminal.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"
#include "grader/tuning/tuning.h"

static enum profile_detail detail_of(const struct invocation *invocation)
{
    return option_given(invocation, "all") ? PROFILE_ALL_LINES : PROFILE_COSTLY_LINES;
}

// Releases `object`.
static void print_json(json_t *object, const struct tuning *tuning)
{
    json_object_set_new(object, "profile", profile_to_json(tuning ? &tuning->report : NULL));
    json_print(object, stdout);
}

// Frees `page`, which has the findings if there is no profile.
static bool write_report(const struct invocation *invocation, char *page, FILE *stream,
                         GError **error)
{
    return output_write(option_text(invocation, "report"), page, "report",
                        option_given(invocation, "json") ? NULL : stream, error);
}

static bool show_program(const struct invocation *invocation, const struct check_options *options,
                         const struct check_result *result, GError **error)
{
    struct tuning *tuning = tuning_of_program(options, result);
    if (option_given(invocation, "json"))
        print_json(check_to_json(result), tuning);
    else
        tuning_print_program(stdout, stderr, result, tuning, detail_of(invocation));
    bool is_written =
        !option_given(invocation, "report") ||
        write_report(invocation, tuning ? profile_to_html(&tuning->report) : check_to_html(result),
                     stderr, error);
    tuning_free(tuning);
    return is_written;
}

// The set whose entry point the file has in place of a main(), or NULL.
static const struct problem_set *set_of_file(const char *path)
{
    struct source *source = source_read(path, NULL, NULL);
    bool lacks_main = source && !source_mentions(source, "\\bmain\\b");
    g_autoptr(GPtrArray) functions = lacks_main ? definition_list(source) : NULL;
    g_clear_pointer(&source, source_unref);
    for (const struct problem_set *const *set = functions ? course_sets(NULL) : NULL; set && *set;
         set++)
        for (const struct entry_point *entry = (*set)->entry_points; entry->name; entry++)
            if (g_ptr_array_find_with_equal_func(functions, entry->name, g_str_equal, NULL))
                return *set;
    return NULL;
}

static enum exit_code profile_program(const struct invocation *invocation, GError **error)
{
    char **words = invocation->compiler_words;
    const struct problem_set *set = words[1] ? NULL : set_of_file(*words);
    if (set) {
        g_autofree char *file = text_shell_word(*words);
        fail(error, EXIT_USAGE, "%s has no main(), and is a file for %s. Try: %s profile %s %s",
             *words, set->name, program_name(), set->name, file);
        return EXIT_USAGE;
    }
    if (!options_refuse(invocation, (const char *[]){"case", NULL}, "a problem set", error))
        return EXIT_USAGE;
    enum exit_code code = check_and_show(invocation, show_program, error);
    if (*error && g_str_has_prefix((*error)->message, "there is no main()")) {
        g_clear_error(error);
        fail(error, EXIT_USAGE,
             "there is no main(). Name all the files of the program, or for a problem set's file: "
             "%s profile SET FILE",
             program_name());
    }
    return code;
}

static enum exit_code profile_case(const struct invocation *invocation,
                                   struct grade_options *options, const struct card_model *card,
                                   GError **error)
{
    bool wants_json = option_given(invocation, "json");
    struct tuning *tuning = NULL;
    options->on_progress = terminal_progress;
    options->keep_arrays = option_given(invocation, "report");
    struct lab *lab = lab_open(error);
    struct result *result = lab ? tuning_run_case(lab, options, card, &tuning, error) : NULL;
    lab_close(lab);
    status_line_show("");
    if (!result) {
        if (wants_json && error_exit_code(*error) == EXIT_CANNOT_GRADE)
            print_json(grading_error_to_json(options, *error), NULL);
        return EXIT_CANNOT_GRADE;
    }
    if (wants_json)
        print_json(result_to_json(result), tuning);
    else
        tuning_print_case(stdout, result, tuning, detail_of(invocation));
    bool is_written =
        !option_given(invocation, "report") ||
        write_report(invocation, tuning ? profile_to_html(&tuning->report) : html_report(result),
                     stdout, error);
    enum exit_code code = is_written ? diagnosis_exit_code(&result->diagnosis) : EXIT_CANNOT_GRADE;
    tuning_free(tuning);
    result_free(result);
    return code;
}

static enum exit_code profile(const struct invocation *invocation, GError **error)
{
    if (invocation->compiler_words)
        return profile_program(invocation, error);
    struct grade_options options;
    struct card_model card;
    g_autofree char *file = grading_options_open(invocation, &options, error);
    if (!file ||
        !options_refuse(invocation,
                        (const char *[]){"fast", "budget", "max-memory", "max-output", NULL},
                        "a whole program", error) ||
        !grading_options_read(invocation, &options, error) ||
        !card_option_read(invocation, &card, error) ||
        !output_check(invocation, "report", "html|htm", error))
        return EXIT_USAGE;
    return profile_case(invocation, &options, &card, error);
}

// It does if the first operand is a file for nvcc, and not a set.
static bool names_program(char **words)
{
    g_auto(GStrv) others = command_other_words(&profile_command, words);
    struct nvcc_line *line = nvcc_line_parse((const char *const *)others, NULL);
    g_auto(GStrv) files = line ? nvcc_line_files(line, false) : g_strdupv(others);
    g_auto(GStrv) sources = line ? nvcc_line_files(line, true) : NULL;
    nvcc_line_free(line);
    return *files && (nvcc_is_source(nvcc_role_of(*files)) || nvcc_is_linkable(*files) ||
                      (sources && g_strcmp0(*sources, *files) == 0));
}

const struct command profile_command = {
    .name = "profile",
    .operands = "SET [FILE] | FILE... [OPTION...] [-- ARGUMENT...]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "estimate a file's time, and show what makes it slow; needs no GPU",
    .description =
        "Runs a set's FILE on the course's case in the simulator, or a whole program as\n"
        "'cs344 check' does. For each kernel it estimates the time on a card, and shows\n"
        "what bounds it, and each line's share beside its counts: sectors of global memory,\n"
        "bank conflicts, divergent branches and waiting atomics. It ends with the change\n"
        "since the last profile, the distance to solution.cu, tuned.cu and the floor, and\n"
        "the three changes that would save most.\n\n"
        "The cards are h100, h200, t4 and rtx4060-laptop, or a card's .ini file. A file\n"
        "with an error gets its findings, and no profile. The exit codes are those of\n"
        "'cs344 grade' and 'cs344 check'.",
    .examples = "cs344 profile histogram\n"
                "cs344 profile scan my_scan.cu --card t4 --all\n"
                "cs344 profile matmul --case whole_tiles --json\n"
                "cs344 profile main.cu kernels.cu -DTILE=16 --report main.html -- 512",
    .options =
        (const struct command_option[]){
            OPTION_CARD,
            {"case", "NAME", "profile this case of a set instead of the course's"},
            {"all", NULL, "also show the lines that cost next to nothing"},
            {"report", "OUT.html", "also write the profile as one web page, with pictures"},
            OPTION_SEED,
            {"jobs", "N", "how many cores to use"},
            OPTION_FAST,
            OPTION_BUDGET,
            OPTION_MAX_MEMORY,
            OPTION_MAX_OUTPUT,
            OPTION_JSON,
            {0},
        },
    .names_program = names_program,
    .run = profile,
};
