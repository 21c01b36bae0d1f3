// cs344 list: the sets in course order, with the learner's progress; or the cases of one set.
#include "grader/cli/grading_options.h"
#include "grader/grading/progress.h"
#include "grader/report/course.h"
#include "grader/report/json.h"
#include "grader/sets/registry.h"

static json_t *cases_to_json(const struct problem_set *set)
{
    json_t *cases = json_array();
    for (const struct test_case *one = set->cases; one->name; one++)
        json_array_append_new(cases, json_pack("{ss ss ss}", "name", one->name, "tier",
                                               part_name((enum part)one->tier), "description",
                                               one->description));
    return cases;
}

static json_t *set_to_json(const struct problem_set *set, const struct progress *progress)
{
    static const char *const states[] = {"not_started", "started", "failed", "passed"};
    bool is_graded = progress->state >= PROGRESS_FAILED;
    return json_pack("{ss ss? ss sb ss ss sb so? so}", "name", set->name, "alias", set->alias,
                     "title", set->title, "elective", set->elective, "track", course_track(set),
                     "progress", states[progress->state], "changed", progress->has_changed, "score",
                     is_graded ? json_points(progress->score) : NULL, "cases", cases_to_json(set));
}

// `only` may be NULL.
static bool print_json(const struct problem_set *only, GError **error)
{
    json_auto_t *sets = json_array();
    const struct problem_set *const alone[] = {only, NULL};
    const struct problem_set *const *set = only ? alone : course_sets(error);
    if (!set)
        return false;
    for (; *set; set++) {
        struct progress progress;
        if (!progress_read(*set, &progress, error))
            return false;
        json_array_append_new(sets, set_to_json(*set, &progress));
    }
    json_print(json_pack("{si sO}", "format", 1, "sets", sets), stdout);
    return true;
}

static enum exit_code list(const struct invocation *invocation, GError **error)
{
    const struct problem_set *set = NULL;
    if (invocation->operand_count > 0 && !(set = set_find(invocation->operands[0], error)))
        return EXIT_USAGE;
    if (option_given(invocation, "json"))
        return print_json(set, error) ? EXIT_PASSED : EXIT_CANNOT_GRADE;
    if (!set)
        return course_print(stdout, error) ? EXIT_PASSED : EXIT_CANNOT_GRADE;

    printf("%s: %s\n", set->name, set->title);
    for (const struct test_case *one = set->cases; one->name; one++)
        printf("  %-20s %-7s %s\n", one->name, part_name((enum part)one->tier), one->description);
    return EXIT_PASSED;
}

const struct command list_command = {
    .name = "list",
    .operands = "[SET]",
    .max_operands = 1,
    .summary = "show the problem sets and your progress",
    .description =
        "Lists the problem sets, track by track, each with the last grade of your file in\n"
        "student/, and says if the file has changed since. With SET, lists its cases.",
    .examples = "cs344 list\n"
                "cs344 list scan",
    .options = (const struct command_option[]){OPTION_JSON, {0}},
    .run = list,
};
