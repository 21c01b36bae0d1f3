// The course of `cs344 class`: read the download, recall what is known, grade the rest, and write
// the tables.
#include <string.h>

#include "grader/classroom/key.h"
#include "grader/classroom/queue.h"
#include "grader/classroom/sandbox.h"
#include "grader/classroom/slurm.h"
#include "grader/classroom/tables.h"
#include "grader/compile/device.h"
#include "grader/sets/code.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

struct class
{
    const struct class_options *options;
    struct lab *lab;
    struct ledger ledger;
    GPtrArray *uploads, *students;
    GArray *rows;       // struct row: this shard's, or everyone's
    GPtrArray *pending; // those of them that have a file and no result
    unsigned failures;  // students who have no grade through no fault of their own
};

static void row_clear(void *data)
{
    struct row *row = data;
    choice_clear(&row->choice);
    g_free(row->fingerprint);
    json_decref(row->result);
}

static void class_clear(struct class *class)
{
    g_clear_pointer(&class->pending, g_ptr_array_unref);
    g_clear_pointer(&class->rows, g_array_unref);
    g_clear_pointer(&class->students, g_ptr_array_unref);
    g_clear_pointer(&class->uploads, g_ptr_array_unref);
    ledger_close(&class->ledger);
    lab_close(class->lab);
}

static bool make_rows(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    for (unsigned i = options->shard; i < class->students->len; i += MAX(options->shard_count, 1)) {
        g_array_set_size(class->rows, class->rows->len + 1);
        struct row *row = &g_array_index(class->rows, struct row, class->rows->len - 1);
        row->student = class->students->pdata[i];
        g_autofree char *folder = workspace_make_folder(class->lab->workspace, error);
        if (!folder ||
            !choice_make(&row->choice, row->student, options->grading.set, folder, error))
            return false;
    }
    return true;
}

static bool recall_rows(struct class *class, GError **error)
{
    for (unsigned i = 0; i < class->rows->len; i++) {
        struct row *row = &g_array_index(class->rows, struct row, i);
        ledger_recall(&class->ledger, row);
        // What the simulator could not grade, this machine's GPU may.
        if (row->result && !row_has_score(row) && !class->options->only_merges)
            g_clear_pointer(&row->result, json_decref);
        if (row->choice.file && !row->result)
            g_ptr_array_add(class->pending, row);
        if (!row->choice.file && !record_refusal(&class->ledger, row, row->choice.problem, error))
            return false;
    }
    return true;
}

static bool class_open(struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    class->pending = g_ptr_array_new();
    class->rows = g_array_new(FALSE, TRUE, sizeof(struct row));
    g_array_set_clear_func(class->rows, row_clear);

    // The lab comes first, since its janitor is a copy of this process.
    if (!(class->lab = lab_open(error)) ||
        !set_code_prepare(options->grading.set,
                          &(struct supervision){.workspace = class->lab->workspace}, error) ||
        !(class->uploads = uploads_read(options->submissions, options->output, error)))
        return false;
    class->students = roster_make(class->uploads);
    if (class->students->len == 0)
        return fail(error, EXIT_USAGE, "there are no submissions in %s.", options->submissions);
    return ledger_open(&class->ledger, options, class->lab, error) && make_rows(class, error) &&
           recall_rows(class, error);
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
                            ? "the key's points for scale or speed need"
                            : "the options ask for",
                        device.problem);
    }
    return true;
}

static char **open_sandbox(const struct class *class, bool has_gpu, GError **error)
{
    const struct class_options *options = class->options;
    const char *secrets[] = {options->submissions, options->output, options->grading.set->solutions,
                             options->key_file, NULL};
    g_autoptr(GError) problem = NULL;
    char **sandbox = sandbox_open(class->lab, secrets, has_gpu, &problem);
    if (!sandbox)
        fail(error, EXIT_CANNOT_GRADE,
             "the sandbox cannot start: %s. docs/grading-machines.md has remedies. With --no-sandbox, "
             "the students' code runs with all your rights.",
             problem->message);
    return sandbox;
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
    grading.sandbox = (const char *const *)sandbox;
    grading.keep_arrays = true;
    fprintf(stderr, "%s: grading %u of %u students %s%s.\n", grading.set->name, class->pending->len,
            class->rows->len,
            !has_gpu                     ? "in the simulator"
            : grading.backend == USE_GPU ? "on the GPU"
                                         : "in the simulator and on the GPU",
            sandbox ? "" : ", without a sandbox");
    return queue_run(class->lab, &class->ledger, &grading, class->pending, &class->failures, error);
}

static bool give_up_pending(struct class *class, GError **error)
{
    for (; class->failures < class->pending->len; class->failures++) {
        if (!record_refusal(&class->ledger, class->pending->pdata[class->failures],
                            "no job has graded this file", error))
            return false;
    }
    return true;
}

// Takes `text`.
static bool write_output(const struct class *class, const char *name, char *text, GError **error)
{
    g_autofree char *path = g_build_filename(class->options->output, name, NULL);
    bool is_written = file_write(path, text, strlen(text), error);
    g_free(text);
    return is_written;
}

static void print_summary(const struct class *class)
{
    unsigned passed = 0, ungraded = 0;
    for (unsigned i = 0; i < class->rows->len; i++) {
        const struct row *row = &g_array_index(class->rows, struct row, i);
        passed += g_str_equal(row_text(row, "verdict"), "pass");
        ungraded += !row_has_score(row);
        if (!row_has_score(row))
            printf("Not graded: %s: %s\n", row->student->name, row_message(row));
    }
    g_autofree char *output = text_printable(class->options->output);
    printf("%u student%s: %u passed, %u failed, %u not graded.\n"
           "The grades are in %s: grades.csv, canvas.csv, index.html and reports/.\n",
           class->rows->len, class->rows->len == 1 ? "" : "s", passed,
           class->rows->len - passed - ungraded, ungraded, output);
}

static bool write_tables(const struct class *class, GError **error)
{
    const struct class_options *options = class->options;
    if (!write_output(class, "canvas.csv", table_for_canvas(class->rows, options->assignment),
                      error) ||
        !write_output(class, "index.html", index_page(class->rows, options->grading.set), error) ||
        !write_output(class, "grades.csv", table_of_grades(class->rows), error))
        return false;
    print_summary(class);
    return true;
}

bool class_grade(const struct class_options *options, GError **error)
{
    // The reports tell students what to type in their own copy of the course.
    g_setenv("CS344_PROGRAM", "./cs344", TRUE);
    struct class class = {.options = options};
    bool is_done = class_open(&class, error) &&
                   (options->only_merges ? give_up_pending : grade_pending)(&class, error) &&
                   (options->shard_count || write_tables(&class, error));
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
    class_clear(&class);
    return is_open && slurm_submit(options, request, pending, error);
}
