// The course of a benchmark: build every file, then for each case make batches of inputs and hand
// each batch to one file after the other. Nothing else runs while a file is timed.
#include "grader/bench/bench.h"

#include "grader/bench/contender.h"
#include "grader/bench/machine.h"
#include "grader/declaration/declaration.h"
#include "grader/protocol/timing.h"
#include "grader/sets/registry.h"
#include "grader/support/error.h"
#include "grader/support/paths.h"

// One case, timed for all the contenders of its set, which keep their own runs.
struct trial {
    const struct problem_set *set;
    const struct test_case *test_case;
    GPtrArray *contenders;
    GArray *reference_microseconds;
    unsigned runs_wanted;
    uint64_t bytes_read, bytes_written, bytes_to_device, bytes_to_host;
    size_t row_step;
};

void bench_clear(struct bench *bench)
{
    g_clear_pointer(&bench->probes, g_bytes_unref);
}

static void show_progress(const struct bench *bench, const struct trial *trial, const char *step)
{
    g_autofree char *text =
        g_strdup_printf("%s, %s: %s", trial->set->name, trial->test_case->description, step);
    if (bench->progress)
        bench->progress(text);
}

static bool compile_probes_in(struct bench *bench, const char *folder, GError **error)
{
    // nvcc hands its arguments to a shell, so it gets a copy with a plain name.
    g_autofree char *original = path_of_resource("utils/bench_probes.cu");
    g_autofree char *copy = g_build_filename(folder, "probes.cu", NULL);
    g_autofree char *text = NULL;
    size_t bytes = 0;
    if (!g_file_get_contents(original, &text, &bytes, error) ||
        !file_write(copy, text, bytes, error))
        return false;

    const char *const words[] = {bench->toolkit->nvcc,  "-fatbin",   "-gencode",
                                 bench->device->target, "probes.cu", NULL};
    g_autofree char *log = process_capture(bench->supervision, folder, words, error);
    g_autofree char *output = g_build_filename(folder, "probes.fatbin", NULL);
    char *compiled = NULL;
    if (!log)
        return false;
    if (!g_file_get_contents(output, &compiled, &bytes, NULL))
        return fail(error, EXIT_CANNOT_GRADE, "nvcc cannot compile for this GPU:\n%s", log);
    bench->probes = g_bytes_new_take(compiled, bytes);
    return true;
}

static bool compile_probes(struct bench *bench, GError **error)
{
    if (bench->probes)
        return true;
    g_autofree char *folder = workspace_make_folder(bench->supervision->workspace, error);
    return folder && compile_probes_in(bench, folder, error);
}

static bool wants_more_runs(const struct contender *contender)
{
    return contender->status == ROW_TIMED && !contender->script &&
           !has_run_long_enough((const struct laps *)contender->runs->data, contender->runs->len);
}

static bool anyone_wants_more_runs(const struct trial *trial)
{
    for (unsigned i = 0; i < trial->contenders->len; i++) {
        if (wants_more_runs(trial->contenders->pdata[i]))
            return true;
    }
    return false;
}

static bool run_contenders(struct bench *bench, struct trial *trial, struct batch *batch,
                           GError **error)
{
    for (unsigned i = 0; i < trial->contenders->len; i++) {
        struct contender *contender = trial->contenders->pdata[i];
        if (!wants_more_runs(contender))
            continue;
        show_progress(bench, trial, contender->label);
        if (batch->call_count == 0)
            contender_give_up(contender, ROW_SKIPPED, "this computer has too little free memory");
        else if (!contender_run(contender, bench, batch, error))
            return false;
    }
    return true;
}

static bool run_batch(struct bench *bench, struct trial *trial, GError **error)
{
    show_progress(bench, trial, "making inputs");
    unsigned runs_so_far = trial->reference_microseconds->len;
    struct batch_request request = {
        .set = trial->set,
        .test_case = trial->test_case,
        // A batch uses at most two seeds for each of its runs.
        .seed = bench->seed + 2 * runs_so_far,
        .runs = bench->runs,
        .runs_so_far = runs_so_far,
        .memory_bytes = available_memory() / 3 * 2,
        .job = {.device = bench->device->index,
                .device_room = trial->set->declaration ? trial->set->declaration->device_room : 0},
        .probes = bench->probes,
        .supervision = bench->supervision,
        .measure_card = bench->card.read_bytes_per_microsecond == 0,
    };
    struct batch *batch = batch_make(&request, error);
    if (!batch)
        return false;
    trial->runs_wanted = batch->runs_wanted;
    trial->bytes_read = batch->bytes_read;
    trial->bytes_written = batch->bytes_written;
    trial->bytes_to_device = batch->bytes_to_device;
    trial->bytes_to_host = batch->bytes_to_host;
    trial->row_step = batch->row_step;
    if (batch->call_count > 0)
        g_array_append_vals(trial->reference_microseconds, batch->reference_microseconds + 1,
                            batch->call_count - 1);
    bool has_run = run_contenders(bench, trial, batch, error);
    batch_free(batch);
    return has_run;
}

