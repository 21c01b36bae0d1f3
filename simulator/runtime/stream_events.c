// Events: a stream's vector clock and the time, as they were at one point.
#include <stdlib.h>
#include <time.h>

#include "simulator/runtime/host_bounds.h"
#include "simulator/runtime/runtime.h"

// What a GPU shows between two events with nothing in between. Programs divide by it.
static const double SHORTEST_MILLISECONDS = 1e-3;

struct CUevent_st *find_event(struct simulator *simulator, cudaEvent_t handle, const char *call)
{
    struct CUevent_st *event = handle_find(&simulator->streams.events, handle);
    if (!event)
        refuse(simulator, cudaErrorInvalidResourceHandle,
               "use an event between its cudaEventCreate and its cudaEventDestroy.",
               "%s is given an event that does not exist", call);
    return event;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (!handle ||
        flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "cudaEventCreate is given a null pointer or unknown flags");
    if (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming))
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "cudaEventInterprocess needs cudaEventDisableTiming too");
    if (check_no_fault(simulator))
        return simulator->last_error;
    struct CUevent_st *event = allocate(1, sizeof *event);
    event->flags = flags;
    if (!(flags & cudaEventDisableTiming))
        timing_measure_kernels(simulator);
    event->device = this_thread()->device;
    check_handle_place(simulator, "cudaEventCreate", handle);
    *handle = event->handle = handle_create(&simulator->streams.events, event);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle)
{
    return cudaEventCreateWithFlags(handle, cudaEventDefault);
}

