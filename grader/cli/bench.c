// cs344 bench: how fast is it, and how fast could it be?
#include "grader/bench/bench.h"
#include "grader/cli/grading_options.h"
#include "grader/grading/progress.h"
#include "grader/render/style.h"
#include "grader/sets/files.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

enum { MAX_RUNS = 1000 };

static void entry_clear(void *data)
{
    struct bench_entry *entry = data;
    g_clear_pointer(&entry->submission, source_unref);
}

// Without `file`, the learner's own file takes part if there is one.
static bool add_entry(GArray *entries, const struct problem_set *set, const char *file,
                      GError **error)
{
    g_autofree char *own = student_file(set);
    if (!file && g_file_test(own, G_FILE_TEST_EXISTS))
        file = own;
    struct bench_entry entry = {set, file ? set_read_source(set, file, NULL, error) : NULL};
    g_array_append_val(entries, entry);
    return !file || entry.submission;
}

static bool choose_entries(const struct invocation *invocation, GArray *entries, GError **error)
{
    if (invocation->operand_count > 0) {
        const struct problem_set *set = set_find(invocation->operands[0], error);
        return set && add_entry(entries, set, invocation->operands[1], error);
    }
    if (option_given(invocation, "case"))
        return fail(error, EXIT_USAGE, "--case needs a set, as in: bench scan --case course");
    const struct problem_set *const *set = course_sets(error);
    for (; set && *set; set++) {
        if (!add_entry(entries, *set, NULL, error))
            return false;
    }
    return set != NULL;
}

// The words of a command for the same set and file. The caller frees them.
static char *command_for(const char *name, const GArray *entries)
{
    const struct bench_entry *entry = (const struct bench_entry *)entries->data;
    g_autofree char *program = text_shell_word(program_name());
    if (entries->len > 1)
        return g_strdup_printf("%s %s SET", program, name);
    g_autofree char *file =
        entry->submission ? text_shell_word(source_main(entry->submission)->path) : NULL;
    g_autofree char *command =
        g_strdup_printf("%s %s %s %s", program, name, entry->set->operand, file ? file : "FILE");
    return text_printable(command);
}

static bool check_device(const struct device *device, const GArray *entries, GError **error)
{
    if (device->state == DEVICE_USABLE)
        return true;
    g_autofree char *profile = command_for("profile", entries);
    return fail(error, EXIT_CANNOT_GRADE,
                "bench measures time on a GPU, and %s.\n"
                "This needs none, and shows which lines make a kernel slow:\n  %s",
                device->problem, profile);
}

static void print_newest_section(const struct bench_report *report)
{
    status_line_show("");
    g_autofree char *text = bench_table(report, report->sections->len - 1);
    fputs(text, stdout);
    fflush(stdout);
}

// Prints what is left to print. A library that is missing is no failure, but any other file without
// a time is.
static enum exit_code conclude(const struct bench_report *report, const GArray *entries,
                               bool as_json)
{
    enum exit_code code = EXIT_PASSED;
    for (unsigned s = 0; s < report->sections->len; s++) {
        const struct bench_section *section = report->sections->pdata[s];
        for (unsigned r = 0; r < section->rows->len; r++) {
            const struct bench_row *row = section->rows->pdata[r];
            if (row->status == ROW_FAILED && row->role == ROW_SUBMISSION)
                code = EXIT_FAILED;
            else if (row->status != ROW_TIMED && row->role != ROW_LIBRARY && code == EXIT_PASSED)
                code = EXIT_CANNOT_GRADE;
        }
    }
    if (as_json) {
        g_autofree char *text = bench_json(report);
        fputs(text, stdout);
    } else if (code == EXIT_FAILED) {
        g_autofree char *grade = command_for("grade", entries);
        printf("\nOnly a correct file is timed. To see what is wrong: %s\n", grade);
    }
    return code;
}

static enum exit_code bench(const struct invocation *invocation, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct bench_entry));
    g_array_set_clear_func(entries, entry_clear);
    if (!choose_entries(invocation, entries, error))
        return EXIT_USAGE;
    struct grade_options options =
        grade_options_default(g_array_index(entries, struct bench_entry, 0).set, NULL);
    uint64_t runs = 0;
    if (!grading_options_read(invocation, &options, error) ||
        !option_number(invocation, "runs", 1, MAX_RUNS, &runs, error))
        return EXIT_USAGE;

    struct lab *lab = lab_open(error);
    if (!lab)
        return EXIT_CANNOT_GRADE;
    bool as_json = option_given(invocation, "json");
    struct supervision supervision = {.workspace = lab->workspace};
    struct device device = device_probe(options.device, &lab->toolkit, &supervision);
    struct bench bench = {.supervision = &supervision,
                          .toolkit = &lab->toolkit,
                          .device = &device,
                          .seed = options.seed,
                          .runs = (unsigned)runs,
                          .only_case = options.only_case,
                          .progress = status_line_show,
                          .on_section = as_json ? NULL : print_newest_section};
    struct bench_report report = {0};
    bool has_run =
        check_device(&device, entries, error) &&
        bench_run(&bench, (struct bench_entry *)entries->data, entries->len, &report, error);
    status_line_show("");
    enum exit_code code = has_run ? conclude(&report, entries, as_json) : EXIT_CANNOT_GRADE;
    bench_report_clear(&report);
    bench_clear(&bench);
    lab_close(lab);
    return code;
}

const struct command bench_command = {
    .name = "bench",
    .operands = "[SET [FILE]]",
    .max_operands = 2,
    .summary = "time a file on the GPU, next to the references and libraries",
    .description =
        "Times FILE next to the set's solution.cu and tuned.cu, NVIDIA's libraries, the\n"
        "CPU reference and the least time that memory allows. FILE defaults to\n"
        "student/SET/student_func.cu, if there is one. Without SET it times every set,\n"
        "which takes some minutes.\n\n"
        "Each run has a new input and an empty L2 cache, and its output is checked. The\n"
        "spread leaves out the fastest and the slowest tenth of the runs.\n\n"
        "It needs a GPU. Without one, 'cs344 profile' shows what makes a kernel slow.",
    .examples = "cs344 bench scan\n"
                "cs344 bench histogram my_histogram.cu --case course\n"
                "cs344 bench --json",
    .options =
        (const struct command_option[]){
            {"case", "NAME", "time this case in place of the set's usual ones"},
            {"runs", "N", "runs of each file (default 51, or 11 above 100 MB)"},
            OPTION_DEVICE,
            {"seed", "N", "other inputs (default 1)"},
            OPTION_JSON,
            {0},
        },
    .run = bench,
};
