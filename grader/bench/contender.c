// Finds, builds and runs the files that are timed.
#include "grader/bench/contender.h"

#include <dirent.h>
#include <stdlib.h>

#include "grader/bench/machine.h"
#include "grader/sets/files.h"
#include "grader/sets/steps.h"
#include "grader/support/error.h"
#include "grader/support/text.h"

enum { SCRIPT_SIZES = 4 }; // how many of a case's numbers a script is given

static struct contender *add(GPtrArray *contenders, const struct problem_set *set,
                             enum row_role role, const char *label)
{
    struct contender *contender = g_new(struct contender, 1);
    *contender = (struct contender){set, role, text_printable(label),
                                    .runs = g_array_new(FALSE, FALSE, sizeof(struct laps))};
    g_ptr_array_add(contenders, contender);
    return contender;
}

static bool add_reference(GPtrArray *contenders, const struct problem_set *set, enum row_role role,
                          struct baseline baseline, GError **error)
{
    g_autofree char *path = set_solution_file(set, baseline.file);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    struct contender *contender =
        add(contenders, set, role, baseline.label ? baseline.label : baseline.file);
    contender->baseline = baseline;
    if (g_str_has_suffix(path, ".py"))
        contender->script = g_steal_pointer(&path);
    else
        contender->source = set_read_source(set, path, NULL, error);
    return contender->script || contender->source;
}

// The ladder of a lesson: steps/*.cu, in the order of their names.
static bool add_steps(GPtrArray *contenders, const struct problem_set *set, GError **error)
{
    g_autofree char *path = set_solution_file(set, "steps");
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    bool is_sound = true;
    for (int i = 0; i < count; i++) {
        const char *name = g_intern_string(entries[i]->d_name);
        g_autofree char *file = g_build_filename("steps", name, NULL);
        if (is_sound && g_str_has_suffix(name, ".cu"))
            is_sound = add_reference(contenders, set, ROW_STEP,
                                     (struct baseline){name, .file = g_intern_string(file)}, error);
        free(entries[i]);
    }
    free(entries);
    return is_sound;
}

bool contenders_add(GPtrArray *contenders, const struct bench_entry *entry, bool only_solution,
                    GError **error)
{
    const struct problem_set *set = entry->set;
    if (entry->submission) {
        g_autofree char *name = g_path_get_basename(source_main(entry->submission)->path);
        // A copy of one of the course's files must not pass for the original.
        bool is_taken =
            g_regex_match_simple("^(solution|tuned|library)\\.cu$", name, TEXT_BYTES, 0);
        g_autofree char *label = g_strconcat(is_taken ? "your " : "", name, NULL);
        add(contenders, set, ROW_SUBMISSION, label)->source = source_ref(entry->submission);
    }
    bool is_sound = (only_solution || add_steps(contenders, set, error)) &&
                    add_reference(contenders, set, ROW_SOLUTION,
                                  (struct baseline){.file = "solution.cu"}, error);
    if (only_solution)
        return is_sound;
    is_sound =
        is_sound &&
        add_reference(contenders, set, ROW_TUNED, (struct baseline){.file = "tuned.cu"}, error) &&
        add_reference(contenders, set, ROW_LIBRARY, (struct baseline){.file = "library.cu"}, error);
    for (const struct baseline *each = set->baselines; is_sound && each && each->label; each++)
        is_sound = add_reference(contenders, set, ROW_LIBRARY, *each, error);
    return is_sound;
}

void contender_free(void *data)
{
    struct contender *contender = data;
    g_clear_pointer(&contender->source, source_unref);
    build_clear(&contender->build);
    g_clear_error(&contender->error);
    g_array_unref(contender->runs);
    g_free(contender->label);
    g_free(contender->script);
    g_free(contender->unbuilt);
    g_free(contender->note);
    g_free(contender);
}

struct building {
    GPtrArray *contenders;
    const struct bench *bench;
};

static void build_one(unsigned index, void *context)
{
    const struct building *building = context;
    struct contender *contender = building->contenders->pdata[index];
    if (!contender->source)
        return;
    struct device device = *building->bench->device;
    if (!device_require(&device, set_card(contender->set))) {
        contender->unbuilt = g_strdup(device.problem);
        return;
    }
    struct build_request request = {.toolkit = building->bench->toolkit,
                                    .adapter = set_adapter(contender->set, contender->source),
                                    .source = contender->source,
                                    .device = building->bench->device};
    G_GNUC_UNUSED g_autofree char *code = request.adapter.code;
    if (!build_worker(&contender->build, &request, building->bench->supervision,
                      &contender->error) ||
        contender->build.state == BUILD_READY)
        return;

    g_autofree char *log = source_restore_names(contender->source, contender->build.log);
    g_autofree char *cause =
        text_capture("(?:error:|undefined reference to|cannot find) *(.*)", log);
    contender->unbuilt = g_strconcat(
        contender->build.state == BUILD_COMPILE_FAILED ? "it does not compile" : "it does not link",
        cause ? ": " : NULL, cause, NULL);
}

