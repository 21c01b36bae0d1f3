// Whether the student's own kernels did the work: no_gpu_work and library_use.
#include <string.h>

#include "grader/diagnosis/places.h"
#include "grader/grading/judge.h"
#include "grader/protocol/channel.h"
#include "grader/sets/call.h"
#include "grader/support/text.h"

static uint64_t input_bytes(const struct call *call)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == ROLE_INPUT || call->arguments[i].role == ROLE_MUTABLE_INPUT)
            bytes += argument_bytes(&call->arguments[i]);
    }
    return bytes;
}

static bool does_the_exercise(const struct trial *trial, const struct kernel_record *kernel)
{
    if (!is_library_kernel(kernel->name))
        return false;
    const struct library_kernel *known = trial->submission->options->set->library_kernels;
    for (; known && known->name_part; known++) {
        if (strstr(kernel->name, known->name_part) &&
            (known->at_any_size || kernel->bytes_read >= input_bytes(trial->calls) / 2))
            return true;
    }
    return false;
}

void trial_judge_libraries(struct trial *trial)
{
    if (!trial->result->test_case->judges_gpu_work || trial->submission->options->allow_library)
        return;
    const GArray *kernels = trial->outcome.records.kernels;
    for (unsigned i = 0; i < kernels->len; i++) {
        const struct kernel_record *kernel = &g_array_index(kernels, struct kernel_record, i);
        if (!does_the_exercise(trial, kernel))
            continue;
        g_autofree char *name = text_capture("(\\w+)(?:[<(]|$)", kernel->name);
        struct finding *finding = finding_new(
            FINDING_LIBRARY_USE, "Thrust or CUB does the exercise itself, with its kernel `%s`",
            name ? name : kernel->name);
        finding->hint = g_strdup("write this step as kernels of your own. To check the file as it "
                                 "is, add --allow-library.");
        struct location launch =
            place_resolve(&trial->submission->executable, &kernel->first_launch);
        finding_locate(finding, launch.file, launch.line, NULL);
        case_result_add(trial->result, trial->submission, finding);
        return;
    }
}

// After any of these, kernels that the student did write may not have run.
static bool was_cut_short(const struct case_result *result)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        bool stops_kernels = kind == FINDING_LAUNCH_FAILURE || kind == FINDING_API_ERROR ||
                             kind_is_memory_fault(kind) || kind == FINDING_TIMEOUT ||
                             kind == FINDING_CRASH || kind == FINDING_UNSUPPORTED;
        if (stops_kernels && finding_list_error(result->findings, kind))
            return true;
    }
    return !result->records.has_totals || result->records.calls_done == 0;
}

static struct finding *find_missing_work(const struct totals_record *totals, bool tier_is_right)
{
    struct finding *finding = NULL;
    double share = totals->input_read_by_kernels;
    if (totals->launches == 0) {
        finding = finding_new(FINDING_NO_GPU_WORK, "no kernel was launched");
        finding->hint = g_strdup("the work belongs in a __global__ function, which you launch with "
                                 "kernel<<<blocks, threads>>>(arguments).");
    } else if (share >= 0 && share < 0.05 &&
               (tier_is_right || totals->input_copied_to_host > 0.5)) {
        // A kernel that reads little and gets it wrong has a bug, and the mismatch says so.
        finding = finding_new(FINDING_NO_GPU_WORK,
                              "kernels read only %.1f%% of the input, so the work was not done on "
                              "the GPU",
                              100 * share);
        finding->hint = g_strdup("let kernels go through the input. Finishing their partial "
                                 "results on the host is fine.");
    }
    return finding;
}

bool case_shows_gpu_work(const struct case_result *result)
{
    if (!result->records.has_totals)
        return false;
    struct finding *finding = find_missing_work(&result->records.totals, true);
    if (finding)
        finding_unref(finding);
    return !finding;
}

static void judge_case(const struct submission *submission, const GPtrArray *cases,
                       struct case_result *judged)
{
    unsigned not_right = 0;
    const char *entry_point = judged->test_case->entry_point;
    for (const struct test_case *known = submission->options->set->cases; known->name; known++)
        not_right += known->tier == TIER_COURSE && known->entry_point == entry_point;
    for (unsigned i = 0; i < cases->len; i++) {
        const struct case_result *result = cases->pdata[i];
        if (result->backend == judged->backend && result->test_case->tier == TIER_COURSE &&
            result->test_case->entry_point == entry_point)
            not_right -= result->output_is_right;
    }
    struct finding *finding = find_missing_work(&judged->records.totals, not_right == 0);
    if (finding && judged->records.totals.launches == 0 && !judged->output_is_right &&
        source_mentions(submission->executable.source, "<<<")) {
        g_free(finding->hint);
        finding->hint = g_strdup("the file has a launch, but this case never got there: look at "
                                 "the calls, loops and conditions that lead to it.");
    }
    if (finding) {
        case_result_add(judged, submission, finding);
        case_result_settle(judged);
    }
}

// Where the set does the launching, the host has no part in the work.
void judge_gpu_work(const struct submission *submission, const GPtrArray *cases)
{
    for (unsigned i = 0; i < cases->len && !submission->adapter.follows_source; i++) {
        struct case_result *result = cases->pdata[i];
        if (result->backend == submission->executable.backend &&
            result->test_case->judges_gpu_work && result->status != CASE_SKIPPED &&
            !was_cut_short(result))
            judge_case(submission, cases, result);
    }
}
