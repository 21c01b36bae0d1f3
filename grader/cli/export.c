// cs344 export: makes what an instructor hands to students or to Gradescope.
#include <stdio.h>

#include "grader/classroom/classroom.h"
#include "grader/classroom/handout.h"
#include "grader/classroom/key.h"
#include "grader/cli/grading_options.h"
#include "grader/sets/registry.h"
#include "grader/support/text.h"

enum { MAX_SETS = 1000 };

static gboolean have_same_name(const void *first, const void *second)
{
    return g_str_equal(((const struct problem_set *)first)->name,
                       ((const struct problem_set *)second)->name);
}

static bool export_handout(const struct invocation *invocation, const char *output, GError **error)
{
    if (option_given(invocation, "key"))
        return fail(error, EXIT_USAGE, "a handout takes no --key: the students would read it.");
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (char **name = invocation->operands + 1; *name; name++) {
        const struct problem_set *set = set_find(*name, error);
        if (!set)
            return false;
        g_ptr_array_add(named, (void *)set);
    }
    // In course order, and then the folders as they were named.
    const struct problem_set *const *course = course_sets(error);
    if (!course)
        return false;
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (; *course; course++) {
        if (named->len == 0 || g_ptr_array_find(named, *course, NULL))
            g_ptr_array_add(sets, (void *)*course);
    }
    for (unsigned i = 0; i < named->len; i++) {
        unsigned known;
        if (!g_ptr_array_find_with_equal_func(sets, named->pdata[i], have_same_name, &known))
            g_ptr_array_add(sets, named->pdata[i]);
        else if (sets->pdata[known] != named->pdata[i])
            return fail(error, EXIT_USAGE, "two of these sets are called %s.",
                        ((struct problem_set *)named->pdata[i])->name);
    }
    g_ptr_array_add(sets, NULL);
    return handout_export((const struct problem_set *const *)sets->pdata,
                          !option_given(invocation, "no-hints"), output, error);
}

static bool export_gradescope(const struct invocation *invocation, const char *output,
                              GError **error)
{
    if (invocation->operand_count != 2)
        return fail(error, EXIT_USAGE, "an autograder is for one set: export gradescope SET.");
    if (option_given(invocation, "no-hints"))
        return fail(error, EXIT_USAGE, "--no-hints is for a handout.");
    if (!g_regex_match_simple("\\.zip$", output, G_REGEX_CASELESS | TEXT_BYTES, 0))
        return fail(error, EXIT_USAGE, "--output needs a name that ends in .zip.");
    const struct problem_set *set = set_find(invocation->operands[1], error);
    struct grade_options options = grade_options_default(set, NULL);
    if (!set || !grading_options_read(invocation, &options, error))
        return false;
    if (options_need_gpu(&options))
        return fail(error, EXIT_USAGE,
                    "Gradescope has no GPU, so the key cannot give points for scale, and those "
                    "for speed need a card to estimate for, such as card = h100.");
    if (!gradescope_export(&options, option_text(invocation, "key"), output, error))
        return false;
    const char *warning = options_seed_warning(&options);
    if (warning)
        fprintf(stderr, "cs344: warning: %s\n", warning);
    return true;
}

static enum exit_code export_files(const struct invocation *invocation, GError **error)
{
    const char *what = invocation->operands[0], *output = option_text(invocation, "output");
    bool is_handout = g_str_equal(what, "handout");
    if (!is_handout && !g_str_equal(what, "gradescope")) {
        fail(error, EXIT_USAGE, "export makes a 'handout' or a 'gradescope' autograder, not '%s'.",
             what);
        return EXIT_USAGE;
    }
    if (!output || !*output) {
        fail(error, EXIT_USAGE, "export %s needs --output %s.", what,
             is_handout ? "DIR" : "OUT.zip");
        return EXIT_USAGE;
    }
    if (!(is_handout ? export_handout : export_gradescope)(invocation, output, error))
        return EXIT_CANNOT_GRADE;
    g_autofree char *shown = text_printable(output);
    printf(is_handout ? "Wrote the course, without its solutions, to %s\n"
                      : "Wrote %s. Upload it under Configure Autograder in Gradescope.\n",
           shown);
    return EXIT_PASSED;
}

const struct command export_command = {
    .name = "export",
    .operands = "handout|gradescope [SET...]",
    .min_operands = 1,
    .max_operands = MAX_SETS,
    .summary = "make a handout or a Gradescope autograder",
    .description =
        "handout writes the course for students to a new folder: the sets that you name, or\n"
        "all, with no solutions, gallery, tests or git history.\n\n"
        "gradescope writes a zip that grades one SET in the simulator, within the limits of\n"
        "Gradescope's default container. The key sets its time-out and what students see.",
    .examples = "cs344 export handout --output course\n"
                "cs344 export handout greyscale blur --no-hints --output week1\n"
                "cs344 export gradescope scan --key scan.key --output autograder.zip",
    .options =
        (const struct command_option[]){
            {"output", "PATH", "the folder or the zip to write"},
            {"no-hints", NULL, "leave the sets' hints out of a handout"},
            OPTION_KEY,
            {0},
        },
    .run = export_files,
};
