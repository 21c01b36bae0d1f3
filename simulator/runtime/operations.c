// Operations in streams, and the vector clocks that say which of them happen before which.
#include <math.h>

#include "simulator/runtime/runtime.h"

void clock_join(struct vector_clock *clock, const struct vector_clock *other)
{
    for (int i = 0; i < CLOCK_COMPONENTS; i++)
        clock->complete[i] = (uint32_t)larger(clock->complete[i], other->complete[i]);
    clock->microseconds = fmax(clock->microseconds, other->microseconds);
}

bool clock_covers(const struct vector_clock *clock, const struct vector_clock *other)
{
    for (int i = 0; i < CLOCK_COMPONENTS; i++)
        if (clock->complete[i] < other->complete[i])
            return false;
    return true;
}

static bool is_blocking(const struct CUstream_st *stream)
{
    return stream->kind != STREAM_OF_NODE && !(stream->flags & cudaStreamNonBlocking);
}

// Work waits for all that the host has waited for. The legacy stream also waits for the blocking
// streams of its device, and they wait for it.
static void catch_up(struct streams *streams, struct CUstream_st *stream)
{
    const struct device_streams *device = &streams->devices[stream->device];
    if (stream->kind != STREAM_OF_NODE)
        clock_join(&stream->clock, &streams->awaited);
    if (is_blocking(stream))
        clock_join(&stream->clock,
                   stream->kind == STREAM_LEGACY ? &device->blocking : &device->legacy.clock);
}

static void publish(struct streams *streams, const struct CUstream_st *stream)
{
    struct device_streams *device = &streams->devices[stream->device];
    clock_join(&device->all, &stream->clock);
    if (is_blocking(stream))
        clock_join(&device->blocking, &stream->clock);
}

void mark_stream(struct simulator *simulator, struct CUstream_st *stream,
                 const struct vector_clock *awaited)
{
    catch_up(&simulator->streams, stream);
    if (awaited)
        clock_join(&stream->clock, awaited);
    publish(&simulator->streams, stream);
}

// A chain whose last operation happens before the new one, or failing that, the longest idle.
static uint32_t choose_chain(const struct vector_clock *issued, const struct vector_clock *after)
{
    uint32_t oldest = 0;
    for (uint32_t chain = 0; chain < CLOCK_COMPONENTS; chain++) {
        if (after->complete[chain] >= issued->complete[chain])
            return chain;
        if (issued->complete[chain] < issued->complete[oldest])
            oldest = chain;
    }
    return oldest;
}

void step_stream(struct simulator *simulator, struct CUstream_st *stream)
{
    struct streams *streams = &simulator->streams;
    catch_up(streams, stream);
    uint32_t chain = choose_chain(&streams->issued, &stream->clock);
    stream->clock.complete[chain] = streams->issued.complete[chain] = ++streams->step_count;
    publish(streams, stream);
}

void begin_operation(struct simulator *simulator, struct CUstream_st *stream, const char *name,
                     const struct place *place)
{
    struct streams *streams = &simulator->streams;
    catch_up(streams, stream);
    run_host_functions(simulator, &stream->clock);
    timing_begin(simulator);
    streams->current = stream;
    uint32_t serial = ++streams->step_count;
    uint32_t chain = choose_chain(&streams->issued, &stream->clock);
    streams->operation = (struct stream_operation){
        .serial = serial,
        .chain = chain,
        .after = &stream->clock,
        .may_be_concurrent = streams->may_be_concurrent,
        .ignores_default_stream = stream->flags & cudaStreamNonBlocking,
        .is_in_per_thread_stream = stream->kind == STREAM_PER_THREAD,
        .is_staged = this_thread()->is_staging,
        .name = name,
        .place = place,
        .device = stream->device,
        .host_thread = this_thread()->number,
        .graph_launch = this_thread()->graph_launch,
        .stream = stream->kind == STREAM_LEGACY ? 0 : stream->id,
    };
    events_report(&simulator->events, EVENT_OPERATION_BEGIN, &streams->operation);
    stream->clock.complete[chain] = streams->issued.complete[chain] = serial;
}

void end_operation(struct simulator *simulator)
{
    struct streams *streams = &simulator->streams;
    timing_end(simulator, streams->current);
    publish(streams, streams->current);
    events_report(&simulator->events, EVENT_OPERATION_END, &streams->operation);
}

// How host threads order themselves cannot be seen from here, so one's wait counts for all.
void finish_waiting(struct simulator *simulator, const struct vector_clock *clock)
{
    timing_wait(simulator, clock);
    clock_join(&simulator->streams.awaited, clock);
    events_report(&simulator->events, EVENT_HOST_WAIT, &simulator->streams.awaited);
}

void wait_for(struct simulator *simulator, const struct vector_clock *clock)
{
    struct vector_clock at_call = *clock;
    if (!clock_covers(&simulator->streams.awaited, &at_call) &&
        !simulator->streams.host_functions.queue.count)
        let_other_threads_run(simulator);
    run_host_functions(simulator, &at_call);
    if (!clock_covers(&simulator->streams.awaited, &at_call))
        finish_waiting(simulator, &at_call);
}

void wait_for_device(struct simulator *simulator, int device)
{
    struct vector_clock at_call = simulator->streams.devices[device].all;
    run_host_functions(simulator, &at_call);
    finish_waiting(simulator, &at_call);
}

bool is_not_ready(const struct simulator *simulator, const struct vector_clock *clock,
                  bool *was_not_ready)
{
    return *was_not_ready = !*was_not_ready && !simulator->sticky_error &&
                            !clock_covers(&simulator->streams.awaited, clock);
}