bool contenders_build(GPtrArray *contenders, const struct bench *bench, GError **error)
{
    on_all_cores(contenders->len, build_one, &(struct building){contenders, bench});
    for (unsigned i = 0; i < contenders->len; i++) {
        struct contender *contender = contenders->pdata[i];
        if (contender->error) {
            g_propagate_error(error, g_steal_pointer(&contender->error));
            return false;
        }
    }
    return true;
}

void contender_give_up(struct contender *contender, enum row_status status, const char *note)
{
    contender->status = status;
    g_free(contender->note);
    contender->note = text_printable(note);
}

void contender_reset(struct contender *contender)
{
    contender->status = ROW_TIMED;
    g_clear_pointer(&contender->note, g_free);
    g_array_set_size(contender->runs, 0);
    // A toolkit need not have every library, nor every version of CUB the same calls.
    if (contender->unbuilt)
        contender_give_up(contender, contender->role == ROW_LIBRARY ? ROW_SKIPPED : ROW_FAILED,
                          contender->unbuilt);
}

static const char *describe_stop(enum broken_limit limit)
{
    switch (limit) {
    case LIMIT_TIME:
    case LIMIT_IDLE:
        return "it ran out of time";
    case LIMIT_MEMORY:
        return "it took too much memory";
    case LIMIT_OUTPUT:
        return "it printed too much";
    default:
        return "it crashed, exited or met a CUDA error";
    }
}

static void fail_in_call(struct contender *contender, const char *deed, unsigned call)
{
    g_autofree char *note = call == 0
                                ? g_strdup(deed)
                                : g_strdup_printf("%s in call %u of one process", deed, call + 1);
    contender_give_up(contender, ROW_FAILED, note);
}

bool contender_run(struct contender *contender, struct bench *bench, struct batch *batch,
                   GError **error)
{
    struct bench_results results;
    enum broken_limit limit = LIMIT_NONE;
    if (!batch_run(batch, bench->supervision, contender->build.program, contender->build.folder,
                   &results, &limit, error))
        return false;
    // The last to run is one of the course's own files, where there are any.
    if (results.card.read_bytes_per_microsecond > 0)
        bench->card = results.card;

    unsigned done = results.calls_done, first_wrong;
    if (!batch_first_wrong(batch, done, &first_wrong, error))
        return false;
    if (first_wrong < done)
        fail_in_call(contender, "its output was wrong", first_wrong);
    else if (done == batch->call_count ||
             (done > 0 && has_run_long_enough(results.laps + 1, done - 1)))
        g_array_append_vals(contender->runs, results.laps + 1, done - 1);
    // After the first call, the submission may be what has used up or upset the card.
    else if (results.trouble[0] && results.calls_begun == 0)
        contender_give_up(contender, ROW_SKIPPED, results.trouble);
    else
        fail_in_call(contender, describe_stop(limit), results.calls_returned);
    return true;
}

// A script prints the microseconds of each run on a line, or fails with its reason on the last.
static void read_script_output(struct contender *contender, const struct process_outcome *outcome)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(outcome->output->str), "\n", -1);
    const char *last = "it printed nothing";
    for (char **line = lines; *line; last = *line++) {
        char *end = NULL;
        struct laps laps = {{g_ascii_strtod(*line, &end)}};
        if (*end == '\0' && laps.microseconds[0] > 0)
            g_array_append_val(contender->runs, laps);
    }
    if (outcome->exit_code != 0 || contender->runs->len == 0)
        contender_give_up(contender, ROW_SKIPPED, last);
}

bool contender_run_script(struct contender *contender, const struct bench *bench,
                          const struct test_case *test_case, unsigned runs, GError **error)
{
    g_autofree char *python = g_find_program_in_path("python3");
    if (!python) {
        contender_give_up(contender, ROW_SKIPPED, "python3 is not installed");
        return true;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(python));
    g_ptr_array_add(words, g_strdup(contender->script));
    g_ptr_array_add(words, g_strdup_printf("%d", bench->device->index));
    g_ptr_array_add(words, g_strdup_printf("%" G_GUINT64_FORMAT, bench->seed));
    g_ptr_array_add(words, g_strdup_printf("%u", runs));
    for (size_t i = 0; i < SCRIPT_SIZES; i++)
        g_ptr_array_add(words, g_strdup_printf("%zu", test_case->size[i]));
    g_ptr_array_add(words, NULL);

    struct process process = {.words = (const char *const *)words->pdata,
                              .folder = bench->supervision->workspace->folder,
                              .limits = tool_limits};
    struct process_outcome outcome;
    if (!process_run(bench->supervision, &process, &outcome, error))
        return false;
    read_script_output(contender, &outcome);
    process_outcome_clear(&outcome);
    return true;
}
