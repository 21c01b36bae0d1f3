#include "grader/tuning/references.h"

#include <stdatomic.h>

#include "grader/grading/estimate.h"
#include "grader/grading/submission.h"
#include "grader/sets/files.h"
#include "grader/support/text.h"
#include "grader/tuning/conditions.h"
#include "grader/tuning/stored.h"

struct task {
    struct reference reference;
    struct source *source; // NULL if the set lacks the file
    char *key;
    bool is_students;     // the file that is being profiled has the same text
    atomic_bool is_taken; // by a thread, or there is nothing to do
};

struct references {
    const struct lab *lab;
    const struct grade_options *options;
    struct task tasks[REFERENCE_COUNT];
    struct side_job *helpers[REFERENCE_COUNT];
};

static bool fetch(struct task *task)
{
    json_auto_t *entry = stored_fetch(task->key);
    const char *reason = json_string_value(json_object_get(entry, "reason"));
    task->reference.reason = reason ? text_printable(reason) : NULL;
    return reason || summary_from_json(entry, &task->reference.summary);
}

// A student reads the reason, so it never quotes the file. It is kept if it would only come again.
static void give_up(struct task *task, const GPtrArray *findings, const char *reason,
                    bool is_lasting)
{
    task->reference.reason = g_strdup(
        finding_list_error(findings, FINDING_UNSUPPORTED) ? "the simulator cannot run it" : reason);
    if (is_lasting)
        stored_keep(task->key, json_pack("{ss}", "reason", task->reference.reason));
}

static void judge(struct task *task, const struct case_result *run)
{
    if (run->output_is_right && run->profile) {
        task->reference.summary = profile_summarise(run->profile);
        stored_keep(task->key, summary_to_json(task->reference.summary));
    } else if (run->status == CASE_SKIPPED || run->ran_away) {
        give_up(task, run->findings, run->reason ? run->reason : "it ran into a limit", false);
    } else {
        give_up(task, run->findings,
                run->output_is_right ? "it does not use the GPU"
                                     : "it fails this case on this card",
                !finding_list_error(run->findings, FINDING_CRASH));
    }
}

// `cs344 verify` looks for a reference's mistakes. Here it gets one build and one fast run.
static void estimate(const struct references *references, struct task *task,
                     GCancellable *cancellable)
{
    struct grade_options options = *references->options;
    options.file = source_main(task->source)->path;
    options.cancellable = cancellable;
    options.jobs = 1;
    options.keep_calls = options.keep_arrays = false;
    struct submission *submission =
        submission_build(references->lab, &options, task->source, NULL, OPTIMISED, NULL);
    struct run_request request = {.test_case = options.only_case, .is_fast = true};
    bool can_run = submission && submission->executable.can_run;
    struct case_result *run = can_run ? submission_run(submission, &request, NULL) : NULL;
    if (run)
        judge(task, run);
    else if (submission && !can_run)
        give_up(task, submission->executable.build_findings, "it does not compile for this card",
                !log_shows_broken_limit(submission->executable.build.log));
    else
        task->reference.reason = g_strdup("this machine could not run it");
    case_result_free(run);
    submission_free(submission);
}

static void help(const void *context, const struct supervision *supervision)
{
    struct references *references = (struct references *)context;
    // tuned.cu first, since it tends to compile for longest.
    for (unsigned i = REFERENCE_COUNT; i-- > 0;)
        if (!g_cancellable_is_cancelled(supervision->cancellable) &&
            !atomic_exchange(&references->tasks[i].is_taken, true))
            estimate(references, &references->tasks[i], supervision->cancellable);
}

static void open_task(struct task *task, const struct problem_set *set, const char *conditions,
                      const struct source *students)
{
    g_autofree char *path = set_solution_file(set, task->reference.name);
    task->source = set_read_source(set, path, NULL, NULL);
    if (task->source) {
        task->key = conditions_key(conditions, "reference", task->source->digest);
        task->is_students = students && g_str_equal(students->digest, task->source->digest);
    }
    task->is_taken =
        !task->source || task->is_students || (!task->source->includes_other && fetch(task));
}

struct references *references_start(const struct lab *lab, const struct grade_options *options,
                                    const char *conditions)
{
    struct references *references = g_new0(struct references, 1);
    references->lab = lab;
    references->options = options;
    references->tasks[REFERENCE_SOLUTION].reference.name = "solution.cu";
    references->tasks[REFERENCE_TUNED].reference.name = "tuned.cu";
    struct source *students = set_read_source(options->set, options->file, NULL, NULL);
    unsigned waiting = 0;
    for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
        open_task(&references->tasks[i], options->set, conditions, students);
        waiting += !references->tasks[i].is_taken;
    }
    unsigned spare = students ? options->jobs - 1 : 0;
    g_clear_pointer(&students, source_unref);
    struct supervision supervision = {lab->workspace, .cancellable = options->cancellable};
    for (unsigned i = 0; i < MIN(waiting, spare); i++) {
        references->helpers[i] = side_job_new(help, references, &supervision);
        side_job_start(references->helpers[i]);
    }
    return references;
}

void references_finish(struct references *references, const struct result *result,
                       struct reference found[REFERENCE_COUNT])
{
    const struct grade_options *options = references->options;
    for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
        struct task *task = &references->tasks[i];
        if (!task->is_students)
            continue;
        // It may have been saved again in between.
        if (g_str_equal(result->diagnosis.source->digest, task->source->digest))
            judge(task, result->cases->pdata[0]);
        else
            task->is_taken = false;
    }
    if (options->on_progress)
        options->on_progress("estimating the reference files, once", result, options->context);
    help(references,
         &(struct supervision){references->lab->workspace, .cancellable = options->cancellable});
    for (unsigned i = 0; i < REFERENCE_COUNT; i++)
        side_job_wait(references->helpers[i]);
    for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
        found[i] = references->tasks[i].reference;
        references->tasks[i].reference.reason = NULL;
    }
}

void references_free(struct references *references)
{
    for (unsigned i = 0; i < REFERENCE_COUNT; i++)
        side_job_free(references->helpers[i]);
    for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
        struct task *task = &references->tasks[i];
        g_clear_pointer(&task->source, source_unref);
        g_free(task->key);
        g_free(task->reference.reason);
    }
    g_free(references);
}
