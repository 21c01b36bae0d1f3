// Grades one submission inside Gradescope's container. Gradescope may end it at any moment, so
// results.json is rewritten after every case, with the points that are certain by then.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/classroom/choice.h"
#include "grader/classroom/classroom.h"
#include "grader/classroom/sandbox.h"
#include "grader/grading/judge.h"
#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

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
    g_autofree char *printable = text_printable(text);
    json_auto_t *results =
        json_pack("{so sI ss ss ss ss so}", "score", json_points(score), "execution_time",
                  (json_int_t)((g_get_monotonic_time() - autograder->start_time) / G_USEC_PER_SEC),
                  "output", printable, "output_format", "text", "visibility", "visible",
                  "stdout_visibility", "hidden", "tests", tests);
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
    json_array_append_new(
        tests, json_pack("{ss ss so so ss ss ss ss}", "name", name, "number", number, "score",
                         json_points(points), "max_score", json_points(weight), "status",
                         has_passed && points == weight ? "passed" : "failed", "output", text,
                         "output_format", "text", "visibility", "visible"));
}

static void add_part(json_t *tests, const struct result *result, enum part part, double points,
                     const char *text)
{
    const struct part_result *tally = &result->parts[part];
    add_test(tests, part_name(part), points, tally->weight, tally->status == CASE_PASSED, text);
}

// As if every case that has not run were wrong.
static double points_so_far(const struct result *result, enum part part)
{
    bool is_own_work = false;
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        is_own_work |= one->test_case->judges_gpu_work && case_shows_gpu_work(one);
    }
    unsigned count = 0;
    for (const struct test_case *known = result->set->cases; known->name; known++)
        count += (enum part)known->tier == part;
    const struct part_result *tally = &result->parts[part];
    if (!is_own_work || count == 0 || (part == PART_COURSE && tally->case_count < count))
        return 0;
    return floor(10 * tally->points * tally->case_count / count + 1e-9) / 10;
}

static void write_progress(const char *step, const struct result *so_far, void *context)
{
    json_t *tests = json_array();
    double score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(scored_parts); i++) {
        double points = points_so_far(so_far, scored_parts[i]);
        add_part(tests, so_far, scored_parts[i], points, "grading did not finish");
        score += points;
    }
    g_autofree char *text = g_strdup_printf(
        "The autograder ran out of time or memory while %s.\nOnly what had passed by then counts. "
        "Check your file with './cs344 grade %s'.",
        step, so_far->set->name);
    write_results(context, score, text, tests, NULL);
}

static bool write_final(const struct autograder *autograder, const struct result *result,
                        const char *note, GError **error)
{
    g_autofree char *report = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&report, &bytes);
    if (*note)
        fprintf(stream, "Note: %s.\n", note);
    terminal_report(stream, result, false);
    bool is_graded = result->diagnosis.verdict != VERDICT_ERROR;
    if (!is_graded)
        fputs("This is not your fault. Ask your instructor to grade it on a GPU.\n", stream);
    fclose(stream);

    json_t *tests = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(scored_parts) && is_graded; i++) {
        g_autofree char *summary = part_summary(result, scored_parts[i]);
        add_part(tests, result, scored_parts[i], result->parts[scored_parts[i]].points, summary);
    }
    const struct method_result *method = &result->method;
    g_autofree char *summary = method_summary(result);
    if (is_graded && method->weight > 0)
        add_test(tests, "method", method->points, method->weight, true, summary);
    return write_results(autograder, is_graded ? result->score : 0, report, tests, error);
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
    options.on_progress = write_progress;
    options.context = autograder;
    struct result *result = sandbox ? grade_file(lab, &options, error) : NULL;
    bool is_done = result && write_final(autograder, result, choice->note, error);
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

bool gradescope_grade(const struct grade_options *options, const char *folder, const char *output,
                      GError **error)
{
    struct autograder autograder = {*options, output, g_get_monotonic_time()};
    const char *advice = "Please tell your instructor.";
    if (!write_refusal(&autograder, "the autograder was stopped before it could begin.", advice,
                       error))
        return false;
    struct lab *lab = lab_open(error);
    bool is_done = lab && grade_folder(&autograder, lab, folder, error);
    lab_close(lab);
    if (!is_done)
        write_refusal(&autograder, (*error)->message, advice, NULL);
    return is_done;
}
