// cudaMallocAsync and cudaFreeAsync: operations in a stream, like a launch or a copy.
#include <inttypes.h>

#include "simulator/runtime/host_bounds.h"
#include "simulator/runtime/runtime.h"

// A NULL pool is the current one of the stream's device.
static cudaError_t allocate_in_stream(const char *call, void **pointer, size_t bytes,
                                      struct memory_pool *pool, cudaStream_t handle)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, handle, call);
    cudaError_t error = stream ? check_allocation(simulator, call, pointer) : simulator->last_error;
    if (!stream || error)
        return error;
    if (is_capturing(simulator, stream))
        return capture_allocation(simulator, stream, call, pointer, bytes);
    if (check_capture_allows(simulator, call))
        return simulator->last_error;
    check_handle_place(simulator, call, pointer);
    *pointer = NULL;
    if (!bytes)
        return cudaSuccess;
    pool = pool ? pool : simulator->devices.each[stream->device].current_pool;
    if (pool->capacity && bytes > pool->capacity - pool->used.bytes)
        return refuse_probe(simulator, cudaErrorMemoryAllocation, "raise the pool's maxSize.",
                            "%s asks for %zu bytes, and its pool has %" PRIu64 " left", call, bytes,
                            pool->capacity - pool->used.bytes);

    struct label label = {REGION_DEVICE, .allocated_at = caller_place(simulator),
                          .device = pool->device};
    struct region *region = address_space_allocate(&simulator->memory, label, bytes, 0);
    if (region) {
        region->pool = pool;
        pool_take(pool, bytes);
        *pointer = (void *)(uintptr_t)region->address;
    }
    begin_operation(simulator, stream, call, label.allocated_at);
    error = finish_allocation(simulator, call, &label, bytes, region);
    end_operation(simulator);
    return error;
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream)
{
    return allocate_in_stream(__func__, pointer, bytes, NULL, stream);
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t handle,
                                    cudaStream_t stream)
{
    ENTER_RUNTIME(simulator);
    struct memory_pool *pool = find_pool(simulator, handle, __func__);
    return pool ? allocate_in_stream(__func__, pointer, bytes, pool, stream)
                : simulator->last_error;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, handle, __func__);
    if (!stream)
        return simulator->last_error;
    if (is_capturing(simulator, stream))
        return capture_free(simulator, stream, pointer);
    if (check_capture_allows(simulator, __func__))
        return simulator->last_error;
    if (!pointer || simulator->sticky_error)
        return check_no_fault(simulator);
    struct region *region =
        find_allocation(simulator, __func__, pointer, 1U << REGION_DEVICE | 1U << REGION_MANAGED);
    if (!region)
        return simulator->last_error;
    if (region->label->kind == REGION_MANAGED)
        return refuse(simulator, cudaErrorNotSupported, "release it with cudaFree.",
                      "cudaFreeAsync is given managed memory");

    struct release release = {region, &stream->clock, true, __func__, caller_place(simulator)};
    begin_operation(simulator, stream, release.call, release.place);
    events_report(&simulator->events, EVENT_RELEASE, &release);
    free_region(simulator, region);
    end_operation(simulator);
    return cudaSuccess;
}
