// The whole of a grading: the simulator, then the GPU if there is one, then the time.
#include "grader/grading/grade.h"

#include "grader/compile/old_cuda.h"
#include "grader/declaration/declaration.h"
#include "grader/diagnosis/advice.h"
#include "grader/diagnosis/doubts.h"
#include "grader/grading/alarm.h"
#include "grader/grading/conclude.h"
#include "grader/grading/judge.h"
#include "grader/grading/method.h"
#include "grader/grading/review.h"
#include "grader/grading/schedule.h"
#include "grader/sets/code.h"
#include "grader/sets/files.h"
#include "grader/sets/steps.h"
#include "grader/support/text.h"

enum {
    MAX_GPU_JOBS = 4, // each process takes several hundred MB of the card's memory
    TIMED_RUNS = 15,
};

static bool has_edge_case(const struct problem_set *set)
{
    const struct test_case *known = set->cases;
    while (known->name && known->tier != TIER_EDGE)
        known++;
    return known->name;
}

struct grade_options grade_options_default(const struct problem_set *set, const char *file)
{
    struct grade_options options = {
        .set = set,
        .file = file,
        .seed = 1,
        .jobs = lab_default_jobs(),
        .weights = {[PART_COURSE] = 50, [PART_EDGE] = 30, [PART_SAFETY] = 20},
        .speed = {.full_at = 1},
        .gradescope = {10, "visible", "visible", "hidden"},
        .limits = {.time_factor = 1, .memory_bytes = 2ULL << 30, .output_bytes = 64 << 20},
    };
    if (set && set->declaration) {
        options.requirements = set->declaration->requirements;
        // Points that no case can earn go to the course tier.
        if (!has_edge_case(set)) {
            options.weights[PART_COURSE] += options.weights[PART_EDGE];
            options.weights[PART_EDGE] = 0;
        }
    }
    return options;
}

struct grading {
    const struct lab *lab;
    const struct grade_options *options;
    struct result *result;
    struct device device;
    bool uses_gpu;
};

static bool choose_backends(struct grading *grading, GError **error)
{
    const struct grade_options *options = grading->options;
    if (options->backend == USE_SIMULATOR)
        return true;
    struct supervision supervision = {.workspace = grading->lab->workspace};
    grading->device = device_probe(options->device, &grading->lab->toolkit, &supervision);
    grading->uses_gpu = device_require(&grading->device, set_card(options->set));
    if (grading->uses_gpu)
        return true;
    if (options->backend == USE_GPU)
        return fail(error, EXIT_CANNOT_GRADE,
                    "cannot use a GPU: %s. Without --backend gpu, the simulator grades the file.",
                    grading->device.problem);
    g_ptr_array_add(grading->result->diagnosis.notes,
                    g_strdup_printf("No GPU (%s): using the simulator.", grading->device.problem));
    return true;
}

// `device` is NULL for the simulator.
static struct submission *build(struct grading *grading, const struct device *device,
                                GError **error)
{
    struct result *result = grading->result;
    announce(grading->options, result, "compiling for the %s", device ? "GPU" : "simulator");
    struct submission *submission = submission_build(
        grading->lab, grading->options, result->diagnosis.source, device, OPTIMISED, error);
    if (!submission)
        return NULL;
    diagnosis_add_build(&result->diagnosis, &submission->executable);
    g_autofree char *log =
        source_restore_names(result->diagnosis.source, submission->executable.build.log);
    g_auto(GStrv) notes = old_cuda_notes(log);
    for (char **note = notes; *note && !(device && result->diagnosis.was_simulated); note++)
        diagnosis_note(&result->diagnosis, "%s", *note);
    return submission;
}

