// The steps of a check, and its verdict.
#include "grader/check/check.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "grader/check/checking.h"
#include "grader/compile/cards.h"
#include "grader/compile/old_cuda.h"
#include "grader/diagnosis/build_errors.h"
#include "grader/diagnosis/card_file.h"
#include "grader/diagnosis/doubts.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

// docs/check.md states these.
#define MEMORY_BYTES (UINT64_C(8) << 30)
enum { OUTPUT_BYTES = 64 << 20 };

struct check_options check_options_default(const struct nvcc_line *line)
{
    static const char *const none[] = {NULL};
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    return (struct check_options){
        .line = line,
        .arguments = none,
        .input = -1,
        .keeps_stderr_apart = true,
        .seed = 1,
        .jobs = usable_processors(),
        .memory_bytes = MIN(MEMORY_BYTES, installed / 4 * 3),
        .output_bytes = OUTPUT_BYTES,
    };
}

void checking_announce(const struct checking *checking, const char *step)
{
    const struct check_observer *observer = &checking->options->observer;
    if (observer->on_step)
        observer->on_step(observer->context, step);
}

struct program_request checking_request(const struct checking *checking,
                                        enum optimisation optimisation, bool is_for_second_run)
{
    return (struct program_request){&checking->lab->toolkit,
                                    checking->options->line,
                                    checking->result->diagnosis.source,
                                    checking->device,
                                    optimisation,
                                    is_for_second_run,
                                    .jobs = checking->options->jobs,
                                    .skips_host_checks = checking->options->is_fast,
                                    .side_job = checking->survey_ahead};
}

bool checking_build(const struct checking *checking, struct executable *executable,
                    struct program_request request, GError **error)
{
    executable_start(
        executable, request.toolkit,
        (struct supervision){
            checking->lab->workspace, .cancellable = checking->options->cancellable,
            .interrupt = request.is_for_second_run ? checking->options->interrupt : NULL},
        request.source, request.device ? BACKEND_GPU : BACKEND_SIMULATOR);
    return build_program(&executable->build, &request, &executable->supervision, error) &&
           build_errors_explain(executable, error);
}

void checking_merge(const struct checking *checking)
{
    struct diagnosis *diagnosis = &checking->result->diagnosis;
    diagnosis_begin_merging(diagnosis);
    if (checking->first.findings)
        diagnosis_merge_run(diagnosis, checking->first.findings, checking->first.ran_away);
    diagnosis_rank(diagnosis);
}

static void keep_outcome(struct check_result *result, struct execution *first)
{
    struct totals_record totals = execution_totals(first);
    result->has_run = true;
    result->was_interrupted = first->process.was_interrupted;
    result->signal = first->process.signal;
    result->exit_code = result->signal ? 128 + result->signal : first->process.exit_code;
    result->warp_instructions = totals.warp_instructions;
    result->launches = totals.launches;
    struct printed out = result->out, err = result->err;
    result->out = first->out;
    result->err = first->err;
    first->out = out;
    first->err = err;
    if (first->records.dropped_findings)
        diagnosis_note(&result->diagnosis,
                       "%" PRIu64
                       " more findings were left out: the limit is %d errors and as many warnings.",
                       first->records.dropped_findings, MAX_FINDINGS);
}

static void keep_profile(struct checking *checking)
{
    struct profile *profile = checking->result->profile = profile_from_records(
        &checking->executable, &checking->first.records, &checking->options->card, true);
    if (profile)
        profile->host_bytes = UINT64_MAX;
}

static void note_timers(const struct checking *checking, bool is_unoptimised)
{
    const struct card_model *given = &checking->options->card;
    struct diagnosis *diagnosis = &checking->result->diagnosis;
    if (checking->device || !checking->result->launches ||
        !source_mentions(diagnosis->source, "\\b(cudaEventElapsedTime|GpuTimer)\\b"))
        return;
    g_autofree char *card =
        card_model_words(*given->name ? given : card_model_named(USUAL_CARD_MODEL));
    diagnosis_note(
        diagnosis, "The times that its event timers give are estimates (%s)%s.", card,
        is_unoptimised
            ? ", and of unoptimised code: to compare kernels, add --card " USUAL_CARD_MODEL
            : "");
}

