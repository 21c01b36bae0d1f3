// Builds a submission, and knows the student's names for what the set hands over.
#include "grader/grading/submission.h"

#include "grader/declaration/declaration.h"
#include "grader/diagnosis/build_errors.h"
#include "grader/sets/steps.h"

static GArray *find_entry_points(const struct problem_set *set, const struct source *source)
{
    GArray *definitions = g_array_new(FALSE, FALSE, sizeof(struct definition));
    g_array_set_clear_func(definitions, (GDestroyNotify)definition_clear);
    for (const struct entry_point *entry = set->entry_points; entry->name; entry++) {
        struct definition definition = definition_find(source, entry->name);
        g_array_append_val(definitions, definition);
    }
    return definitions;
}

static bool survey_with(const struct submission *submission, struct survey *survey,
                        const struct supervision *supervision, GError **error)
{
    const struct executable *executable = &submission->executable;
    struct build_request request = {executable->toolkit, submission->adapter,
                                    .source = executable->source};
    return survey_submission(survey, &request, supervision, error);
}

static void survey_ahead(const void *submission, const struct supervision *supervision)
{
    survey_with(submission, &(struct survey){0}, supervision, NULL);
}

struct submission *submission_build(const struct lab *lab, const struct grade_options *options,
                                    const struct source *source, const struct device *device,
                                    enum optimisation optimisation, GError **error)
{
    struct submission *submission = g_new(struct submission, 1);
    *submission = (struct submission){lab, options, .adapter = set_adapter(options->set, source),
                                      .entry_points = find_entry_points(options->set, source)};
    if (options->profiled_card && !device) {
        // From 9.0 on, a file may turn to what the simulator lacks.
        unsigned capability = card_model_capability(options->profiled_card);
        submission->adapter.card =
            MAX(submission->adapter.card,
                capability >= LARGE_CAPABILITY ? PORTABLE_CAPABILITY : capability);
        submission->adapter.estimated_for = capability;
    }
    struct executable *executable = &submission->executable;
    executable_start(
        executable, &lab->toolkit,
        (struct supervision){lab->workspace, options->cancellable, .sandbox = options->sandbox},
        source, device ? BACKEND_GPU : BACKEND_SIMULATOR);

    bool has_spare_core = options->jobs > 1;
    if (has_spare_core && !device && optimisation == OPTIMISED)
        submission->survey_ahead = side_job_new(survey_ahead, submission, &executable->supervision);
    struct build_request request = {
        &lab->toolkit,  submission->adapter,     source, device, optimisation,
        has_spare_core, submission->survey_ahead};
    bool has_run = build_worker(&executable->build, &request, &executable->supervision, error);
    if (has_run && executable->build.state != BUILD_COMPILE_FAILED)
        submission_check_entry_points(submission);
    if (has_run && build_errors_explain(executable, error))
        return submission;
    submission_free(submission);
    return NULL;
}

void submission_free(struct submission *submission)
{
    if (!submission)
        return;
    side_job_free(submission->survey_ahead);
    executable_clear(&submission->executable);
    g_array_unref(submission->entry_points);
    g_free(submission->adapter.code);
    g_free(submission);
}

bool submission_survey(const struct submission *submission, struct survey *survey, GError **error)
{
    side_job_wait(submission->survey_ahead);
    return survey_with(submission, survey, &submission->executable.supervision, error);
}

// Which of an entry point's parameters is that argument, or -1.
static int position_in(const struct problem_set *set, unsigned entry, unsigned index)
{
    if (!set->declaration)
        return (int)index - (int)set->entry_points[entry].first_argument;
    const struct signature *signature = &set->declaration->entries[entry];
    const struct parameter *parameter = signature_parameter(signature, index);
    return parameter ? (int)(parameter - signature->parameters) : -1;
}

static unsigned entry_point_of(const struct problem_set *set, const struct test_case *test_case,
                               unsigned index)
{
    unsigned best = 0;
    for (unsigned i = 1; set->entry_points[i].name; i++) {
        const struct entry_point *entry = &set->entry_points[i];
        bool is_better = !entry->optional && entry->first_argument <= index &&
                         entry->first_argument > set->entry_points[best].first_argument;
        if (test_case->entry_point)
            is_better = g_str_equal(test_case->entry_point, entry->name);
        else if (set->declaration && index == MAX_ARGUMENTS)
            is_better = set->declaration->entries[i].count > set->declaration->entries[best].count;
        else if (set->declaration)
            is_better = position_in(set, best, index) < 0 && position_in(set, i, index) >= 0;
        best = is_better ? i : best;
    }
    return best;
}

const struct definition *submission_entry_point(const struct submission *submission,
                                                const struct test_case *test_case, unsigned index)
{
    return &g_array_index(submission->entry_points, struct definition,
                          entry_point_of(submission->options->set, test_case, index));
}

const char *submission_argument_name(const struct submission *submission, const struct call *call,
                                     unsigned index)
{
    const struct problem_set *set = submission->options->set;
    unsigned entry = entry_point_of(set, call->test_case, index);
    int position = position_in(set, entry, index);
    char **names = g_array_index(submission->entry_points, struct definition, entry).parameters;
    return names && position >= 0 && position < (int)g_strv_length(names) && *names[position]
               ? names[position]
               : call->arguments[index].name;
}