static bool simulate(struct grading *grading, GError **error)
{
    struct result *result = grading->result;
    g_autoptr(GPtrArray) cases = schedule_order(grading->options);
    while (grading->uses_gpu && cases->len > 0 &&
           ((struct test_case *)cases->pdata[cases->len - 1])->tier == TIER_SCALE)
        g_ptr_array_remove_index(cases, cases->len - 1);
    if (grading->options->backend == USE_GPU || cases->len == 0)
        return true;

    result->diagnosis.was_simulated = true;
    struct submission *submission = build(grading, NULL, error);
    bool is_done = submission != NULL;
    if (submission && submission->executable.can_run) {
        is_done = schedule_run(submission, cases, grading->options->jobs, result, error);
        judge_gpu_work(submission, result->cases);
        is_done = is_done && review_unoptimised(submission, result, error);
        method_judge(submission, result);
    }
    submission_free(submission);
    return is_done;
}

static void forgive_unsupported(GPtrArray *findings)
{
    for (struct finding *finding; (finding = finding_list_error(findings, FINDING_UNSUPPORTED));)
        finding->is_error = false;
}

static bool time_case(struct submission *submission, const struct test_case *test_case,
                      struct timing_record *timing)
{
    struct run_request request = {
        .test_case = test_case, .timed_runs = TIMED_RUNS, .budget_factor = 2};
    struct case_result *run =
        submission->executable.can_run ? rerun(submission, request, NULL) : NULL;
    bool is_timed = run && run->output_is_right && run->records.has_timing;
    if (is_timed)
        *timing = run->records.timing;
    case_result_free(run);
    return is_timed;
}

static void time_library(struct grading *grading)
{
    struct result *result = grading->result;
    g_autofree char *path = set_solution_file(result->set, "library.cu");
    struct source *source = set_read_source(result->set, path, NULL, NULL);
    if (!source)
        return;
    announce(grading->options, result, "timing the library, whose first compile is slow");
    struct submission *library =
        submission_build(grading->lab, grading->options, source, &grading->device, OPTIMISED, NULL);
    result->has_library_timing =
        library && time_case(library, result->timed_case, &result->library_timing);
    submission_free(library);
    source_unref(source);
}

static void measure_time(struct grading *grading, struct submission *submission)
{
    struct result *result = grading->result;
    const struct test_case *timed = grading->options->only_case;
    for (const struct test_case *known = result->set->cases; !timed && known->name; known++)
        timed = known->judges_gpu_work ? known : NULL;
    result_conclude(result, grading->options);
    if (!timed || result->diagnosis.verdict != VERDICT_PASS)
        return;
    announce(grading->options, result, "timing %s", timed->description);
    if (!time_case(submission, timed, &result->timing))
        return;
    result->timed_case = timed;
    time_library(grading);
}

static bool run_gpu_cases(struct grading *grading, struct submission *submission, GError **error)
{
    const struct grade_options *options = grading->options;
    struct result *result = grading->result;
    g_autoptr(GPtrArray) cases = schedule_order(options);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn =
        options->gpu_lock ? g_mutex_locker_new(options->gpu_lock) : NULL;
    unsigned jobs = grading->device.is_exclusive ? 1 : MIN(options->jobs, MAX_GPU_JOBS);
    if (!schedule_run(submission, cases, jobs, result, error))
        return false;
    judge_gpu_work(submission, result->cases);
    forgive_unsupported(result->diagnosis.build_findings);
    for (unsigned i = 0; i < result->cases->len; i++)
        forgive_unsupported(((struct case_result *)result->cases->pdata[i])->findings);
    review_with_sanitizer(submission, result);
    if (options->measure_time)
        measure_time(grading, submission);
    return true;
}

static bool run_on_gpu(struct grading *grading, GError **error)
{
    struct result *result = grading->result;
    if (!grading->uses_gpu ||
        finding_list_error(result->diagnosis.build_findings, FINDING_COMPILE_ERROR))
        return true;
    // The simulator knows how much a library's kernel read, so its word on that is the last.
    struct grade_options options = *grading->options;
    options.allow_library |= result->diagnosis.was_simulated && !result_is_unsupported(result);
    struct grading on_gpu = *grading;
    on_gpu.options = &options;

    result->diagnosis.gpu_name = g_strdup(grading->device.name);
    struct submission *submission = build(&on_gpu, &grading->device, error);
    bool is_done = submission &&
                   (!submission->executable.can_run || run_gpu_cases(&on_gpu, submission, error));
    submission_free(submission);
    return is_done;
}