static void destroy(struct simulator *simulator, struct CUevent_st *event)
{
    handle_destroy(&simulator->streams.events, event->handle);
    free(event->captured_nodes.items);
    free(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle)
{
    ENTER_RUNTIME(simulator);
    struct CUevent_st *event = find_event(simulator, handle, "cudaEventDestroy");
    if (!event || check_no_fault(simulator))
        return simulator->last_error;
    destroy(simulator, event);
    return cudaSuccess;
}

void destroy_events(struct simulator *simulator, int device)
{
    const struct handles *events = &simulator->streams.events;
    for (uint32_t i = 0; i < events->slots.count; i++) {
        struct CUevent_st *event = events->slots.items[i].object;
        if (event && event->device == device)
            destroy(simulator, event);
    }
}

void record_event(struct simulator *simulator, struct CUevent_st *event, struct CUstream_st *stream)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    mark_stream(simulator, stream, NULL);
    event->work = stream->clock;
    step_stream(simulator, stream);
    event->is_recorded = true;
    event->was_not_ready = false;
    event->capture_id = 0;
    event->clock = stream->clock;
    event->operations_before = simulator->streams.operation.serial;
    event->host_time = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Both calls have one flag, which makes a node of the event where a capture would make an edge.
static cudaError_t check_flags(struct simulator *simulator, const struct CUstream_st *stream,
                               unsigned flags, const char *call)
{
    if (flags & ~(cudaEventRecordExternal | cudaEventWaitExternal))
        return refuse(simulator, cudaErrorInvalidValue, "pass 0.", "%s is given unknown flags",
                      call);
    if (flags && !is_capturing(simulator, stream))
        return refuse(simulator, cudaErrorIllegalState, "pass 0.",
                      "%s is given a flag that only a capturing stream takes", call);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    const char *call = "cudaEventRecord";
    struct CUstream_st *stream = find_stream(simulator, stream_handle, call);
    struct CUevent_st *event = stream ? find_event(simulator, handle, call) : NULL;
    if (!event || check_flags(simulator, stream, flags, call) || check_no_fault(simulator))
        return simulator->last_error;
    if (event->device != stream->device)
        return refuse(simulator, cudaErrorInvalidResourceHandle,
                      "an event belongs to the device that was current at its cudaEventCreate.",
                      "%s is given an event of device %d and a stream of device %d", call,
                      event->device, stream->device);
    if (is_capturing(simulator, stream))
        return capture_event_record(simulator, stream, event, flags);
    record_event(simulator, event, stream);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream)
{
    return cudaEventRecordWithFlags(handle, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    const char *call = "cudaStreamWaitEvent";
    struct CUstream_st *stream = find_stream(simulator, stream_handle, call);
    const struct CUevent_st *event = stream ? find_event(simulator, handle, call) : NULL;
    if (!event || check_flags(simulator, stream, flags, call) || check_no_fault(simulator))
        return simulator->last_error;
    if (event->capture_id || is_capturing(simulator, stream))
        return capture_event_wait(simulator, stream, event, flags);
    mark_stream(simulator, stream, &event->clock);
    return cudaSuccess;
}

static cudaError_t synchronize(cudaEvent_t handle, const char *call, bool only_asks)
{
    ENTER_RUNTIME(simulator);
    struct CUevent_st *event = find_event(simulator, handle, call);
    if (!event || check_event_is_not_captured(simulator, event, call, true) ||
        check_capture_allows(simulator, call))
        return simulator->last_error;
    if (only_asks && is_not_ready(simulator, &event->work, &event->was_not_ready))
        return cudaErrorNotReady;
    wait_for(simulator, &event->clock);
    return check_no_fault(simulator);
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle)
{
    return synchronize(handle, __func__, false);
}

cudaError_t cudaEventQuery(cudaEvent_t handle)
{
    return synchronize(handle, __func__, true);
}

// Programs also time their host code with events, and then the host's clock is the right one.
static double time_between(const struct CUevent_st *start, const struct CUevent_st *end)
{
    double time = start->operations_before == end->operations_before &&
                          start->clock.microseconds == end->clock.microseconds
                      ? end->host_time - start->host_time
                      : (end->clock.microseconds - start->clock.microseconds) / 1000;
    return start != end && time >= 0 && time < SHORTEST_MILLISECONDS ? SHORTEST_MILLISECONDS : time;
}

// A program may poll with this call, so it is only a warning. With no work before it, a recording
// still takes some microseconds.
static void warn_of_early_timing(struct simulator *simulator, bool fails)
{
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    SET_TEXT(finding.message,
             "cudaEventElapsedTime is called before the host has waited for its second event, so "
             "%s with \"device not ready\", and store no time",
             fails ? "it is free to fail, as it does here," : "on a GPU it may fail");
    SET_TEXT(finding.hint, "call cudaEventSynchronize on that event first.");
    warn_once(simulator, &finding);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start_handle,
                                 cudaEvent_t end_handle)
{
    ENTER_RUNTIME(simulator);
    const char *call = "cudaEventElapsedTime";
    if (!milliseconds)
        return refuse_null(simulator, call);
    const struct CUevent_st *start = find_event(simulator, start_handle, call);
    struct CUevent_st *end = start ? find_event(simulator, end_handle, call) : NULL;
    if (!end || check_event_is_not_captured(simulator, start, call, false) ||
        check_event_is_not_captured(simulator, end, call, false))
        return simulator->last_error;
    if (!start->is_recorded || !end->is_recorded ||
        (start->flags | end->flags) & cudaEventDisableTiming)
        return refuse(simulator, cudaErrorInvalidResourceHandle,
                      "call cudaEventRecord on both events first.",
                      "%s is given an event that has recorded no time", call);
    if (start->device != end->device)
        return refuse(simulator, cudaErrorInvalidResourceHandle,
                      "time each device with a pair of events of its own.",
                      "%s is given events of two devices", call);
    bool fails = is_not_ready(simulator, &end->work, &end->was_not_ready);
    if (!clock_covers(&simulator->streams.awaited, &end->clock) && !simulator->sticky_error)
        warn_of_early_timing(simulator, fails);
    if (fails)
        return cudaErrorNotReady;
    timing_label(simulator);
    *milliseconds = (float)time_between(start, end);
    wait_for(simulator, &end->clock);
    return check_no_fault(simulator);
}

#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
cudaError_t cudaEventElapsedTime_v2(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return cudaEventElapsedTime(milliseconds, start, end);
}
#endif
