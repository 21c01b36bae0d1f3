// Copies and memsets that a kernel puts into a stream. They stay within global memory.
#include <string.h>

#include "simulator/runtime/in_kernel/in_kernel.h"

static void *pointer_argument(const struct caller *caller, uint32_t index)
{
    return (void *)(uintptr_t)caller_argument(caller, index);
}

static bool is_memset(const struct copy *rows)
{
    return rows->element_bytes;
}

static cudaError_t check_at(struct simulator *simulator, const struct place *place,
                            const struct copy *rows)
{
    struct host_state host = act_at(simulator, place);
    cudaError_t error = is_memset(rows) ? check_fill(simulator, rows) : check_copy(simulator, rows);
    act_as_host(simulator, host);
    return error;
}

static cudaError_t queue_copy(struct simulator *simulator, const struct caller *caller,
                              uint64_t stream, struct child_copy copy)
{
    struct copy *rows = &copy.rows;
    if (!rows->width || !rows->height)
        return cudaSuccess;
    if (caller_owns(caller, (uintptr_t)rows->to) || caller_owns(caller, (uintptr_t)rows->from))
        return fail(simulator, caller, cudaErrorInvalidValue,
                    "it runs later, as a child grid does. Copy these values with a loop or memcpy.",
                    "%s in a kernel is given a pointer to local or shared memory", rows->call);
    if (rows->kind != cudaMemcpyDeviceToDevice && rows->kind != cudaMemcpyDefault)
        return fail(simulator, caller, cudaErrorInvalidMemcpyDirection,
                    "pass cudaMemcpyDeviceToDevice.", "%s in a kernel cannot reach the host",
                    rows->call);
    rows->kind = cudaMemcpyDeviceToDevice;
    cudaError_t error = check_at(simulator, place_in_kernel(simulator, caller), rows);
    if (error)
        return keep_error(simulator, caller, error);
    const struct child_copy *kept =
        arena_copy(&running_family(simulator)->arena, &copy, sizeof copy);
    return queue_child(simulator, caller, stream, (struct queued_child){.copy = kept});
}

void run_child_copy(struct simulator *simulator, const struct queued_child *child)
{
    const struct copy *rows = &child->copy->rows;
    if (check_at(simulator, child->order.place, rows)) // a buffer may have been freed since
        return;
    struct region *to = address_space_find(&simulator->memory, (uintptr_t)rows->to);
    struct region *from =
        is_memset(rows) ? NULL : address_space_find(&simulator->memory, (uintptr_t)rows->from);
    struct transfer transfer = {to, from, .bytes = rows->width, .call = rows->call,
                                .place = child->order.place};
    if (is_memset(rows))
        events_report(&simulator->events, EVENT_MEMSET,
                      &(struct memset_call){to, child->copy->value, 1, rows->call, transfer.place});
    for (size_t i = 0; i < rows->height * larger(rows->depth, 1); i++) {
        size_t slice = i / rows->height, row = i % rows->height;
        transfer.to_offset =
            (uintptr_t)rows->to - to->address + slice * rows->to_slice_pitch + row * rows->to_pitch;
        if (from)
            transfer.from_offset = (uintptr_t)rows->from - from->address +
                                   slice * rows->from_slice_pitch + row * rows->from_pitch;
        events_report(&simulator->events, EVENT_TRANSFER, &transfer);
        if (from) {
            region_copy(to, transfer.to_offset, from, transfer.from_offset, rows->width);
        } else {
            memset(to->bytes + transfer.to_offset, child->copy->value, rows->width);
            region_define(to, transfer.to_offset, rows->width);
        }
    }
}

static uint64_t copy_bytes(struct simulator *simulator, const struct caller *caller)
{
    struct copy rows = {"cudaMemcpyAsync",
                        pointer_argument(caller, 0),
                        pointer_argument(caller, 1),
                        .width = caller_argument(caller, 2),
                        .height = 1,
                        .kind = (enum cudaMemcpyKind)caller_argument(caller, 3)};
    return queue_copy(simulator, caller, caller_argument(caller, 4), (struct child_copy){rows, 0});
}

static uint64_t copy_rows(struct simulator *simulator, const struct caller *caller)
{
    struct copy rows = {"cudaMemcpy2DAsync",
                        .to = pointer_argument(caller, 0),
                        .to_pitch = caller_argument(caller, 1),
                        .from = pointer_argument(caller, 2),
                        .from_pitch = caller_argument(caller, 3),
                        .width = caller_argument(caller, 4),
                        .height = caller_argument(caller, 5),
                        .kind = (enum cudaMemcpyKind)caller_argument(caller, 6)};
    return queue_copy(simulator, caller, caller_argument(caller, 7), (struct child_copy){rows, 0});
}

static uint64_t copy_slices(struct simulator *simulator, const struct caller *caller)
{
    struct cudaMemcpy3DParms parameters;
    struct copy rows = {.call = "cudaMemcpy3DAsync"};
    caller_peek(caller, caller_argument(caller, 0), &parameters, sizeof parameters);
    struct host_state host = act_at(simulator, place_in_kernel(simulator, caller));
    cudaError_t error = describe_copy_3d(simulator, &parameters, &rows);
    act_as_host(simulator, host);
    if (error)
        return keep_error(simulator, caller, error);
    return queue_copy(simulator, caller, caller_argument(caller, 1), (struct child_copy){rows, 0});
}

static cudaError_t queue_memset(struct simulator *simulator, const struct caller *caller,
                                uint64_t stream, struct copy rows, uint64_t value)
{
    rows.kind = cudaMemcpyDefault;
    rows.element_bytes = 1;
    return queue_copy(simulator, caller, stream, (struct child_copy){rows, (int)value});
}

static uint64_t set_bytes(struct simulator *simulator, const struct caller *caller)
{
    struct copy rows = {"cudaMemsetAsync", pointer_argument(caller, 0),
                        .width = caller_argument(caller, 2), .height = 1};
    return queue_memset(simulator, caller, caller_argument(caller, 3), rows,
                        caller_argument(caller, 1));
}

static uint64_t set_rows(struct simulator *simulator, const struct caller *caller)
{
    struct copy rows = {"cudaMemset2DAsync", pointer_argument(caller, 0),
                        .to_pitch = caller_argument(caller, 1), .width = caller_argument(caller, 3),
                        .height = caller_argument(caller, 4)};
    return queue_memset(simulator, caller, caller_argument(caller, 5), rows,
                        caller_argument(caller, 2));
}

static uint64_t set_slices(struct simulator *simulator, const struct caller *caller)
{
    struct cudaPitchedPtr memory;
    struct cudaExtent extent;
    caller_read_argument(caller, 0, &memory, sizeof memory);
    caller_read_argument(caller, 2, &extent, sizeof extent);
    struct copy rows = {"cudaMemset3DAsync",
                        memory.ptr,
                        .to_pitch = memory.pitch,
                        .width = extent.depth ? extent.width : 0,
                        .height = extent.height,
                        .depth = extent.depth,
                        .to_slice_pitch = memory.pitch * memory.ysize};
    return queue_memset(simulator, caller, caller_argument(caller, 3), rows,
                        caller_argument(caller, 1));
}

const struct named_call COPY_CALLS[] = {
    {"MemcpyAsync", copy_bytes},
    {"Memcpy2DAsync", copy_rows},
    {"Memcpy3DAsync", copy_slices},
    {"MemsetAsync", set_bytes},
    {"Memset2DAsync", set_rows},
    {"Memset3DAsync", set_slices},
    {0},
};