// An interrupt loses only the findings that were waiting for it.
static bool review(struct checking *checking, GError **error)
{
    const volatile sig_atomic_t *interrupt = checking->options->interrupt;
    checking->executable.supervision.interrupt = interrupt;
    if (checking_review(checking, error))
        return true;
    checking->result->was_interrupted = interrupt && *interrupt;
    if (checking->result->was_interrupted)
        g_clear_error(error);
    return checking->result->was_interrupted;
}

static bool run(struct checking *checking, GError **error)
{
    struct executable *executable = &checking->executable;
    struct execution *first = &checking->first;
    checking->input = input_open(checking->options->input, executable->build.reads_input);
    // If there can be no second run, the first must be one that leaves no doubts.
    bool can_repeat = !executable->build.leaves_traces &&
                      (!executable->build.reads_input || checking->input.start >= 0);
    // Times for a named card are those of the code that it would get.
    bool is_unoptimised = !can_repeat && !checking->device && !*checking->options->card.name;
    if (is_unoptimised) {
        executable_clear(executable);
        if (!checking_build(checking, executable, checking_request(checking, UNOPTIMISED, false),
                            error))
            return false;
    }
    checking_announce(checking, "");
    struct execution_request request = {executable, checking->options, checking->input.descriptor,
                                        .budget = checking->options->budget};
    if (!execution_run(first, &request, error))
        return false;
    keep_outcome(checking->result, first);
    if (checking->options->profiles)
        keep_profile(checking);
    note_timers(checking, is_unoptimised);
    if (!can_repeat)
        doubts_let_stand(first->findings);
    // It closed our descriptor, or became another program.
    checking->result->is_unheard = !first->records.has_totals && !first->process.was_interrupted;
    return !can_repeat || first->process.was_interrupted || review(checking, error);
}

static void note_architecture(const struct checking *checking)
{
    const char *program = checking->executable.build.program;
    g_autofree char *ptx = program ? read_ptx(program) : NULL;
    unsigned asked = checking->options->line->card.capability, used = ptx ? ptx_capability(ptx) : 0;
    if (used && used < asked)
        diagnosis_note(&checking->result->diagnosis,
                       "The simulator lacks a part of compute capability %u.%u, so device code was "
                       "compiled with __CUDA_ARCH__ at %u0.",
                       asked / 10, asked % 10, used);
}

static void note_build(const struct checking *checking)
{
    struct diagnosis *diagnosis = &checking->result->diagnosis;
    diagnosis_add_build(diagnosis, &checking->executable);
    if (checking->options->is_fast)
        diagnosis_note(diagnosis, "With --fast, races, undefined values and mistakes with host "
                                  "memory are not looked for.");
    g_auto(GStrv) notes = old_cuda_notes(checking->executable.build.log);
    for (char **note = notes; *note; note++)
        diagnosis_note(diagnosis, "%s", *note);
    if (!checking->device && source_mentions(diagnosis->source, "\\b__CUDA_ARCH__\\b"))
        note_architecture(checking);
}

static void conclude(struct check_result *result)
{
    struct diagnosis *diagnosis = &result->diagnosis;
    const struct finding *worst = diagnosis_first_error(diagnosis);
    if (worst && worst->kind != FINDING_UNSUPPORTED)
        diagnosis->verdict = VERDICT_FAIL;
    else if (worst)
        diagnosis->error = g_strdup(worst->message);
    else if (result->was_interrupted)
        diagnosis->error = g_strdup("the check was interrupted");
    else if (result->is_unheard)
        diagnosis->error = g_strdup("the program ended without its report to cs344. Did it close "
                                    "descriptors that it had not opened, or call exec?");
    else
        diagnosis->verdict = result->exit_code == 0 ? VERDICT_PASS : VERDICT_FAIL;
}

static void append_words(GString *command, const char *const *words)
{
    for (; *words; words++) {
        g_autofree char *printable = text_printable(*words), *word = text_shell_word(printable);
        g_string_append_printf(command, " %s", word);
    }
}

static void offer_debugger(const struct check_options *options, const struct diagnosis *diagnosis)
{
    g_autofree char *program = text_shell_word(program_name());
    g_autoptr(GString) start = g_string_append(g_string_new(program), " debug");
    g_autoptr(GString) end = g_string_new(*options->arguments ? " --" : "");
    for (unsigned i = 0; i < options->line->arguments->len; i++)
        append_words(
            start, (const char *const *)((struct nvcc_argument *)options->line->arguments->pdata[i])
                       ->words);
    if (options->line->card.capability)
        g_string_append_printf(start, " -arch=sm_%u", options->line->card.capability);
    if (options->seed != 1)
        g_string_append_printf(start, " --seed %" PRIu64, options->seed);
    if (options->budget)
        g_string_append_printf(start, " --budget %" PRIu64, options->budget);
    append_words(end, options->arguments);
    for (unsigned i = 0; i < diagnosis->findings->len; i++)
        finding_offer_debugger(diagnosis->findings->pdata[i], start->str, end->str);
}

