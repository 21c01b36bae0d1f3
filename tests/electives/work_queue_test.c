// What the comparison of work_queue makes of right answers and of known mistakes.
#include <glib.h>

#include "problem_sets/work_queue/reference_calc.h"
#include "tests/sets/trial.h"

enum { ROW_START, NEIGHBOURS, LEVEL = 4 };

static void expect(const char *case_name, int (*change)(int level), const char *pattern)
{
    struct trial trial = trial_start("work_queue", case_name, 1);
    int *level = trial.got[LEVEL];
    for (size_t node = 0; node < trial.call.arguments[LEVEL].count; node++)
        level[node] = change(level[node]);
    trial_expect_pattern(&trial, pattern);
}

static int leave_unreachable_poisoned(int level)
{
    return level < 0 ? (int)0xA5A5A5A5 : level;
}

static int count_from_one(int level)
{
    return level < 0 ? level : level + 1;
}

static int stop_after_two(int level)
{
    return level > 2 ? -1 : level;
}

static int halve(int level)
{
    return level < 0 ? level : level / 2;
}

static void test_all_cases(void **state)
{
    (void)state;
    check_all_cases("work_queue");
}

static void test_the_example_of_the_lesson(void **state)
{
    (void)state;
    struct trial trial = trial_start("work_queue", "tiny", 1);
    const unsigned row_start[] = {0, 2, 3, 5, 6, 8, 9, 9, 10};
    const unsigned neighbours[] = {1, 2, 3, 3, 4, 5, 0, 5, 6, 6};
    const int level[] = {0, 1, 1, 2, 2, 3, 4, -1};
    assert_memory_equal(trial.call.arguments[ROW_START].contents, row_start, sizeof row_start);
    assert_memory_equal(trial.call.arguments[NEIGHBOURS].contents, neighbours, sizeof neighbours);
    assert_memory_equal(trial.got[LEVEL], level, sizeof level);
    trial_expect_pass(&trial);
}

// The budget of a case rests on its bound on the levels.
static void test_graphs_are_valid_and_no_deeper_than_declared(void **state)
{
    (void)state;
    for (const struct test_case *test_case = set_find("work_queue", NULL)->cases; test_case->name;
         test_case++) {
        uint64_t seeds = test_case->size[0] > 5000 ? 2 : 50;
        for (uint64_t seed = 1; seed <= seeds && test_case->tier != TIER_SCALE; seed++) {
            struct trial trial = trial_start("work_queue", test_case->name, seed);
            const struct argument *neighbours = &trial.call.arguments[NEIGHBOURS];
            for (size_t edge = 0; edge < neighbours->count; edge++)
                assert_true(((const unsigned *)neighbours->contents)[edge] < test_case->size[0]);
            for (size_t node = 0; node < test_case->size[0]; node++)
                assert_true(((const int *)trial.got[LEVEL])[node] < (int)test_case->size[2]);
            trial_expect_pass(&trial);
        }
    }
}

static void test_wrong_levels(void **state)
{
    (void)state;
    expect("islands", leave_unreachable_poisoned, "unreachable_not_minus_one");
    expect("tiny", count_from_one, "levels_from_one");
    expect("deep", stop_after_two, "stopped_early");
    expect("grid", halve, NULL);
}

static void test_the_source_ignored(void **state)
{
    (void)state;
    struct trial trial = trial_start("work_queue", "grid", 1);
    const struct argument *arguments = trial.call.arguments;
    work_queue_reference(arguments[ROW_START].contents, arguments[NEIGHBOURS].contents,
                         arguments[LEVEL].count, 0, trial.got[LEVEL]);
    trial_expect_pattern(&trial, "source_ignored");
}

static void test_a_skipped_item(void **state)
{
    (void)state;
    struct trial trial = trial_start("work_queue", "size_257", 1);
    ((int *)trial.got[LEVEL])[514] = -1;
    trial_expect_pattern(&trial, "item_skipped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_all_cases),
        cmocka_unit_test(test_the_example_of_the_lesson),
        cmocka_unit_test(test_graphs_are_valid_and_no_deeper_than_declared),
        cmocka_unit_test(test_wrong_levels),
        cmocka_unit_test(test_the_source_ignored),
        cmocka_unit_test(test_a_skipped_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
