// Batches, and the judging of every timed run, with a worker that needs no GPU.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "grader/bench/contender.h"
#include "grader/sets/registry.h"

enum { RUNS = 6, CASE_BYTES = 2 * 1025 * sizeof(unsigned) };

static char *stand_in;
static struct supervision supervision;

static struct batch *make_batch(uint64_t memory_bytes, unsigned runs_so_far)
{
    const struct problem_set *scan = set_find("scan", NULL);
    g_autoptr(GBytes) probes = g_bytes_new_static("none", 4);
    struct batch_request request = {scan,
                                    case_find(scan, "size_1025", NULL),
                                    .runs = RUNS,
                                    .runs_so_far = runs_so_far,
                                    .memory_bytes = memory_bytes,
                                    .probes = probes};
    struct batch *batch = batch_make(&request, NULL);
    assert_non_null(batch);
    return batch;
}

// Returns how many runs counted.
static unsigned expect(struct batch *batch, const char *behaviour, enum row_status status,
                       const char *note)
{
    g_setenv("BEHAVIOUR", behaviour, TRUE);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct laps));
    struct contender contender = {
        .build = {.folder = supervision.workspace->folder, .program = stand_in}, .runs = runs};
    assert_true(
        contender_run(&contender, &(struct bench){&supervision, .runs = RUNS}, batch, NULL));
    g_autofree char *found = contender.note;
    assert_int_equal(contender.status, status);
    assert_string_equal(found ? found : "", note);
    if (g_str_equal(behaviour, "right")) // the call that warms up is left out
        assert_float_equal(g_array_index(runs, struct laps, 0).microseconds[0], 101, 0);
    return runs->len;
}

static void only_right_runs_count(void **state)
{
    (void)state;
    struct batch *batch = make_batch(1 << 30, 0);
    assert_int_equal(batch->bytes_read, CASE_BYTES / 2);
    assert_int_equal(batch->bytes_written, CASE_BYTES / 2);
    assert_int_equal(expect(batch, "right", ROW_TIMED, ""), RUNS);
    // The answers of the worker before it must be gone.
    expect(batch, "idle", ROW_FAILED, "its output was wrong");
    expect(batch, "replay", ROW_FAILED, "its output was wrong in call 2 of one process");
    expect(batch, "last_wrong", ROW_FAILED, "its output was wrong in call 7 of one process");
    expect(batch, "crash", ROW_FAILED,
           "it crashed, exited or met a CUDA error in call 3 of one process");
    expect(batch, "no_time", ROW_FAILED, "it crashed, exited or met a CUDA error");
    expect(batch, "small_card", ROW_SKIPPED, "the GPU could not hold the case");
    assert_int_equal(expect(batch, "slow", ROW_TIMED, ""), 3);
    batch_free(batch);
}

static void a_batch_fits_the_memory(void **state)
{
    (void)state;
    const struct {
        uint64_t memory_bytes;
        unsigned runs_so_far, call_count;
    } plans[] = {{7 * CASE_BYTES, 0, 3}, {7 * CASE_BYTES, RUNS - 1, 2}, {3 * CASE_BYTES, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        struct batch *batch = make_batch(plans[i].memory_bytes, plans[i].runs_so_far);
        assert_int_equal(batch->call_count, plans[i].call_count);
        batch_free(batch);
    }
}

static bool has_entry_point(const struct problem_set *set, const char *name)
{
    const struct entry_point *entry = set->entry_points;
    while (entry->name && !g_str_equal(entry->name, name))
        entry++;
    return entry->name && entry - set->entry_points < MAX_LAPS;
}

static bool has_contender(const GPtrArray *contenders, const char *label)
{
    for (unsigned i = 0; i < contenders->len; i++) {
        if (g_str_equal(((const struct contender *)contenders->pdata[i])->label, label))
            return true;
    }
    return false;
}

static void benchmarks_name_what_exists(void **state)
{
    (void)state;
    for (const struct problem_set *const *set = course_sets(NULL); *set; set++) {
        g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(contender_free);
        assert_true(contenders_add(contenders, &(struct bench_entry){*set, NULL}, false, NULL));
        for (const struct baseline *each = (*set)->baselines; each && each->label; each++)
            assert_true(has_contender(contenders, each->label));
        for (const struct benchmark *each = (*set)->benchmarks; each && each->case_name; each++) {
            assert_non_null(case_find(*set, each->case_name, NULL));
            assert_true(!each->entry_point || has_entry_point(*set, each->entry_point));
            assert_true(!each->rival || has_contender(contenders, "tuned.cu"));
            assert_true(!each->rival || g_str_equal(each->rival, MEMORY_FLOOR) ||
                        g_str_equal(each->rival, BUS_FLOOR) ||
                        has_contender(contenders, each->rival));
        }
    }
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_right_runs_count),
        cmocka_unit_test(a_batch_fits_the_memory),
        cmocka_unit_test(benchmarks_name_what_exists),
    };
    stand_in = arguments[count - 1];
    struct workspace *workspace = workspace_open(NULL);
    supervision.workspace = workspace;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    workspace_close(workspace);
    return failures;
}
