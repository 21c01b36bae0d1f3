// Cancels something at a set time, unless it is freed before that.
#pragma once

#include <gio/gio.h>
#include <stdint.h>

// `time` is as from g_get_monotonic_time(). If it is 0, there is no alarm and the result is NULL.
struct alarm *alarm_new(int64_t time, GCancellable *cancellable);
void alarm_free(struct alarm *alarm);
