#include "grader/verify/verify.h"

#include "grader/report/hints.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"

// A beginner's answer easily takes this many times the solution's instructions.
enum { ROOM_FACTOR = 4 };

G_GNUC_PRINTF(4, 5)
static void conclude(struct verification *verification, enum check check, enum check_status status,
                     const char *format, ...)
{
    va_list values;
    va_start(values, format);
    verification->checks[check].status = status;
    verification->checks[check].summary = g_strdup_vprintf(format, values);
    va_end(values);
}

// `*result` stays NULL if there is no such file.
static bool grade(const struct lab *lab, struct grade_options options, const char *path,
                  struct result **result, GError **error)
{
    g_autofree char *shown = path_for_display(path);
    options.file = shown;
    return !g_file_test(path, G_FILE_TEST_EXISTS) || (*result = grade_file(lab, &options, error));
}

static bool has_passed(const struct result *result)
{
    return result && result->diagnosis.verdict == VERDICT_PASS;
}

static void check_budget(struct verification *verification, const struct result *result)
{
    const struct case_result *tightest = NULL;
    double most = 0;
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        double share =
            one->budget ? (double)one->records.totals.warp_instructions / (double)one->budget : 0;
        if (finding_list_error(one->findings, FINDING_TIMEOUT))
            share = 1;
        tightest = share > most ? one : tightest;
        most = MAX(most, share);
    }
    bool has_room = most * ROOM_FACTOR <= 1;
    if (tightest && (has_passed(result) || !has_room))
        conclude(verification, CHECK_BUDGET, has_room ? CHECK_PASSED : CHECK_FAILED,
                 "the solution takes up to %.2g%% of it, in the case %s%s", MIN(100 * most, 99),
                 tightest->test_case->name,
                 has_room ? "" : ". Raise budget in [set] until that is a quarter or less");
}

// A second seed shows a tolerance that is met only by luck.
static bool check_solution(const struct lab *lab, struct grade_options options,
                           struct verification *verification, GError **error)
{
    g_autofree char *path = set_solution_file(options.set, "solution.cu");
    struct result *first = NULL, *second = NULL;
    if (!grade(lab, options, path, &first, error))
        return false;
    if (!first) {
        conclude(verification, CHECK_SOLUTION, CHECK_FAILED, "there is no solution.cu");
        return true;
    }
    check_budget(verification, first);
    options.seed++;
    bool has_run = !has_passed(first) || grade(lab, options, path, &second, error);
    g_autofree char *method = method_summary(first);
    if (has_passed(second) && first->method.status != CASE_SKIPPED)
        conclude(verification, CHECK_SOLUTION, CHECK_PASSED, "it passes with two seeds; %s",
                 method);
    else if (has_passed(second))
        conclude(verification, CHECK_SOLUTION, CHECK_PASSED, "it passes with two seeds");
    else
        conclude(verification, CHECK_SOLUTION, CHECK_FAILED, "it does not pass%s",
                 second ? " with another seed" : "");
    if (!has_passed(second))
        verification->evidence = second ? g_steal_pointer(&second) : g_steal_pointer(&first);
    result_free(first);
    result_free(second);
    return has_run;
}

static bool check_skeleton(const struct lab *lab, const struct grade_options *options,
                           struct verification *verification, GError **error)
{
    g_autofree char *path = set_file(options->set, "student_func.cu");
    struct result *result = NULL;
    if (!grade(lab, *options, path, &result, error))
        return false;
    if (!result) {
        conclude(verification, CHECK_SKELETON, CHECK_FAILED, "there is no student_func.cu");
    } else if (result->cases->len == 0 || result->diagnosis.verdict == VERDICT_ERROR) {
        conclude(verification, CHECK_SKELETON, CHECK_FAILED, "it does not %s",
                 result->cases->len ? "run in the simulator" : "compile");
        if (!verification->evidence)
            verification->evidence = g_steal_pointer(&result);
    } else {
        conclude(verification, CHECK_SKELETON,
                 has_passed(result)                      ? CHECK_FAILED
                 : 2 * result->score < result->max_score ? CHECK_PASSED
                                                         : CHECK_WARNED,
                 "it %s, with %g of %g points", has_passed(result) ? "passes as it is" : "fails",
                 result->score, result->max_score);
    }
    result_free(result);
    return true;
}

static void check_lesson(struct verification *verification)
{
    g_autofree char *lesson = set_lesson(verification->set);
    g_autoptr(GPtrArray) hints = hints_read(verification->set, NULL);
    conclude(verification, CHECK_LESSON, lesson ? CHECK_PASSED : CHECK_WARNED, "%s, and %u hint%s",
             lesson ? "README.md" : "there is no README.md", hints ? hints->len : 0,
             hints && hints->len == 1 ? "" : "s");
}

static bool check_mistakes(const struct lab *lab, const struct grade_options *options,
                           unsigned wanted, struct verification *verification, GError **error)
{
    g_autofree char *path = set_solution_file(options->set, "solution.cu");
    struct source *solution = set_read_source(options->set, path, NULL, error);
    bool has_run = solution && plant_mistakes(lab, options, solution, wanted, verification, error);
    g_clear_pointer(&solution, source_unref);
    conclude(verification, CHECK_MISTAKES,
             verification->survivors->len ? CHECK_WARNED : CHECK_PASSED,
             "the cases catch %u of %u that were planted in the solution", verification->caught,
             verification->planted);
    return has_run;
}

bool verify_set(const struct lab *lab, const struct grade_options *options, unsigned planted,
                struct verification *verification, GError **error)
{
    *verification = (struct verification){
        options->set, .survivors = g_array_new(FALSE, FALSE, sizeof(struct survivor))};
    check_lesson(verification);
    return check_solution(lab, *options, verification, error) &&
           check_skeleton(lab, options, verification, error) &&
           (planted == 0 || verification->checks[CHECK_SOLUTION].status != CHECK_PASSED ||
            check_mistakes(lab, options, planted, verification, error));
}

void verification_clear(struct verification *verification)
{
    for (enum check check = 0; check < CHECK_COUNT; check++)
        g_free(verification->checks[check].summary);
    for (unsigned i = 0; i < verification->survivors->len; i++)
        g_free(g_array_index(verification->survivors, struct survivor, i).change);
    g_array_unref(verification->survivors);
    result_free(verification->evidence);
}

bool verification_is_sound(const struct verification *verification)
{
    for (enum check check = 0; check < CHECK_COUNT; check++)
        if (verification->checks[check].status == CHECK_FAILED)
            return false;
    return true;
}
