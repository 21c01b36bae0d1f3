// Each thread takes the next student and grades them from start to end. It belongs to one GPU, for
// which it queues with that card's other threads; compiling and simulating need no turn.
#include "grader/classroom/queue.h"

#include <math.h>

#include "grader/classroom/gradebook.h"
#include "grader/classroom/speed.h"
#include "grader/support/text.h"

struct queue {
    const struct lab *lab;
    const struct ledger *ledger;
    const struct grade_options *options;
    const GPtrArray *rows;
    int64_t start_time;
    GMutex gpu_locks[MAX_DEVICES];

    GMutex lock; // guards the rest
    unsigned threads_started, taken, done, failures;
    GError *error;
};

bool record_refusal(const struct ledger *ledger, struct row *row, const char *reason,
                    GError **error)
{
    const struct grade_options *options = &ledger->options->grading;
    struct result *result =
        result_new(options->set, row->choice.file ? row->choice.file : "", options->seed);
    result->diagnosis.seed_is_private = options->seed_is_private;
    result->diagnosis.error = text_printable(reason);
    bool is_written = ledger_record(ledger, row, result, false, error);
    result_free(result);
    return is_written;
}

static char *time_left(const struct queue *queue)
{
    double minutes = (double)(g_get_monotonic_time() - queue->start_time) / G_USEC_PER_SEC / 60;
    double rate = queue->done / minutes;
    if (queue->done == queue->rows->len)
        return g_strdup_printf("%.1f a minute", rate);
    return g_strdup_printf("%.1f a minute, about %.0f min left", rate,
                           ceil((queue->rows->len - queue->done) / rate));
}

static void show_progress(const struct queue *queue, const struct row *row)
{
    g_autofree char *estimate = time_left(queue);
    g_autofree char *outcome = row_has_score(row) ? g_strdup_printf("%g", row_number(row, "score"))
                                                  : g_strdup("not graded");
    fprintf(stderr, "[%u/%u] %s: %s%s%s (%s)\n", queue->done, queue->rows->len, row->student->name,
            outcome, *row_cause(row) ? ", " : "", row_cause(row), estimate);
}

static void grade_row(struct queue *queue, struct grade_options options, struct row *row)
{
    g_autofree char *file = g_build_filename(row->choice.folder, row->choice.file, NULL);
    options.file = file;
    options.boundary = row->choice.folder;
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GError) error = NULL;
    struct result *result = grade_with_speed(queue->lab, &options, &trouble);
    if (result)
        ledger_record(queue->ledger, row, result, true, &error);
    else
        record_refusal(queue->ledger, row, trouble->message, &error);
    result_free(result);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    queue->done++;
    queue->failures += trouble != NULL;
    if (error && !queue->error)
        queue->error = g_steal_pointer(&error);
    show_progress(queue, row);
}

static struct row *take_row(struct queue *queue, unsigned *jobs)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    if (queue->error || queue->taken == queue->rows->len)
        return NULL;
    // With fewer students left than cores, each runs several cases at once.
    *jobs = MAX(queue->options->jobs / (queue->rows->len - queue->done), 1);
    return queue->rows->pdata[queue->taken++];
}

static void *work(void *data)
{
    struct queue *queue = data;
    const struct class_options *class = queue->ledger->options;
    g_mutex_lock(&queue->lock);
    unsigned card = queue->threads_started++ % class->device_count;
    g_mutex_unlock(&queue->lock);

    struct grade_options options = *queue->options;
    options.device = class->devices[card];
    options.gpu_lock = &queue->gpu_locks[card];
    for (struct row *row; (row = take_row(queue, &options.jobs));)
        grade_row(queue, options, row);
    return NULL;
}

bool queue_run(const struct lab *lab, const struct ledger *ledger,
               const struct grade_options *options, const GPtrArray *rows, unsigned *failures,
               GError **error)
{
    // GLib's locks may start as zeros, and on Linux hold nothing that must be released.
    struct queue queue = {lab, ledger, options, rows, .start_time = g_get_monotonic_time()};
    unsigned count = MIN(MAX(options->jobs, ledger->options->device_count), rows->len);
    GThread **threads = g_new(GThread *, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = g_thread_new("grading", work, &queue);
    for (unsigned i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_free(threads);
    *failures = queue.failures;
    if (queue.error)
        g_propagate_error(error, queue.error);
    return !queue.error;
}
