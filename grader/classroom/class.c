// The course of `cs344 class`: read the download, recall what is known, grade the rest, and write
// the tables.
#include <string.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/gradebook.h"
#include "grader/classroom/key.h"
#include "grader/classroom/queue.h"
#include "grader/classroom/sandbox.h"
#include "grader/classroom/slurm.h"
#include "grader/classroom/speed.h"
#include "grader/classroom/speed_estimate.h"
#include "grader/compile/device.h"
#include "grader/sets/code.h"
#include "grader/support/paths.h"

struct class
{
    const struct class_options *options;
    struct lab *lab;
    struct ledger ledger;
    GPtrArray *uploads, *students;
    struct gradebook book;
    GPtrArray *pending; // the rows of this shard that have a file and no result
    unsigned failures;  // students who have no grade through no fault of their own
};

static void row_clear(void *data)
{
    struct row *row = data;
    choice_clear(&row->choice);
    g_free(row->fingerprint);
    json_decref(row->result);
    g_ptr_array_unref(row->reasons);
}

static void class_clear(struct class *class)
{
    g_clear_pointer(&class->pending, g_ptr_array_unref);
    g_clear_pointer(&class->book.rows, g_array_unref);
    g_clear_pointer(&class->book.changes, g_array_unref);
    g_clear_pointer(&class->book.notices, g_ptr_array_unref);
    g_clear_pointer(&class->book.files, g_ptr_array_unref);
    for (int i = 0; i < PLATFORM_COUNT; i++)
        roster_unref(class->book.rosters[i]);
    g_clear_pointer(&class->students, g_ptr_array_unref);
    g_clear_pointer(&class->uploads, g_ptr_array_unref);
    ledger_close(&class->ledger);
    lab_close(class->lab);
}

static bool find_students(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    class->uploads =
        uploads_read(options->submissions, options->term ? options->term : options->output, error);
    if (!class->uploads)
        return false;
    class->students = students_from_download(class->uploads, class->book.rosters[PLATFORM_CANVAS]);
    if (class->students->len == 0)
        return fail(error, EXIT_USAGE, "there are no submissions in %s.", options->submissions);
    if (!students_enrol(class->students, class->book.rosters, error))
        return false;
    students_arrange(class->students);
    for (unsigned i = 0; i < class->students->len; i++) {
        struct row row = {class->students->pdata[i],
                          .reasons = g_ptr_array_new_with_free_func(g_free)};
        g_array_append_val(class->book.rows, row);
    }
    return true;
}

static bool recall_rows(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    for (unsigned i = options->shard; i < class->book.rows->len;
         i += MAX(options->shard_count, 1)) {
        struct row *row = &g_array_index(class->book.rows, struct row, i);
        g_autofree char *folder = workspace_make_folder(class->lab->workspace, error);
        if (!folder ||
            !choice_make(&row->choice, row->student, options->grading.set, folder, error))
            return false;
        ledger_recall(&class->ledger, row);
        // What the simulator could not grade, this machine's GPU may.
        if (row->result && !row_has_score(row) && !options->only_merges)
            g_clear_pointer(&row->result, json_decref);
        if (row->choice.file && !row->result)
            g_ptr_array_add(class->pending, row);
        if (!row->choice.file && !record_refusal(&class->ledger, row, row->choice.problem, error))
            return false;
    }
    return true;
}

