// cs344 start: gives the learner a copy of a skeleton.
#include <stdio.h>

#include "grader/cli/command.h"
#include "grader/grading/progress.h"
#include "grader/sets/files.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static enum exit_code start(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = set_find(invocation->operands[0], error);
    if (!set)
        return EXIT_USAGE;
    bool is_new;
    if (!student_file_create(set, &is_new, error))
        return EXIT_CANNOT_GRADE;
    g_autofree char *path = student_file(set);
    printf(is_new ? "Created %s\n" : "%s already exists, and is left as it is.\n", path);

    g_autofree char *lesson = set_lesson(set);
    g_autofree char *program = text_shell_word(program_name());
    g_autofree char *operand = text_shell_word(set->operand);
    if (lesson)
        printf("  read:  %s\n", lesson);
    printf("  check: %s grade %s\n", program, operand);
    return EXIT_PASSED;
}

const struct command start_command = {
    .name = "start",
    .operands = "SET",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "copy a set's skeleton to student/SET/",
    .description =
        "Copies the skeleton of SET to student/SET/student_func.cu, for you to fill in.\n"
        "A file that is already there is never overwritten.",
    .examples = "cs344 start scan\n"
                "cs344 start ps1",
    .run = start,
};
