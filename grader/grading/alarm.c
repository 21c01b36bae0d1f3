#include "grader/grading/alarm.h"

struct alarm {
    int64_t time;
    GCancellable *cancellable;
    GAsyncQueue *calls_off;
    GThread *thread;
};

static void *wait_and_ring(void *data)
{
    struct alarm *alarm = data;
    int64_t left = alarm->time - g_get_monotonic_time();
    if (left <= 0 || !g_async_queue_timeout_pop(alarm->calls_off, (guint64)left))
        g_cancellable_cancel(alarm->cancellable);
    return NULL;
}

struct alarm *alarm_new(int64_t time, GCancellable *cancellable)
{
    if (time == 0)
        return NULL;
    struct alarm *alarm = g_new(struct alarm, 1);
    *alarm = (struct alarm){time, cancellable, .calls_off = g_async_queue_new()};
    alarm->thread = g_thread_new("alarm", wait_and_ring, alarm);
    return alarm;
}

void alarm_free(struct alarm *alarm)
{
    if (!alarm)
        return;
    g_async_queue_push(alarm->calls_off, alarm);
    g_thread_join(alarm->thread);
    g_async_queue_unref(alarm->calls_off);
    g_free(alarm);
}
