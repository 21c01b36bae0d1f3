// Threads run the cases, and the caller's thread takes their results in order. When one has run
// away, whatever came after it is thrown out, finished or not, but for the course tier.
#include "grader/grading/schedule.h"

#include "grader/diagnosis/doubts.h"
#include "grader/grading/alarm.h"
#include "grader/grading/conclude.h"
#include "grader/sets/steps.h"

// Of the time that is left before a deadline, so that one case which hangs cannot take it all.
enum { PERCENT_FOR_ONE_CASE = 75 };

struct slot {
    const struct test_case *test_case;
    GCancellable *stop;
    struct case_result *result;
    GError *error;
    bool is_done, is_doomed;
};

struct schedule {
    struct submission *submission;
    struct slot *slots;
    unsigned count;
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
        .cancellable = slot->stop,
    };
    int64_t deadline = schedule->submission->options->deadline, now = g_get_monotonic_time();
    struct alarm *alarm =
        alarm_new(deadline ? now + (deadline - now) * PERCENT_FOR_ONE_CASE / 100 : 0, slot->stop);
    if (!g_cancellable_set_error_if_cancelled(slot->stop, &slot->error))
        slot->result = submission_run(schedule->submission, &request, &slot->error);
    alarm_free(alarm);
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

static void skip(struct result *result, const struct slot *slot, enum backend backend,
                 const char *reason)
{
    struct case_result *skipped = case_result_new(slot->test_case, backend);
    skipped->status = CASE_SKIPPED;
    skipped->reason = reason;
    skipped->follows_runaway = slot->is_doomed;
    g_ptr_array_add(result->cases, skipped);
}

// Larger cases would run away too, unless the first and larger `tiny` has shown that they need not.
// The course tier still runs until one of its own does: a file may be written for that size alone.
static void doom_the_rest(struct schedule *schedule, unsigned index)
{
    const struct grade_options *options = schedule->submission->options;
    const struct case_result *result = schedule->slots[index].result;
    bool is_decided = options->seeks_only_verdict && result->status == CASE_FAILED &&
                      !doubts_first(result->findings);
    if (!is_decided &&
        (!result->ran_away || set_work(options->set, result->test_case) <
                                  set_work(options->set, schedule->slots->test_case)))
        return;
    bool spares_course = !is_decided && result->test_case->tier != TIER_COURSE;
    for (unsigned i = index + 1; i < schedule->count; i++) {
        struct slot *slot = &schedule->slots[i];
        if (slot->test_case->entry_point != result->test_case->entry_point ||
            (spares_course && slot->test_case->tier == TIER_COURSE))
            continue;
        slot->is_doomed = true;
        g_cancellable_cancel(slot->stop);
    }
}

static bool take_result(struct schedule *schedule, unsigned index, struct result *result,
                        GError **error)
{
    struct slot *slot = &schedule->slots[index];
    if (schedule->submission->options->deadline &&
        g_error_matches(slot->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        g_autofree char *step =
            g_strdup_printf("while the case %s (%s) had yet to finish", slot->test_case->name,
                            slot->test_case->description);
        result_cut_off(result, step);
        skip(result, slot, schedule->submission->executable.backend, "the time ran out");
        return true;
    }
    if (slot->error) {
        g_propagate_error(error, g_steal_pointer(&slot->error));
        return false;
    }
    doom_the_rest(schedule, index);
    g_ptr_array_add(result->cases, g_steal_pointer(&slot->result));
    return true;
}

static bool collect(struct schedule *schedule, GThreadPool *pool, struct result *result,
                    GError **error)
{
    enum backend backend = schedule->submission->executable.backend;
    for (unsigned i = 0; i < schedule->count; i++) {
        struct slot *slot = &schedule->slots[i];
        bool is_scale = slot->test_case->tier == TIER_SCALE;
        if (is_scale && backend == BACKEND_SIMULATOR &&
            !schedule->submission->options->profiled_card) {
            skip(result, slot, backend, "needs a GPU");
            continue;
        }
        if (slot->is_doomed) {
            skip(result, slot, backend, "a smaller case had to be stopped");
            continue;
        }
        announce(schedule->submission->options, result, "%s case %u of %u: %s",
                 backend == BACKEND_GPU ? "running on the GPU," : "simulating", i + 1,
                 schedule->count, slot->test_case->description);
        // Each scale case has the GPU to itself.
        if (is_scale)
            g_thread_pool_push(pool, slot, NULL);
        wait_for(schedule, slot);
        if (!take_result(schedule, i, result, error))
            return false;
    }
    return true;
}

static void stop_all(GCancellable *cancelled, void *data)
{
    (void)cancelled;
    const struct schedule *schedule = data;
    for (unsigned i = 0; i < schedule->count; i++)
        g_cancellable_cancel(schedule->slots[i].stop);
}

// Against a deadline, the cases that are worth most start first. That changes no result.
static void start_cases(struct schedule *schedule, GThreadPool *pool)
{
    bool has_deadline = schedule->submission->options->deadline != 0;
    for (unsigned i = 0; i < schedule->count && has_deadline; i++)
        if (schedule->slots[i].test_case->tier == TIER_COURSE)
            g_thread_pool_push(pool, &schedule->slots[i], NULL);
    for (unsigned i = 0; i < schedule->count; i++) {
        enum tier tier = schedule->slots[i].test_case->tier;
        if (tier == TIER_EDGE || (tier == TIER_COURSE && !has_deadline))
            g_thread_pool_push(pool, &schedule->slots[i], NULL);
    }
}

bool schedule_run(struct submission *submission, const GPtrArray *cases, unsigned jobs,
                  struct result *result, GError **error)
{
    g_autofree struct slot *slots = g_new0(struct slot, cases->len);
    for (unsigned i = 0; i < cases->len; i++)
        slots[i] = (struct slot){cases->pdata[i], .stop = g_cancellable_new()};
    struct schedule schedule = {submission, slots, .count = cases->len};
    g_mutex_init(&schedule.lock);
    g_cond_init(&schedule.slot_done);
    GCancellable *outer = submission->options->cancellable;
    gulong connection =
        outer ? g_cancellable_connect(outer, G_CALLBACK(stop_all), &schedule, NULL) : 0;

    GThreadPool *pool = g_thread_pool_new(run_slot, &schedule, (int)MAX(jobs, 1), FALSE, NULL);
    start_cases(&schedule, pool);
    bool has_run = collect(&schedule, pool, result, error);
    stop_all(NULL, &schedule);
    g_thread_pool_free(pool, TRUE, TRUE);
    g_cancellable_disconnect(outer, connection);

    for (unsigned i = 0; i < cases->len; i++) {
        case_result_free(slots[i].result);
        g_clear_error(&slots[i].error);
        g_object_unref(slots[i].stop);
    }
    g_mutex_clear(&schedule.lock);
    g_cond_clear(&schedule.slot_done);
    return has_run;
}
