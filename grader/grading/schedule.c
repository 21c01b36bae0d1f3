// Threads run the cases, and the caller's thread takes their results in order. When one has run
// away, whatever came after it is thrown out, finished or not.
#include "grader/grading/schedule.h"

#include "grader/diagnosis/doubts.h"
#include "grader/grading/conclude.h"
#include "grader/sets/steps.h"

struct slot {
    const struct test_case *test_case;
    struct case_result *result;
    GError *error;
    bool is_done;
};

struct schedule {
    struct submission *submission;
    GCancellable *stop;
    GMutex lock;
    GCond slot_done;
};

void announce(const struct grade_options *options, struct result *result, const char *format, ...)
{
    if (!options->on_progress)
        return;
    va_list values;
    va_start(values, format);
    g_autofree char *step = g_strdup_vprintf(format, values);
    va_end(values);
    result_conclude(result, options);
    options->on_progress(step, result, options->context);
}

static int compare_cases(const void *first, const void *second, void *data)
{
    const struct problem_set *set = data;
    const struct test_case *a = *(struct test_case *const *)first;
    const struct test_case *b = *(struct test_case *const *)second;
    int by_name = g_str_equal(b->name, "tiny") - g_str_equal(a->name, "tiny");
    int by_tier = (a->tier == TIER_SCALE) - (b->tier == TIER_SCALE);
    uint64_t work_of_a = set_work(set, a), work_of_b = set_work(set, b);
    int by_work = (work_of_a > work_of_b) - (work_of_a < work_of_b);
    return by_name ? by_name : by_tier ? by_tier : by_work;
}

GPtrArray *schedule_order(const struct grade_options *options)
{
    GPtrArray *cases = g_ptr_array_new();
    const struct test_case *only =
        options->only_call ? options->only_call->test_case : options->only_case;
    if (only)
        g_ptr_array_add(cases, (void *)only);
    for (const struct test_case *known = options->set->cases; !only && known->name; known++)
        g_ptr_array_add(cases, (void *)known);
    g_ptr_array_sort_with_data(cases, compare_cases, (void *)options->set);
    return cases;
}

static void run_slot(void *slot_data, void *schedule_data)
{
    struct slot *slot = slot_data;
    struct schedule *schedule = schedule_data;
    struct run_request request = {
        .test_case = slot->test_case,
        .call = schedule->submission->options->only_call,
        .cancellable = schedule->stop,
    };
    if (!g_cancellable_set_error_if_cancelled(schedule->stop, &slot->error))
        slot->result = submission_run(schedule->submission, &request, &slot->error);
    g_mutex_lock(&schedule->lock);
    slot->is_done = true;
    g_cond_broadcast(&schedule->slot_done);
    g_mutex_unlock(&schedule->lock);
}

static void wait_for(struct schedule *schedule, const struct slot *slot)
{
    g_mutex_lock(&schedule->lock);
    while (!slot->is_done)
        g_cond_wait(&schedule->slot_done, &schedule->lock);
    g_mutex_unlock(&schedule->lock);
}

static void skip(struct result *result, const struct test_case *test_case, enum backend backend,
                 const char *reason)
{
    struct case_result *skipped = case_result_new(test_case, backend);
    skipped->status = CASE_SKIPPED;
    skipped->reason = reason;
    g_ptr_array_add(result->cases, skipped);
}

// Larger cases would run away too, unless the first and larger `tiny` has shown that they need not.
static bool dooms_the_rest(const struct grade_options *options, const struct slot *slots,
                           unsigned index)
{
    const struct case_result *result = slots[index].result;
    if (options->seeks_only_verdict && result->status == CASE_FAILED &&
        !doubts_first(result->findings))
        return true;
    return result->ran_away && set_work(options->set, slots[index].test_case) >=
                                   set_work(options->set, slots[0].test_case);
}

static bool collect(struct schedule *schedule, GThreadPool *pool, struct slot *slots,
                    unsigned count, struct result *result, GError **error)
{
    const struct grade_options *options = schedule->submission->options;
    enum backend backend = schedule->submission->executable.backend;
    g_autoptr(GPtrArray) doomed = g_ptr_array_new(); // entry points; NULL stands for all together
    for (unsigned i = 0; i < count; i++) {
        bool is_scale = slots[i].test_case->tier == TIER_SCALE;
        if (is_scale && backend == BACKEND_SIMULATOR) {
            skip(result, slots[i].test_case, backend, "needs a GPU");
            continue;
        }
        if (g_ptr_array_find(doomed, slots[i].test_case->entry_point, NULL)) {
            skip(result, slots[i].test_case, backend, "a smaller case had to be stopped");
            continue;
        }
        announce(options, result, "%s case %u of %u: %s",
                 backend == BACKEND_GPU ? "running on the GPU," : "simulating", i + 1, count,
                 slots[i].test_case->description);
        // Each scale case has the GPU to itself.
        if (is_scale)
            g_thread_pool_push(pool, &slots[i], NULL);
        wait_for(schedule, &slots[i]);
        if (slots[i].error) {
            g_propagate_error(error, g_steal_pointer(&slots[i].error));
            return false;
        }
        if (dooms_the_rest(options, slots, i))
            g_ptr_array_add(doomed, (char *)slots[i].test_case->entry_point);
        g_ptr_array_add(result->cases, g_steal_pointer(&slots[i].result));
    }
    return true;
}

static void pass_on_cancellation(GCancellable *cancelled, void *stop)
{
    (void)cancelled;
    g_cancellable_cancel(stop);
}

bool schedule_run(struct submission *submission, const GPtrArray *cases, unsigned jobs,
                  struct result *result, GError **error)
{
    g_autoptr(GCancellable) stop = g_cancellable_new();
    GCancellable *outer = submission->options->cancellable;
    gulong connection =
        outer ? g_cancellable_connect(outer, G_CALLBACK(pass_on_cancellation), stop, NULL) : 0;
    struct schedule schedule = {.submission = submission, .stop = stop};
    g_mutex_init(&schedule.lock);
    g_cond_init(&schedule.slot_done);

    GThreadPool *pool = g_thread_pool_new(run_slot, &schedule, (int)MAX(jobs, 1), FALSE, NULL);
    g_autofree struct slot *slots = g_new0(struct slot, cases->len);
    for (unsigned i = 0; i < cases->len; i++) {
        slots[i].test_case = cases->pdata[i];
        if (slots[i].test_case->tier != TIER_SCALE)
            g_thread_pool_push(pool, &slots[i], NULL);
    }
    bool has_run = collect(&schedule, pool, slots, cases->len, result, error);
    g_cancellable_cancel(stop);
    g_thread_pool_free(pool, TRUE, TRUE);

    for (unsigned i = 0; i < cases->len; i++) {
        case_result_free(slots[i].result);
        g_clear_error(&slots[i].error);
    }
    g_cancellable_disconnect(outer, connection);
    g_mutex_clear(&schedule.lock);
    g_cond_clear(&schedule.slot_done);
    return has_run;
}