static bool check_file(const char *path, bool is_source, GError **error)
{
    if (access(path, R_OK) != 0)
        return fail(error, EXIT_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, EXIT_USAGE, "%s is a folder. Name the .cu files in it.", path);
    if (is_source)
        return true;
    if (g_regex_match_simple("\\.(h|hpp|cuh)$", path, TEXT_BYTES, 0))
        return fail(error, EXIT_USAGE, "%s is a header. Name only the files that include it.",
                    path);
    return nvcc_is_linkable(path) ||
           fail(error, EXIT_USAGE,
                "%s is no source file: check needs one that ends in .cu, and cannot read a program "
                "that is compiled already. Arguments for the program go after --.",
                path);
}

bool check_files(const struct nvcc_line *line, GError **error)
{
    g_auto(GStrv) files = nvcc_line_files(line, false), sources = nvcc_line_files(line, true);
    for (char **file = files; *file; file++)
        if (!check_file(*file, g_strv_contains((const char *const *)sources, *file), error))
            return false;
    return *sources || fail(error, EXIT_USAGE,
                            "name the program's source, as in: %s check hello.cu", program_name());
}

static bool read_source(struct checking *checking, GError **error)
{
    g_auto(GStrv) sources = nvcc_line_files(checking->options->line, true);
    if (!check_files(checking->options->line, error))
        return false;
    checking->result->diagnosis.source = source_read_program(
        (const char *const *)sources, foreign_roots_new(checking->lab->toolkit.folder), error);
    return checking->result->diagnosis.source != NULL;
}

struct check_result *check_program(const struct lab *lab, const struct check_options *options,
                                   GError **error)
{
    struct checking checking = {lab, options, .result = check_result_new(options)};
    struct diagnosis *diagnosis = &checking.result->diagnosis;
    struct device device;
    diagnosis_note_toolkit(diagnosis, &lab->toolkit);
    diagnosis->was_simulated = options->backend != USE_GPU;
    bool is_done = read_source(&checking, error);
    if (is_done && options->backend == USE_GPU) {
        device = device_probe(options->device, &lab->toolkit,
                              &(struct supervision){.workspace = lab->workspace});
        checking.device = &device;
        diagnosis->gpu_name = g_strdup(device.name);
        is_done =
            device.state == DEVICE_USABLE ||
            fail(error, EXIT_CANNOT_GRADE,
                 "cannot use a GPU: %s. Without --backend gpu, the simulator runs the program.",
                 device.problem);
    }
    if (is_done) {
        checking_announce(&checking, "compiling");
        checking.survey_ahead = checking_prepare_review(&checking);
        is_done = checking_build(&checking, &checking.executable,
                                 checking_request(&checking, OPTIMISED, false), error);
        if (is_done)
            note_build(&checking);
        is_done = is_done && (!checking.executable.can_run || run(&checking, error));
        if (is_done)
            checking_add_shapes(&checking);
        side_job_free(checking.survey_ahead);
        checking_merge(&checking);
        execution_clear(&checking.first);
        executable_clear(&checking.executable);
        input_close(&checking.input);
    }
    if (!is_done) {
        check_result_free(checking.result);
        return NULL;
    }
    conclude(checking.result);
    // A notebook's cell is a file only for as long as it is checked.
    if (!g_getenv("CS344_NOTEBOOK"))
        offer_debugger(options, diagnosis);
    return checking.result;
}

struct check_result *check_result_new(const struct check_options *options)
{
    g_auto(GStrv) sources = nvcc_line_files(options->line, true);
    struct check_result *result = g_new(struct check_result, 1);
    *result = (struct check_result){diagnosis_new(*sources ? *sources : "", options->seed),
                                    .out.text = g_string_new(NULL), .err.text = g_string_new(NULL)};
    return result;
}

void check_result_free(struct check_result *result)
{
    if (!result)
        return;
    diagnosis_clear(&result->diagnosis);
    profile_free(result->profile);
    g_string_free(result->out.text, TRUE);
    g_string_free(result->err.text, TRUE);
    g_free(result);
}
