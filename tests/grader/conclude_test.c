// Scores, verdicts and the order of findings, on made-up outcomes. This reaches what a machine
// without a GPU cannot: two back ends that disagree.
#include "tests/grader/testing.h"

#include "grader/grading/conclude.h"
#include "grader/grading/judge.h"

enum { SMALL, MIDDLE, LARGE, COURSE, SCALE };

static const struct test_case cases[] = {
    {"small", TIER_EDGE, "1", .size = {1}},  {"middle", TIER_EDGE, "2", .size = {2}},
    {"large", TIER_EDGE, "3", .size = {3}},  {"course", TIER_COURSE, "4", .size = {4}},
    {"scale", TIER_SCALE, "5", .size = {5}},
};

static uint64_t work(const struct test_case *test_case)
{
    return test_case->size[0];
}

static const struct problem_set set = {.name = "made_up", .work = work};

static void add_passes(struct result *result, enum backend backend, int last)
{
    for (int i = 0; i <= last; i++) {
        struct case_result *one = case_result_new(&cases[i], backend);
        one->output_is_right = true;
        g_ptr_array_add(result->cases, one);
    }
}

// All passes: first in the simulator, and from index ON_GPU on a GPU.
enum { ON_GPU = COURSE + 1 };
static struct result *passing_result(bool has_gpu)
{
    struct result *result = result_new(&set, "file.cu", 1);
    result->diagnosis.was_simulated = true;
    add_passes(result, BACKEND_SIMULATOR, COURSE);
    if (has_gpu) {
        result->diagnosis.gpu_name = g_strdup("card");
        add_passes(result, BACKEND_GPU, SCALE);
    }
    return result;
}

static struct finding *add(struct result *result, int index, enum finding_kind kind,
                           const char *cause)
{
    struct case_result *one = result->cases->pdata[index];
    struct finding *finding = finding_new(kind, "%s", cause);
    finding->case_name = one->test_case->name;
    finding->backend = one->backend;
    one->output_is_right &= kind != FINDING_MISMATCH && kind != FINDING_UNSUPPORTED;
    g_ptr_array_add(one->findings, finding);
    case_result_settle(one);
    return finding;
}

// `causes` are those of the findings that are shown, in order. Frees the result.
static void expect(struct result *result, enum verdict verdict, double score, const char *causes)
{
    struct grade_options options = grade_options_default(&set, "file.cu");
    result_conclude(result, &options);
    g_autoptr(GString) shown = g_string_new("");
    for (unsigned i = 0; i < result->diagnosis.findings->len; i++)
        g_string_append(shown, ((struct finding *)result->diagnosis.findings->pdata[i])->cause);
    assert_string_equal(shown->str, causes);
    assert_int_equal(result->diagnosis.verdict, verdict);
    assert_float_equal(result->score, score, 1e-6);
    result_free(result);
}

TEST(tiers_go_by_output_and_safety_by_findings)
{
    expect(passing_result(false), VERDICT_PASS, 100, "");

    struct result *result = passing_result(false);
    add(result, SMALL, FINDING_MISMATCH, "a");
    expect(result, VERDICT_FAIL, 90, "a");

    result = passing_result(false);
    add(result, SMALL, FINDING_RACE, "a");
    expect(result, VERDICT_FAIL, 80, "a");

    result = passing_result(false);
    add(result, COURSE, FINDING_MISMATCH, "a");
    expect(result, VERDICT_FAIL, 30, "a");

    result = passing_result(false);
    add(result, COURSE, FINDING_LIBRARY_USE, "a");
    expect(result, VERDICT_FAIL, 0, "a");
}

TEST(root_causes_come_first_and_once)
{
    struct result *result = passing_result(false);
    add(result, SMALL, FINDING_LEAK, "f")->is_error = false;
    add(result, SMALL, FINDING_MISMATCH, "e");
    add(result, MIDDLE, FINDING_USE_AFTER_FREE, "c");
    add(result, MIDDLE, FINDING_OUT_OF_BOUNDS, "d");
    add(result, MIDDLE, FINDING_CRASH, "an echo");
    add(result, LARGE, FINDING_RACE, "b");
    add(result, COURSE, FINDING_RACE, "b");
    add(result, COURSE, FINDING_LAUNCH_FAILURE, "a");
    expect(result, VERDICT_FAIL, 70, "abcdef");
}

TEST(a_stray_index_comes_before_its_collisions)
{
    static struct source_file file = {.line_count = 9};
    for (unsigned line = 1; line <= 2; line++) {
        struct result *result = passing_result(false);
        finding_locate(add(result, SMALL, FINDING_OUT_OF_BOUNDS, "a"), &file, line, NULL);
        struct finding *race = add(result, LARGE, FINDING_RACE, "b");
        finding_locate(race, &file, 1, NULL);
        race->indices_collide = true;
        expect(result, VERDICT_FAIL, 80, line == 1 ? "ab" : "ba");
    }
}

TEST(a_pattern_that_other_cases_contradict_is_dropped)
{
    for (int last = LARGE; last <= SCALE; last += SCALE - LARGE) {
        struct result *result = passing_result(true);
        add(result, ON_GPU + SMALL, FINDING_MISMATCH, "named")->pattern = "named";
        for (int i = MIDDLE; i <= last; i++)
            add(result, ON_GPU + i, FINDING_MISMATCH, "bare");
        expect(result, VERDICT_FAIL, 100, last == SCALE ? "bare" : "named");
    }
}

TEST(a_gpu_can_fail_the_verdict_but_not_the_score)
{
    struct result *result = passing_result(true);
    add(result, ON_GPU + SCALE, FINDING_MISMATCH, "a");
    add(result, ON_GPU + SMALL, FINDING_OUT_OF_BOUNDS, "b");
    expect(result, VERDICT_FAIL, 100, "ba");
}

TEST(a_gpu_does_not_repeat_the_simulator)
{
    struct result *result = passing_result(true);
    add(result, SMALL, FINDING_HOST_POINTER, "a");
    add(result, ON_GPU + SMALL, FINDING_OUT_OF_BOUNDS, "at the launch");
    expect(result, VERDICT_FAIL, 80, "a");
}

TEST(unsupported_is_an_error_unless_a_gpu_graded)
{
    struct result *result = passing_result(false);
    add(result, COURSE, FINDING_UNSUPPORTED, "a");
    expect(result, VERDICT_ERROR, 30, "a");

    result = passing_result(true);
    add(result, COURSE, FINDING_UNSUPPORTED, "a")->is_error = false;
    expect(result, VERDICT_PASS, 100, "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiers_go_by_output_and_safety_by_findings),
        cmocka_unit_test(root_causes_come_first_and_once),
        cmocka_unit_test(a_stray_index_comes_before_its_collisions),
        cmocka_unit_test(a_pattern_that_other_cases_contradict_is_dropped),
        cmocka_unit_test(a_gpu_can_fail_the_verdict_but_not_the_score),
        cmocka_unit_test(a_gpu_does_not_repeat_the_simulator),
        cmocka_unit_test(unsupported_is_an_error_unless_a_gpu_graded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