static bool run_trial(struct bench *bench, struct trial *trial, GError **error)
{
    g_array_set_size(trial->reference_microseconds, 0);
    for (unsigned i = 0; i < trial->contenders->len; i++)
        contender_reset(trial->contenders->pdata[i]);

    trial->runs_wanted = 1; // until the first batch shows how large the case is
    while (trial->reference_microseconds->len < trial->runs_wanted &&
           anyone_wants_more_runs(trial)) {
        if (!run_batch(bench, trial, error))
            return false;
    }

    for (unsigned i = 0; i < trial->contenders->len; i++) {
        struct contender *contender = trial->contenders->pdata[i];
        if (!contender->script)
            continue;
        show_progress(bench, trial, contender->label);
        if (!contender_run_script(contender, bench, trial->test_case, trial->runs_wanted, error))
            return false;
    }
    return true;
}

// The times of one entry point, or with NULL of them all together. The caller frees them.
static double *times_of(const struct contender *contender, const char *entry_point)
{
    int lap = 0;
    while (entry_point && !g_str_equal(contender->set->entry_points[lap].name, entry_point))
        lap++;
    double *times = g_new(double, contender->runs->len);
    for (unsigned i = 0; i < contender->runs->len; i++) {
        const struct laps *laps = &g_array_index(contender->runs, struct laps, i);
        times[i] = entry_point && !contender->script ? laps->microseconds[lap] : laps_total(laps);
    }
    return times;
}

static void add_row(struct bench_section *section, const struct contender *contender,
                    unsigned runs_wanted)
{
    const char *entry_point = section->benchmark.entry_point;
    const struct baseline *only = &contender->baseline;
    if ((only->entry_point && g_strcmp0(only->entry_point, entry_point)) ||
        (only->case_name && g_strcmp0(only->case_name, section->benchmark.case_name)))
        return;
    if (contender->status != ROW_TIMED) {
        section_add_untimed(section, contender->role, contender->label, contender->status,
                            contender->note);
        return;
    }
    g_autofree double *times = times_of(contender, entry_point);
    struct bench_row *row =
        section_add_times(section, contender->role, contender->label, times, contender->runs->len);
    if (row->runs < runs_wanted)
        row->note = g_strdup_printf("only %u runs, since each is slow", row->runs);
}

static void fill_section(struct bench_section *section, const struct trial *trial,
                         const struct card_speed *card)
{
    for (unsigned i = 0; i < trial->contenders->len; i++)
        add_row(section, trial->contenders->pdata[i], trial->runs_wanted);
    const GArray *times = trial->reference_microseconds;
    if (times->len > 0) {
        struct bench_row *row =
            section_add_times(section, ROW_CPU, "CPU reference", (double *)times->data, times->len);
        if (section->benchmark.entry_point)
            row->note = g_strdup("for all entry points together");
        else if (trial->row_step > 1)
            row->note = g_strdup_printf("for only one row in %zu", trial->row_step);
    }
    section->bytes_read = trial->bytes_read;
    section->bytes_written = trial->bytes_written;
    section->bytes_to_device = trial->bytes_to_device;
    section->bytes_to_host = trial->bytes_to_host;
    section_add_floor(section, card);
}

// Those to run, as struct benchmark. A case that the set does not time has no target.
static GArray *choose_benchmarks(const struct bench *bench, const struct problem_set *set)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(struct benchmark));
    const struct benchmark *all = set->benchmarks;
    for (const struct benchmark *each = all; each && each->case_name; each++) {
        if (!bench->only_case || g_str_equal(each->case_name, bench->only_case->name))
            g_array_append_vals(chosen, each, 1);
    }
    if (chosen->len > 0)
        return chosen;

    struct benchmark other = {.case_name =
                                  (bench->only_case ? bench->only_case : set->cases)->name};
    for (const struct benchmark *each = all; each && each->case_name; each++) {
        if (!g_str_equal(each->case_name, all->case_name))
            break;
        other.entry_point = each->entry_point;
        other.passes = each->passes;
        g_array_append_val(chosen, other);
    }
    if (chosen->len == 0)
        g_array_append_val(chosen, other);
    return chosen;
}

