// Grades one submission inside Gradescope's container. At its time-out Gradescope gives 0, whatever
// has been written, so the grading has a deadline before that.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grader/classroom/choice.h"
#include "grader/classroom/classroom.h"
#include "grader/classroom/sandbox.h"
#include "grader/classroom/speed.h"
#include "grader/classroom/speed_estimate.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// What is kept back from the time-out, for the container's start and for writing the results.
enum { SPARE_PERCENT = 10, LEAST_SPARE_SECONDS = 4 };

static const enum part scored_parts[] = {PART_COURSE, PART_EDGE, PART_SAFETY};

struct autograder {
    struct grade_options options;
    const char *output;
    int64_t start_time;
};

// Takes `tests`.
static bool write_results(const struct autograder *autograder, double score, const char *text,
                          json_t *tests, GError **error)
{
    const struct gradescope_rule *rule = &autograder->options.gradescope;
    size_t index;
    json_t *test;
    json_array_foreach(tests, index, test)
        json_object_set_new(test, "visibility", json_string(rule->tests_visibility));
    g_autofree char *printable = text_printable(text);
    json_auto_t *results =
        json_pack("{so sI ss ss ss ss so}", "score", json_points(score), "execution_time",
                  (json_int_t)((g_get_monotonic_time() - autograder->start_time) / G_USEC_PER_SEC),
                  "output", printable, "output_format", "text", "visibility", rule->visibility,
                  "stdout_visibility", rule->stdout_visibility, "tests", tests);
    g_autofree char *json = json_dumps(results, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    return file_write(autograder->output, json, strlen(json), error);
}

static bool write_refusal(const struct autograder *autograder, const char *reason,
                          const char *advice, GError **error)
{
    g_autofree char *text = g_strdup_printf("Not graded: %s\n%s", reason, advice);
    return write_results(autograder, 0, text, json_array(), error);
}

static void add_test(json_t *tests, const char *name, double points, double weight, bool has_passed,
                     const char *text)
{
    g_autofree char *number = g_strdup_printf("%zu", json_array_size(tests) + 1);
    g_autofree char *printable = text_printable(text);
    json_array_append_new(tests,
                          json_pack("{ss ss so so ss ss ss}", "name", name, "number", number,
                                    "score", json_points(points), "max_score", json_points(weight),
                                    "status", has_passed && points == weight ? "passed" : "failed",
                                    "output", printable, "output_format", "text"));
}

// Their scores add up to the result's.
static json_t *make_tests(const struct result *result)
{
    json_t *tests = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(scored_parts); i++) {
        const struct part_result *part = &result->parts[scored_parts[i]];
        g_autofree char *summary = part_summary(result, scored_parts[i]);
        add_test(tests, part_name(scored_parts[i]), part->points, part->weight,
                 part->status == CASE_PASSED, summary);
    }
    const struct method_result *method = &result->method;
    g_autofree char *summary = method_summary(result);
    if (method->weight > 0)
        add_test(tests, "method", method->points, method->weight, true, summary);
    const struct speed_result *speed = &result->speed;
    if (speed->weight > 0)
        add_test(tests, "speed", speed->points, speed->weight, true, speed->summary);
    for (unsigned i = 0; i < result->deductions->len; i++) {
        const struct deduction *deduction = &g_array_index(result->deductions, struct deduction, i);
        g_autofree char *name = g_strconcat("deduction: ", deduction->name, NULL);
        add_test(tests, name, -deduction->points, 0, false, deduction->message);
    }
    return tests;
}

