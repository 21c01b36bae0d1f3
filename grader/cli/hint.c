// cs344 hint: reveals a set's hints one at a time.
#include "grader/cli/command.h"
#include "grader/grading/progress.h"
#include "grader/report/hints.h"
#include "grader/sets/files.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static void print_hints(const GPtrArray *hints, unsigned first, unsigned last)
{
    for (unsigned number = first; number <= last; number++) {
        hint_print(stdout, hints, number);
        putchar('\n');
    }
}

static void print_way_on(const struct problem_set *set, bool has_more)
{
    g_autofree char *program = text_shell_word(program_name());
    g_autofree char *lesson = set_lesson(set);
    g_autofree char *operand = text_shell_word(set->operand);
    if (has_more)
        printf("Still stuck? %s hint %s gives the next one.\n", program, operand);
    else if (lesson)
        printf("There are no more hints. The lesson lists the usual traps: %s\n", lesson);
}

static enum exit_code hint(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    if (!set)
        return EXIT_USAGE;
    bool wants_again = option_given(invocation, "again"),
         wants_all = option_given(invocation, "all");
    bool wants_reset = option_given(invocation, "reset");
    if (wants_again + wants_all + wants_reset > 1) {
        fail(error, EXIT_USAGE, "give only one of --again, --all and --reset.");
        return EXIT_USAGE;
    }
    g_autofree char *absence = hints_absence(set);
    if (absence) {
        puts(absence);
        return EXIT_PASSED;
    }
    g_autoptr(GPtrArray) hints = hints_read(set, error);
    unsigned seen = 0;
    if (!hints || (!wants_all && !progress_read_hints(set, &seen, error)))
        return EXIT_CANNOT_GRADE;

    if (wants_reset) {
        if (seen > 0 && !progress_record_hints(set, 0, error))
            return EXIT_CANNOT_GRADE;
        printf("The next hint for %s will be the first.\n", set->name);
        return EXIT_PASSED;
    }

    bool reveals = !wants_all && !wants_again && seen < hints->len;
    unsigned last = wants_all ? hints->len : MIN(seen + reveals, hints->len);
    if (last == 0)
        puts("You have not had a hint for this set yet.");
    print_hints(hints, reveals ? last : 1, last);
    if (reveals && !progress_record_hints(set, last, error)) {
        g_prefix_error(error,
                       "your place in the hints was not saved, so use --all for the others: ");
        return EXIT_CANNOT_GRADE;
    }
    print_way_on(set, last < hints->len);
    return EXIT_PASSED;
}

const struct command hint_command = {
    .name = "hint",
    .operands = "SET",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "reveal the next hint for a set",
    .description =
        "Shows one more hint each time, from a nudge to an outline of the solution, and\n"
        "remembers how far you are. After the last one, it shows them all.",
    .examples = "cs344 hint scan\n"
                "cs344 hint scan --again",
    .options =
        (const struct command_option[]){
            {"again", NULL, "show the hints that you have had, and no new one"},
            {"all", NULL, "show every hint, and remember nothing"},
            {"reset", NULL, "start again from the first hint"},
            {0},
        },
    .run = hint,
};
