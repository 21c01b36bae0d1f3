// Findings are best ranked when all are in. So they wait for the program's end, but only for a
// moment: it may run for hours, or be killed.
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "grader/compile/program.h"
#include "grader/diagnosis/doubts.h"
#include "grader/diagnosis/run.h"
#include "grader/diagnosis/shapes.h"
#include "grader/nvcc/nvcc.h"
#include "grader/render/text.h"
#include "grader/support/paths.h"

enum { PATIENCE_MILLISECONDS = 3000 };

struct explainer {
    struct diagnosis diagnosis;
    struct executable executable;
    struct records records;
    GPtrArray *shown; // struct finding
};

static gboolean is_same(const void *first, const void *second)
{
    return finding_has_same_cause(first, second) &&
           ((const struct finding *)first)->is_error == ((const struct finding *)second)->is_error;
}

// Only the sources that the findings mention are known, and none of the options of their build.
static void add_shapes(const struct explainer *explainer)
{
    const struct diagnosis *diagnosis = &explainer->diagnosis;
    const struct supervision *supervision = &explainer->executable.supervision;
    struct toolkit toolkit = {0};
    g_autoptr(GPtrArray) ptx = g_ptr_array_new_with_free_func(g_free);
    bool can_compile = shapes_are_wanted(diagnosis) && toolkit_find(&toolkit, supervision, NULL);
    for (unsigned i = 0; can_compile && i < diagnosis->source->files->len; i++) {
        const char *paths[] = {((struct source_file *)diagnosis->source->files->pdata[i])->path,
                               NULL};
        struct nvcc_line *line =
            nvcc_role_of(*paths) == NVCC_CUDA_SOURCE ? nvcc_line_parse(paths, NULL) : NULL;
        struct source *source =
            line ? source_read_program(paths, foreign_roots_new(toolkit.folder), NULL) : NULL;
        if (source)
            survey_program(&(struct survey){.ptx = ptx},
                           &(struct program_request){&toolkit, line, source, .jobs = 1},
                           supervision, NULL);
        g_clear_pointer(&source, source_unref);
        g_clear_pointer(&line, nvcc_line_free);
    }
    shapes_add_by_guess(diagnosis, ptx, explainer->executable.build.program);
    toolkit_clear(&toolkit);
}

static void show_new_findings(struct explainer *explainer)
{
    struct diagnosis *diagnosis = &explainer->diagnosis;
    struct run run = {&explainer->executable, .process = &(struct process_outcome){0},
                      .records = &explainer->records};
    g_autoptr(GPtrArray) findings = run_findings(&run);
    doubts_let_stand(findings);
    diagnosis_begin_merging(diagnosis);
    diagnosis_merge_run(diagnosis, findings, false);
    diagnosis_rank(diagnosis);
    add_shapes(explainer);

    struct style style = style_for(stderr);
    for (unsigned i = 0; i < diagnosis->findings->len; i++) {
        struct finding *finding = diagnosis->findings->pdata[i];
        if (g_ptr_array_find_with_equal_func(explainer->shown, finding, is_same, NULL))
            continue;
        g_autofree char *text = terminal_finding(diagnosis, finding, &style);
        fprintf(stderr, "%s\n", text);
        finding_list_add_shared(explainer->shown, finding);
    }
}

static void show_summary(const struct explainer *explainer)
{
    g_autofree char *tally = terminal_tally(&explainer->diagnosis);
    fprintf(stderr, "SUMMARY: cs344: %s in %s", tally, explainer->diagnosis.file);
    if (explainer->records.dropped_findings)
        fprintf(stderr, "; %" PRIu64 " more were left out, since the limit is %d of each",
                explainer->records.dropped_findings, MAX_FINDINGS);
    fputc('\n', stderr);
}

static void follow(struct explainer *explainer)
{
    g_autoptr(GString) stream = g_string_new(NULL);
    int64_t deadline = 0;
    for (;;) {
        int left = (int)MAX((deadline - g_get_monotonic_time()) / 1000, 0);
        if ((deadline && left == 0) ||
            poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, deadline ? left : -1) == 0) {
            show_new_findings(explainer);
            deadline = 0;
            continue;
        }
        char bytes[1 << 16];
        ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
        if (count <= 0)
            return;
        g_string_append_len(stream, bytes, count);
        records_follow(&explainer->records, stream->str, stream->len);
        g_string_erase(stream, 0, (gssize)explainer->records.parsed_bytes);
        explainer->records.parsed_bytes = 0;
        if (!deadline)
            deadline = g_get_monotonic_time() + PATIENCE_MILLISECONDS * 1000;
    }
}

bool explain_records(const char *program, const char *toolkit_folder, GError **error)
{
    if (fork() > 0) // see start_explainer()
        return true;
    struct workspace *workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autofree char *name = path_for_display(program);
    struct explainer explainer = {diagnosis_new(name, 0), .shown = finding_list_new()};
    struct diagnosis *diagnosis = &explainer.diagnosis;
    diagnosis->source =
        source_read_program((const char *[]){NULL}, foreign_roots_new(toolkit_folder), NULL);
    executable_start(&explainer.executable, NULL, (struct supervision){.workspace = workspace},
                     diagnosis->source, BACKEND_SIMULATOR);
    explainer.executable.build.program = g_strdup(program);
    explainer.executable.build.folder = workspace_make_folder(workspace, NULL);

    records_follow(&explainer.records, "", 0);
    follow(&explainer);
    show_new_findings(&explainer);
    // The source can clear a record, as it does for an early return.
    if (explainer.shown->len > 0 || explainer.records.trouble)
        show_summary(&explainer);
    bool is_fine = !explainer.records.trouble ||
                   fail(error, EXIT_CANNOT_GRADE, "%s", explainer.records.trouble);

    g_ptr_array_unref(explainer.shown);
    records_clear(&explainer.records);
    executable_clear(&explainer.executable);
    diagnosis_clear(diagnosis);
    workspace_close(workspace);
    return is_fine;
}