static bool write_final(const struct autograder *autograder, const struct result *result,
                        const struct choice *choice, GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (unsigned i = 0; i < choice->guesses->len; i++)
        g_string_append_printf(notes, "A guess: %s\n", (char *)choice->guesses->pdata[i]);
    if (*choice->note)
        g_string_append_printf(notes, "Note: %s.\n", choice->note);
    g_autofree char *report = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&report, &bytes);
    fputs(notes->str, stream);
    terminal_report(stream, result, false);
    bool is_graded = result->diagnosis.verdict != VERDICT_ERROR;
    if (!is_graded)
        fputs("This is not your fault. Ask your instructor to grade it on a GPU.\n", stream);
    fclose(stream);
    fputs(report, stdout);
    if (!is_graded)
        return write_results(autograder, 0, report, json_array(), error);

    json_t *tests = make_tests(result);
    // The report tells all that the tests do. That a file does not compile is no secret.
    if (g_str_equal(autograder->options.gradescope.tests_visibility, "visible") ||
        result->cases->len == 0)
        return write_results(autograder, result->score, report, tests, error);
    add_test(tests, "report", 0, 0, result->diagnosis.verdict == VERDICT_PASS, report);
    g_autofree char *receipt = g_strdup_printf(
        "%s compiles, and has been graded. Your instructor decides when the result is shown.\n%s",
        result->diagnosis.file, notes->str);
    return write_results(autograder, result->score, receipt, tests, error);
}

static bool grade_choice(struct autograder *autograder, const struct lab *lab,
                         const struct choice *choice, GError **error)
{
    if (!choice->file)
        return write_refusal(autograder, choice->problem, "Upload one file, student_func.cu.",
                             error);
    g_auto(GStrv) sandbox = sandbox_open_as_other_user(lab, error);
    g_autofree char *file = g_build_filename(choice->folder, choice->file, NULL);
    struct grade_options options = autograder->options;
    options.file = file;
    options.boundary = choice->folder;
    options.sandbox = (const char *const *)sandbox;
    struct result *result = sandbox ? grade_with_speed(lab, &options, error) : NULL;
    bool is_done = result && write_final(autograder, result, choice, error);
    result_free(result);
    return is_done;
}

static bool grade_folder(struct autograder *autograder, const struct lab *lab, const char *folder,
                         GError **error)
{
    g_autoptr(GPtrArray) uploads = uploads_read(folder, NULL, error);
    g_autofree char *copy = uploads ? workspace_make_folder(lab->workspace, error) : NULL;
    if (!copy)
        return false;
    struct student *student = student_from_uploads(uploads);
    struct choice choice;
    bool is_done = choice_make(&choice, student, autograder->options.set, copy, error) &&
                   grade_choice(autograder, lab, &choice, error);
    choice_clear(&choice);
    student_free(student);
    return is_done;
}

static void give_up(int signal)
{
    (void)signal;
    _exit(EXIT_PASSED);
}

// The deadline stops compilers and workers. For a step of our own that outlasts it, such as reading
// a huge upload, an alarm ends the program, and the results that were written last stand.
static void set_deadline(struct autograder *autograder)
{
    double seconds = 60 * autograder->options.gradescope.timeout_minutes;
    double spare = MAX(seconds * SPARE_PERCENT / 100, LEAST_SPARE_SECONDS);
    autograder->options.deadline =
        autograder->start_time + (int64_t)((seconds - spare) * G_USEC_PER_SEC);
    signal(SIGALRM, give_up);
    alarm((unsigned)(seconds - spare / 4));
}

static void recall_solution(struct grade_options *options, const char *key_file)
{
    g_autofree char *folder = g_path_get_dirname(key_file);
    g_autofree char *store = g_build_filename(folder, SPEED_STORE, NULL);
    speed_store_recall(options, "", store);
}

bool gradescope_grade(const struct grade_options *options, const char *key_file, const char *folder,
                      const char *output, GError **error)
{
    struct autograder autograder = {*options, output, g_get_monotonic_time()};
    const char *advice = "Please tell your instructor.";
    if (!write_refusal(&autograder, "the autograder ran out of time or memory.",
                       "Upload only your source files. If you did, please tell your instructor.",
                       error))
        return false;
    set_deadline(&autograder);
    if (speed_is_estimated(&options->speed))
        recall_solution(&autograder.options, key_file);
    struct lab *lab = lab_open(error);
    bool is_done = lab && grade_folder(&autograder, lab, folder, error);
    lab_close(lab);
    if (!is_done)
        write_refusal(&autograder, (*error)->message, advice, NULL);
    return is_done;
}