static char *repeat_options(const struct grade_options *options)
{
    GString *words = g_string_new(NULL);
    if (options->backend != USE_AUTO)
        g_string_append_printf(words, " --backend %s", options->backend == USE_GPU ? "gpu" : "sim");
    if (options->device != 0)
        g_string_append_printf(words, " --device %d", options->device);
    if (options->allow_library)
        g_string_append(words, " --allow-library");
    return g_string_free(words, FALSE);
}

static void note_slowness(struct result *result)
{
    g_autofree char *command = result_command(result, "profile");
    for (unsigned i = 0; i < result->cases->len && result->diagnosis.verdict == VERDICT_PASS; i++) {
        const struct case_result *one = result->cases->pdata[i];
        char *note = one->profile && one->test_case->judges_gpu_work
                         ? profile_slowness_note(one->profile, command)
                         : NULL;
        if (note)
            g_ptr_array_add(result->diagnosis.notes, note);
    }
}

// A finding that was to get a second opinion is shown only where the output bears it out.
static void cut_off(struct result *result, const char *step)
{
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        if (!one->output_is_right)
            doubts_let_stand(one->findings);
    }
    result_cut_off(result, step);
}

static bool run_steps(struct grading *grading, GError **error)
{
    const struct grade_options *options = grading->options;
    struct supervision supervision = {grading->lab->workspace, .cancellable = options->cancellable};
    return set_code_prepare(options->set, &supervision, error) && choose_backends(grading, error) &&
           simulate(grading, error) && run_on_gpu(grading, error);
}

static bool run_until_deadline(struct grading grading, GError **error)
{
    g_autoptr(GCancellable) time_is_up = g_cancellable_new();
    struct grade_options options = *grading.options;
    options.cancellable = time_is_up;
    grading.options = &options;
    struct alarm *alarm = alarm_new(options.deadline, time_is_up);
    bool is_done = run_steps(&grading, error);
    alarm_free(alarm);
    if (is_done || !g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return is_done;
    g_clear_error(error);
    cut_off(grading.result, grading.result->cases->len == 0
                                ? "while the file was being compiled"
                                : "while the file was being checked again without the optimiser");
    return true;
}

struct result *grade_file(const struct lab *lab, const struct grade_options *options,
                          GError **error)
{
    struct result *result = result_new(options->set, options->file, options->seed);
    result->diagnosis.seed_is_private = options->seed_is_private;
    result->is_partial = options->only_case || options->only_call;
    result->is_for_student = options->boundary != NULL;
    diagnosis_note_toolkit(&result->diagnosis, &lab->toolkit);
    result->repeat_options = repeat_options(options);
    result->diagnosis.source =
        set_read_source(options->set, options->file, options->boundary, error);
    if (result->diagnosis.source && options->boundary) {
        g_free(result->diagnosis.file);
        result->diagnosis.file = text_printable(source_main(result->diagnosis.source)->path);
    }

    struct grading grading = {.lab = lab, .options = options, .result = result};
    if (!result->diagnosis.source ||
        !(options->deadline ? run_until_deadline(grading, error) : run_steps(&grading, error)) ||
        g_cancellable_set_error_if_cancelled(options->cancellable, error)) {
        result_free(result);
        return NULL;
    }
    result_conclude(result, options);
    if (!options->profiled_card)
        note_slowness(result);
    return result;
}

// `grade` only says what is plainly slow. A file may size its grids for the simulator's few
// multiprocessors, so it is held to a small card.
const struct card_model *grade_card(const struct grade_options *options)
{
    return options->profiled_card ? options->profiled_card : card_model_named("t4");
}