static bool run_set(struct bench *bench, const struct problem_set *set, const GPtrArray *everyone,
                    struct bench_report *report, GError **error)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new();
    for (unsigned i = 0; i < everyone->len; i++) {
        if (((const struct contender *)everyone->pdata[i])->set == set)
            g_ptr_array_add(contenders, everyone->pdata[i]);
    }
    g_autoptr(GArray) reference_microseconds = g_array_new(FALSE, FALSE, sizeof(double));
    struct trial trial = {set, NULL, contenders, .reference_microseconds = reference_microseconds};

    g_autoptr(GArray) benchmarks = choose_benchmarks(bench, set);
    for (unsigned i = 0; i < benchmarks->len && contenders->len > 0; i++) {
        const struct benchmark *benchmark = &g_array_index(benchmarks, struct benchmark, i);
        const struct test_case *test_case = case_find(set, benchmark->case_name, error);
        if (!test_case)
            return false;
        if (test_case != trial.test_case) {
            trial.test_case = test_case;
            if (!run_trial(bench, &trial, error))
                return false;
        }
        fill_section(report_add_section(report, set, test_case, benchmark), &trial, &bench->card);
        report->card = bench->card;
        if (bench->on_section)
            bench->on_section(report);
    }
    return true;
}

bool bench_run(struct bench *bench, const struct bench_entry *entries, unsigned count,
               struct bench_report *report, GError **error)
{
    *report =
        (struct bench_report){bench->device->name, bench->toolkit->version, .seed = bench->seed};
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(contender_free);
    for (unsigned i = 0; i < count; i++) {
        if (!contenders_add(contenders, &entries[i], false, error))
            return false;
    }
    if (contenders->len == 0)
        return fail(error, EXIT_USAGE,
                    "there is nothing to time: this copy of the course has no reference solutions, "
                    "and you have no file of your own yet");

    g_autofree char *text = g_strdup_printf("compiling %u files", contenders->len);
    if (bench->progress)
        bench->progress(text);
    bool is_sound = compile_probes(bench, error) && contenders_build(contenders, bench, error);
    for (unsigned i = 0; i < count && is_sound; i++)
        is_sound = run_set(bench, entries[i].set, contenders, report, error);
    return is_sound;
}

static struct timing_record timing_of(const struct contender *contender)
{
    g_autofree double *times = times_of(contender, NULL);
    return timing_summarise(times, contender->runs->len);
}

bool bench_against_solution(struct bench *bench, const struct problem_set *set,
                            struct source *submission, struct speed_comparison *comparison,
                            GError **error)
{
    g_autoptr(GArray) benchmarks = choose_benchmarks(bench, set);
    const char *case_name = g_array_index(benchmarks, struct benchmark, 0).case_name;
    *comparison = (struct speed_comparison){.test_case = case_find(set, case_name, error)};
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(contender_free);
    if (!comparison->test_case ||
        !contenders_add(contenders, &(struct bench_entry){set, submission}, true, error))
        return false;
    if (contenders->len < 2)
        return fail(error, EXIT_CANNOT_GRADE, "this copy of the course has no solution.cu to time");

    g_autoptr(GArray) reference_microseconds = g_array_new(FALSE, FALSE, sizeof(double));
    struct trial trial = {set, comparison->test_case, contenders,
                          .reference_microseconds = reference_microseconds};
    if (!compile_probes(bench, error) || !contenders_build(contenders, bench, error) ||
        !run_trial(bench, &trial, error))
        return false;

    const struct contender *theirs = contenders->pdata[0], *ours = contenders->pdata[1];
    // The compiler's words would quote the solution, and a student may read this.
    if (ours->status != ROW_TIMED)
        return fail(error, EXIT_CANNOT_GRADE, "cannot time solution.cu: %s",
                    ours->unbuilt ? "it does not compile" : ours->note);
    if (theirs->status == ROW_SKIPPED)
        return fail(error, EXIT_CANNOT_GRADE, "cannot time the submission: %s", theirs->note);
    comparison->solution = timing_of(ours);
    if (theirs->status == ROW_FAILED) {
        comparison->failure = g_strdup(theirs->note);
        return true;
    }
    comparison->submission = timing_of(theirs);
    comparison->speedup =
        comparison->solution.median_microseconds / comparison->submission.median_microseconds;
    return true;
}
