// A worker says what it saw. Whether the output is right is decided here.
#include "grader/grading/judge.h"

#include "grader/diagnosis/places.h"
#include "grader/diagnosis/run.h"
#include "grader/diagnosis/slips.h"
#include "grader/grading/mismatch.h"
#include "grader/sets/compare.h"
#include "grader/sets/steps.h"

void case_result_add(struct case_result *result, const struct submission *submission,
                     struct finding *finding)
{
    finding->case_name = result->test_case->name;
    finding->backend = result->backend;
    if (finding->locations->len == 0) {
        const struct definition *entry =
            submission_entry_point(submission, result->test_case, MAX_ARGUMENTS);
        finding_locate(finding, entry->file, entry->line, NULL);
    }
    g_ptr_array_add(result->findings, finding);
}

void case_result_settle(struct case_result *result)
{
    if (result->status == CASE_SKIPPED)
        return;
    bool has_error = false;
    for (enum finding_kind kind = 0; kind < FINDING_UNSUPPORTED; kind++)
        has_error |= finding_list_error(result->findings, kind) != NULL;
    result->status = result->output_is_right && !has_error ? CASE_PASSED : CASE_FAILED;
    if (!has_error && finding_list_error(result->findings, FINDING_UNSUPPORTED)) {
        result->status = CASE_SKIPPED;
        result->reason = "the simulator lacks something that this file uses";
    }
}

static void add_place(const struct trial *trial, struct finding *finding, const struct place *place,
                      const char *note)
{
    struct location location = place_resolve(&trial->submission->executable, place);
    finding_locate(finding, location.file, location.line, note);
}

// At the store into the output, or if an element is missing, first at the launch that was to cover
// it. Where no kernel is known to be behind it, the entry point stands in.
static void locate_mismatch(const struct trial *trial, struct finding *finding,
                            const struct call *call, const struct mismatch *mismatch)
{
    const struct records *records = &trial->outcome.records;
    unsigned argument = (unsigned)(mismatch->output - call->arguments),
             entry_points = finding->locations->len;
    const struct writer_record *writer = NULL;
    for (unsigned i = 0; i < records->writers->len; i++)
        if (g_array_index(records->writers, struct writer_record, i).argument == argument)
            writer = &g_array_index(records->writers, struct writer_record, i);

    bool is_missing = mismatch->unwritten_count > 0 &&
                      element_is_untouched(mismatch->output, mismatch->first_wrong);
    // The records are of the last call.
    if (writer && call->index + 1 == trial->call_count) {
        g_autofree char *note =
            g_strdup_printf("the last store into `%s` is here", trial->argument_names[argument]);
        if (is_missing)
            add_place(trial, finding, &writer->launch, writer->launch.note);
        add_place(trial, finding, &writer->store, note);
    } else if (is_missing && !mismatch->output->on_host && records->kernels->len == 1) {
        const struct place *launch =
            &g_array_index(records->kernels, struct kernel_record, 0).first_launch;
        add_place(trial, finding, launch, launch->note);
    }
    // A named mistake is one of the method as a whole, and may lie in any of its kernels.
    if (finding->locations->len > entry_points && (!mismatch->pattern || mismatch->is_symptom))
        g_array_remove_range(finding->locations, 0, entry_points);
    slips_explain(finding, trial->submission->executable.source, records->kernels);
}

// Finds the mismatch of the first completed call that is wrong.
static bool compare_outputs(struct trial *trial, struct finding **finding, GError **error)
{
    const struct problem_set *set = trial->submission->options->set;
    const struct supervision *supervision = &trial->submission->executable.supervision;
    for (unsigned c = 0; c < MIN(trial->outcome.records.calls_done, trial->call_count); c++) {
        struct call *call = &trial->calls[c];
        struct mismatch mismatch;
        if (!set_run_reference(set, supervision, call, NULL, error) ||
            !set_compare(set, supervision, call, &mismatch, error))
            return false;
        if (!mismatch.output)
            continue;
        trial->shown_call = c;
        *finding =
            mismatch_finding(trial->submission, call, &mismatch, &trial->result->wrong_output);
        (*finding)->explains_collisions = mismatch.explains_collisions;
        locate_mismatch(trial, *finding, call, &mismatch);
        break;
    }
    return true;
}

static void add_findings(struct trial *trial, bool is_complete)
{
    struct case_result *result = trial->result;
    const struct worker_outcome *outcome = &trial->outcome;
    struct run run = {
        .executable = &trial->submission->executable,
        .limits = &trial->limits,
        .process = &outcome->process,
        .records = &outcome->records,
        .argument_names = trial->argument_names,
        .output_is_wrong = !result->output_is_right && outcome->records.calls_done > 0,
    };
    g_autoptr(GPtrArray) findings = run_findings(&run);
    bool ended_well = is_complete && outcome->process.exit_code == 0 && outcome->records.has_totals;
    if (!ended_well && !findings_explain_end(findings)) {
        struct finding *finding = finding_new(
            FINDING_CRASH, "the program ended with status %d before your function returned",
            outcome->process.exit_code);
        finding->hint =
            g_strdup("your function is one step of a larger program, which needs it to return.");
        finding->ends_case = true;
        g_ptr_array_add(findings, finding);
    }
    result->ran_away = run_ran_away(&run, findings);
    for (unsigned i = 0; i < findings->len; i++)
        case_result_add(result, trial->submission, g_atomic_rc_box_acquire(findings->pdata[i]));
}

// The set knows what the places of a scatter should be, and the simulator only that two are equal.
static void explain_collisions(const GPtrArray *findings, const struct finding *mismatch)
{
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        if (finding->indices_collide && !finding->has_slip) {
            g_free(finding->hint);
            finding->hint = g_strdup(mismatch->hint);
        }
    }
}

bool trial_judge(struct trial *trial, GError **error)
{
    struct case_result *result = trial->result;
    bool is_complete = trial->outcome.records.calls_done >= trial->call_count;
    struct finding *mismatch = NULL;
    trial->shown_call = MIN(trial->outcome.records.calls_done, trial->call_count - 1);
    if (!compare_outputs(trial, &mismatch, error))
        return false;
    result->output_is_right = is_complete && !mismatch;
    if (result->output_is_right && result->test_case->tier == TIER_COURSE &&
        trial->submission->options->keep_arrays)
        result->right_picture = right_picture_of(trial->submission, trial->calls);
    add_findings(trial, is_complete);
    trial_judge_libraries(trial);
    if (mismatch && mismatch->explains_collisions)
        explain_collisions(result->findings, mismatch);
    if (mismatch)
        case_result_add(result, trial->submission, mismatch);
    case_result_settle(result);
    return true;
}
