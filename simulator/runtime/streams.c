// Streams: which one a handle means, making one, and waiting for one.
#include <stdlib.h>

#include "simulator/runtime/host_bounds.h"
#include "simulator/runtime/runtime.h"

static void start_stream(struct streams *streams, struct CUstream_st *stream, enum stream_kind kind,
                         int device)
{
    *stream = (struct CUstream_st){.kind = kind, .id = ++streams->last_id, .device = device};
    stream->tuning.wait_policy = (enum cudaSynchronizationPolicy) - 1; // as a GPU has it: not set
    streams->may_be_concurrent |= kind != STREAM_LEGACY || device > 0;
}

static struct CUstream_st *default_stream(struct simulator *simulator, enum stream_kind kind)
{
    int device = this_thread()->device;
    struct CUstream_st *stream = kind == STREAM_LEGACY ? &simulator->streams.devices[device].legacy
                                                       : &this_thread()->streams[device];
    if (!stream->id)
        start_stream(&simulator->streams, stream, kind, device);
    return stream;
}

void set_per_thread_call(bool is_in_call)
{
    this_thread()->is_in_per_thread_call = is_in_call;
}

struct CUstream_st *look_up_stream(struct simulator *simulator, cudaStream_t handle,
                                   const char *call)
{
    if (check_is_not_in_host_function(simulator, call))
        return NULL;
    if (handle == cudaStreamPerThread || (!handle && this_thread()->is_in_per_thread_call))
        return default_stream(simulator, STREAM_PER_THREAD);
    if (!handle || handle == cudaStreamLegacy)
        return default_stream(simulator, STREAM_LEGACY);
    struct CUstream_st *stream = handle_find(&simulator->streams.created, handle);
    if (!stream)
        refuse(simulator, cudaErrorInvalidResourceHandle,
               "use a stream between its cudaStreamCreate and its cudaStreamDestroy.",
               "%s is given a stream that does not exist", call);
    return stream;
}

struct CUstream_st *find_stream(struct simulator *simulator, cudaStream_t handle, const char *call)
{
    struct CUstream_st *stream = look_up_stream(simulator, handle, call);
    return stream && !check_capture_takes_work(simulator, stream, call) ? stream : NULL;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    ENTER_RUNTIME(simulator);
    if (!handle || flags & ~cudaStreamNonBlocking)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "cudaStreamCreate is given a null pointer or unknown flags");
    if (check_no_fault(simulator))
        return simulator->last_error;
    struct CUstream_st *stream = allocate(1, sizeof *stream);
    start_stream(&simulator->streams, stream, STREAM_CREATED, this_thread()->device);
    stream->flags = flags;
    set_priority(&stream->tuning, priority);
    check_handle_place(simulator, "cudaStreamCreate", handle);
    *handle = stream->handle = handle_create(&simulator->streams.created, stream);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    return cudaStreamCreateWithPriority(handle, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

static void destroy(struct simulator *simulator, struct CUstream_st *stream)
{
    abandon_capture(simulator, stream);
    handle_destroy(&simulator->streams.created, stream->handle);
    free(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = look_up_stream(simulator, handle, "cudaStreamDestroy");
    if (!stream || check_no_fault(simulator))
        return simulator->last_error;
    if (stream->kind != STREAM_CREATED)
        return refuse(simulator, cudaErrorInvalidResourceHandle, "",
                      "cudaStreamDestroy is given the default stream");
    destroy(simulator, stream);
    return cudaSuccess;
}

void destroy_streams(struct simulator *simulator, int device)
{
    const struct handles *created = &simulator->streams.created;
    for (uint32_t i = 0; i < created->slots.count; i++) {
        struct CUstream_st *stream = created->slots.items[i].object;
        if (stream && stream->kind == STREAM_CREATED && stream->device == device)
            destroy(simulator, stream);
    }
    destroy_events(simulator, device);
}

cudaError_t cudaDeviceSynchronize(void)
{
    ENTER_RUNTIME(simulator);
    int device = this_thread()->device;
    if (check_is_not_in_host_function(simulator, __func__) ||
        check_device_is_not_capturing(simulator, device, __func__))
        return simulator->last_error;
    wait_for(simulator, &simulator->streams.devices[device].all);
    return check_no_fault(simulator);
}

static cudaError_t synchronize(cudaStream_t handle, const char *call, bool only_asks)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = look_up_stream(simulator, handle, call);
    if (!stream || check_is_not_capturing(simulator, stream, call) ||
        check_capture_takes_work(simulator, stream, call) || check_capture_allows(simulator, call))
        return simulator->last_error;
    const struct vector_clock *clock = stream->kind == STREAM_LEGACY
                                           ? &simulator->streams.devices[stream->device].blocking
                                           : &stream->clock;
    if (only_asks && is_not_ready(simulator, clock, &stream->was_not_ready))
        return cudaErrorNotReady;
    wait_for(simulator, clock);
    return check_no_fault(simulator);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    return synchronize(handle, __func__, false);
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    return synchronize(handle, __func__, true);
}
