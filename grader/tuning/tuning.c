#include "grader/tuning/tuning.h"

#include "grader/grading/estimate.h"
#include "grader/sets/code.h"
#include "grader/support/text.h"
#include "grader/tuning/conditions.h"
#include "grader/tuning/floors.h"
#include "grader/tuning/references.h"

// Takes over `last`.
static struct tuning *tuning_new(struct profile_report report, struct last_run last)
{
    struct tuning *tuning = g_new(struct tuning, 1);
    *tuning = (struct tuning){
        .report = report,
        .yardsticks = g_array_new(FALSE, FALSE, sizeof(struct yardstick)),
        .missing = g_array_new(FALSE, FALSE, sizeof(struct missing_yardstick)),
        .texts = g_string_chunk_new(256),
        .last = last,
    };
    struct yardstick yardstick = {"last run", last.summary, YARDSTICK_LAST_RUN, last.options};
    if (last.summary.microseconds > 0)
        g_array_append_val(tuning->yardsticks, yardstick);
    return tuning;
}

// `solution` may be NULL.
static struct tuning *complete(struct tuning *tuning, const struct profile_summary *solution)
{
    struct profile_report *report = &tuning->report;
    report->advice = tuning->advice = profile_advise(report->profile, solution);
    report->yardsticks = (const void *)tuning->yardsticks->data;
    report->yardstick_count = tuning->yardsticks->len;
    report->missing = (const void *)tuning->missing->data;
    report->missing_count = tuning->missing->len;
    report->last_kernels = tuning->last.kernels;
    return tuning;
}

static void add_reference(struct tuning *tuning, const struct reference *reference)
{
    if (reference->reason) {
        struct missing_yardstick missing = {
            reference->name, g_string_chunk_insert(tuning->texts, reference->reason)};
        g_array_append_val(tuning->missing, missing);
    } else if (reference->summary.microseconds > 0) {
        struct yardstick file = {reference->name, reference->summary, .kind = YARDSTICK_FILE};
        g_array_append_val(tuning->yardsticks, file);
    }
}

static struct tuning *tuning_of_case(const struct grade_options *options, const char *conditions,
                                     const struct result *result, const struct reference *found)
{
    const struct case_result *profiled = result->cases->pdata[0];
    struct tuning *tuning = tuning_new(
        (struct profile_report){&result->diagnosis, result->set->name,
                                profiled->test_case->description, profiled->profile,
                                .case_name = profiled->test_case->name},
        history_exchange(conditions, (const char *[]){options->file, NULL}, "", profiled->profile));
    for (unsigned i = 0; i < REFERENCE_COUNT; i++)
        add_reference(tuning, &found[i]);
    floors_add_for_case(tuning->yardsticks, tuning->texts, result->set, profiled->call,
                        options->profiled_card);
    const struct profile_summary *solution = &found[REFERENCE_SOLUTION].summary;
    return complete(tuning, solution->microseconds > 0 ? solution : NULL);
}

struct result *tuning_run_case(const struct lab *lab, const struct grade_options *base,
                               const struct card_model *card, struct tuning **tuning,
                               GError **error)
{
    *tuning = NULL;
    const struct test_case *test_case =
        base->only_case ? base->only_case : estimate_usual_case(base->set, base->file);
    struct supervision supervision = {lab->workspace, .cancellable = base->cancellable};
    if (!estimate_is_possible(base->set, test_case, card, error) ||
        !set_code_prepare(base->set, &supervision, error))
        return NULL;
    struct grade_options options = estimate_options(base, base->file, test_case, card);
    options.keep_calls = true; // for the floor
    options.measure_time = false;

    g_autofree char *conditions = conditions_of_case(lab, &options);
    struct references *references = references_start(lab, &options, conditions);
    struct result *result = grade_file(lab, &options, error);
    if (result && result_profile(result)) {
        struct reference found[REFERENCE_COUNT];
        references_finish(references, result, found);
        // A run that nobody sees must not become the last one.
        if (g_cancellable_set_error_if_cancelled(options.cancellable, error))
            g_clear_pointer(&result, result_free);
        else
            *tuning = tuning_of_case(&options, conditions, result, found);
        for (unsigned i = 0; i < REFERENCE_COUNT; i++)
            g_free(found[i].reason);
    }
    references_free(references);
    return result;
}

static char *options_in_words(const struct nvcc_line *line)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    nvcc_line_add_options(line, "o", list);
    g_auto(GStrv) words = g_strv_builder_end(list);
    g_autofree char *text = g_strjoinv(" ", words);
    return text_printable(text);
}

struct tuning *tuning_of_program(const struct check_options *options,
                                 const struct check_result *result)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    if (!result->profile || diagnosis->error || diagnosis_first_error(diagnosis))
        return NULL;
    g_autofree char *conditions = conditions_of_program(options, diagnosis->toolkit_version);
    g_autofree char *words = options_in_words(options->line);
    g_auto(GStrv) files = nvcc_line_files(options->line, false);
    struct tuning *tuning = tuning_new(
        (struct profile_report){diagnosis, "profile", "a whole program",
                                .profile = result->profile},
        history_exchange(conditions, (const char *const *)files, words, result->profile));
    floors_add_for_program(tuning->yardsticks, tuning->texts, result->profile);
    return complete(tuning, NULL);
}

void tuning_free(struct tuning *tuning)
{
    if (!tuning)
        return;
    g_array_unref(tuning->advice);
    g_array_unref(tuning->yardsticks);
    g_array_unref(tuning->missing);
    g_string_chunk_free(tuning->texts);
    last_run_clear(&tuning->last);
    g_free(tuning);
}