// Nothing is written until all that the user has given is known to be sound.
static bool class_open(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    class->pending = g_ptr_array_new();
    class->book = (struct gradebook){options, g_array_new(FALSE, TRUE, sizeof(struct row)),
                                     .max_score = options_max_score(&options->grading),
                                     .notices = g_ptr_array_new_with_free_func(g_free),
                                     .files = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(class->book.rows, row_clear);

    // The lab comes first, since its janitor is a copy of this process.
    return (class->lab = lab_open(error)) &&
           set_code_prepare(options->grading.set,
                            &(struct supervision){.workspace = class->lab->workspace}, error) &&
           folder_check(options, error) && rosters_read(options, class->book.rosters, error) &&
           find_students(class, error) && policy_read(&class->book, error) &&
           adjustments_read(&class->book, error) &&
           ledger_open(&class->ledger, options, class->lab, error) &&
           folder_remember(options, error) && rosters_keep(options, class->book.rosters, error) &&
           recall_rows(class, error);
}

static void warn_of_public_seed(const struct class_options *options)
{
    const char *warning = options_seed_warning(&options->grading);
    if (warning)
        fprintf(stderr, "Warning: %s\n", warning);
}

static bool check_devices(const struct class *class, bool *has_gpu, GError **error)
{
    const struct class_options *options = class->options;
    bool is_needed = options->grading.backend == USE_GPU || options_need_gpu(&options->grading) ||
                     options->names_devices;
    struct supervision supervision = {.workspace = class->lab->workspace};
    for (unsigned i = 0; i < options->device_count && options->grading.backend != USE_SIMULATOR;
         i++) {
        struct device device =
            device_probe(options->devices[i], &class->lab->toolkit, &supervision);
        *has_gpu = device.state == DEVICE_USABLE;
        if (!*has_gpu && is_needed)
            return fail(error, EXIT_CANNOT_GRADE, "%s a GPU, but %s.",
                        options_need_gpu(&options->grading)
                            ? "the key's points for scale or timed speed need"
                            : "the options ask for",
                        device.problem);
    }
    return true;
}

static char **open_sandbox(const struct class *class, bool has_gpu, GError **error)
{
    const struct class_options *options = class->options;
    const char *secrets[] = {options->submissions, options->term ? options->term : options->output,
                             options->grading.set->solutions, options->key_file, NULL};
    g_autoptr(GError) problem = NULL;
    char **sandbox = sandbox_open(class->lab, secrets, has_gpu, &problem);
    if (!sandbox)
        fail(error, EXIT_CANNOT_GRADE,
             "the sandbox cannot start: %s. docs/grading-machines.md has remedies. With "
             "--no-sandbox, "
             "the students' code runs with all your rights.",
             problem->message);
    return sandbox;
}

// The folder keeps the estimate, for other shards and later runs.
static bool estimate_solution(const struct class *class, struct grade_options *grading,
                              GError **error)
{
    g_autofree char *store =
        g_build_filename(class->options->output, STATE_FOLDER, SPEED_STORE, NULL);
    if (!speed_is_estimated(&grading->speed) ||
        speed_store_recall(grading, class->ledger.rules, store))
        return true;
    if (!speed_estimate_solution(class->lab, grading, error))
        return false;
    g_autofree char *text = speed_store_text(grading, class->ledger.rules);
    return file_write(store, text, strlen(text), error);
}

static bool grade_pending(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    if (class->pending->len == 0)
        return true;
    bool has_gpu = false;
    g_auto(GStrv) sandbox = NULL;
    if (!check_devices(class, &has_gpu, error) ||
        (!options->goes_without_sandbox && !(sandbox = open_sandbox(class, has_gpu, error))))
        return false;
    struct grade_options grading = options->grading;
    if (!estimate_solution(class, &grading, error))
        return false;
    grading.sandbox = (const char *const *)sandbox;
    grading.keep_arrays = true;
    warn_of_public_seed(options);
    fprintf(stderr, "%s: grading %u of %u students %s%s.\n", grading.set->name, class->pending->len,
            class->book.rows->len,
            !has_gpu                     ? "in the simulator"
            : grading.backend == USE_GPU ? "on the GPU"
                                         : "in the simulator and on the GPU",
            sandbox ? "" : ", without a sandbox");
    return queue_run(class->lab, &class->ledger, &grading, class->pending, &class->failures, error);
}

static bool give_up_pending(struct class *class, GError **error)
{
    FOR_EACH_ROW (row, &class->book)
        class->failures += row->is_unfinished;
    for (unsigned i = 0; i < class->pending->len; i++, class->failures++) {
        if (!record_refusal(&class->ledger, class->pending->pdata[i], "no job has graded this file",
                            error))
            return false;
    }
    return true;
}

bool class_grade(const struct class_options *options, GError **error)
{
    // The reports tell students what to type in their own copy of the course.
    g_setenv("CS344_PROGRAM", "./cs344", TRUE);
    struct class class = {.options = options};
    bool is_done = class_open(&class, error) &&
                   (options->only_merges ? give_up_pending : grade_pending)(&class, error) &&
                   (options->shard_count || gradebook_publish(&class.book, &class.ledger, error));
    if (is_done && class.failures > 0)
        is_done = fail(error, EXIT_CANNOT_GRADE,
                       "%u of the files are still to be graded; their rows say why. Run the "
                       "command again to grade just those.",
                       class.failures);
    class_clear(&class);
    return is_done;
}

bool class_submit(const struct class_options *options, const struct slurm_request *request,
                  GError **error)
{
    // What is wrong with the download or the folder shows now, rather than in each task's log.
    struct class class = {.options = options};
    bool is_open = class_open(&class, error);
    unsigned pending = is_open ? class.pending->len : 0;
    struct grade_options grading = options->grading;
    is_open = is_open && (pending == 0 || estimate_solution(&class, &grading, error));
    class_clear(&class);
    if (!is_open || !slurm_submit(options, request, pending, error))
        return false;
    warn_of_public_seed(options);
    return true;
}
