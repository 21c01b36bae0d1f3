// cudaMemcpy, cudaMemset and their kin. What they accept is what a GPU accepts: with unified
// addressing, a direction is wrong only if it calls ordinary host memory "device".
#include <inttypes.h>
#include <string.h>

#include "simulator/runtime/host_bounds.h"

// Where one end of a copy lies.
struct side {
    const char *role;
    uint64_t address;
    struct region *region; // NULL for ordinary host memory
};

static struct side find_side(const struct simulator *simulator, const char *role,
                             const void *pointer)
{
    return (struct side){role, (uintptr_t)pointer,
                         address_space_find(&simulator->memory, (uintptr_t)pointer)};
}

static size_t slice_count(const struct copy *copy)
{
    return larger(copy->depth, 1);
}

static uint64_t run_of(size_t count, size_t pitch, uint64_t last_bytes)
{
    uint64_t bytes;
    return __builtin_mul_overflow(pitch, count - 1, &bytes) || bytes + last_bytes < bytes
               ? UINT64_MAX
               : bytes + last_bytes;
}

static uint64_t span(const struct copy *copy, size_t pitch, size_t slice_pitch)
{
    return run_of(slice_count(copy), slice_pitch, run_of(copy->height, pitch, copy->width));
}

static cudaError_t check_side(struct simulator *simulator, const char *call, struct side side,
                              uint64_t bytes)
{
    const struct region *region = side.region;
    if (!region && !is_host_address(side.address))
        return refuse(simulator, cudaErrorInvalidValue,
                      simulator->reporter.has_refused_allocation && !side.address
                          ? REFUSED_ALLOCATION_HINT
                          : "allocate the buffer first: cudaMalloc(&d_data, bytes).",
                      "the %s of %s is %s", side.role, call,
                      side.address ? "not a valid pointer" : "a null pointer");
    if (!region)
        return cudaSuccess;
    uint64_t offset = side.address - region->address;
    if (!region->freed && offset <= region->size && bytes <= region->size - offset)
        return cudaSuccess;

    struct finding_record finding =
        finding_at_caller(simulator, region->freed ? FINDING_USE_AFTER_FREE : FINDING_API_ERROR);
    if (region->freed_at)
        finding_add_place(&finding, region->freed_at, "it was freed here");
    struct words name = buffer_words(&finding, region->label);
    if (region->freed) {
        SET_TEXT(finding.message, "the %s of %s is %s, which has been freed", side.role, call,
                 name.text);
        SET_TEXT(finding.hint, "%s", freed_hint(region));
    } else {
        SET_TEXT(finding.message,
                 "%s of %" PRIu64 " byte%s%s does not fit its %s %s, which has %" PRIu64 " byte%s",
                 call, bytes, plural(bytes),
                 offset ? words(" from byte %" PRId64, (int64_t)offset).text : "", side.role,
                 name.text, region->size, plural(region->size));
        SET_TEXT(
            finding.hint,
            "sizes are in bytes, while adding to a pointer counts elements. Nothing was copied.");
        if (!offset)
            name_cause_of_misfit(&finding, region, bytes);
    }
    return refuse_with(simulator, cudaErrorInvalidValue, &finding);
}

static bool strays_on_host(struct simulator *simulator, const char *call, struct side side,
                           uint64_t bytes)
{
    return (!side.region || side.region->is_borrowed) &&
           check_host_range(simulator, call, side.role, side.address, bytes);
}

static const char *direction_name(bool from_device, bool to_device)
{
    if (from_device)
        return to_device ? "cudaMemcpyDeviceToDevice" : "cudaMemcpyDeviceToHost";
    return to_device ? "cudaMemcpyHostToDevice" : "cudaMemcpyHostToHost";
}

static bool is_on_device(struct side side)
{
    return side.region && side.region->label->kind != REGION_PINNED;
}

static cudaError_t check_direction(struct simulator *simulator, const struct copy *copy,
                                   struct side to, struct side from)
{
    if ((unsigned)copy->kind > cudaMemcpyDefault)
        return refuse(simulator, cudaErrorInvalidMemcpyDirection,
                      "the order is (destination, source, bytes, direction).",
                      "%s is given %u as its direction", copy->call, (unsigned)copy->kind);
    bool says_from_device =
        copy->kind == cudaMemcpyDeviceToHost || copy->kind == cudaMemcpyDeviceToDevice;
    bool says_to_device =
        copy->kind == cudaMemcpyHostToDevice || copy->kind == cudaMemcpyDeviceToDevice;
    const struct side *wrong = says_to_device && !to.region       ? &to
                               : says_from_device && !from.region ? &from
                                                                  : NULL;
    if (!wrong)
        return cudaSuccess;

    struct words hint = words(
        "the destination comes first, then the source. For these two pointers the direction is %s.",
        direction_name(is_on_device(from), is_on_device(to)));
    if (table_get(&simulator->variables, wrong->address, NULL, 0))
        hint = words("a __device__ or __constant__ variable needs cudaMemcpyToSymbol or "
                     "cudaMemcpyFromSymbol.");
    else if (!to.region && !from.region)
        hint =
            words("neither pointer is to device memory. Did you pass &d_data in place of d_data?");
    return refuse(simulator, cudaErrorInvalidValue, hint.text,
                  "%s is told %s, but its %s is host memory", copy->call,
                  direction_name(says_from_device, says_to_device), wrong->role);
}

static void move_row(struct simulator *simulator, struct transfer *transfer, uint64_t to,
                     uint64_t from, bool strays)
{
    transfer->to_offset = transfer->to ? to - transfer->to->address : 0;
    transfer->from_offset = transfer->from ? from - transfer->from->address : 0;
    transfer->host_source = transfer->from ? NULL : (const void *)(uintptr_t)from;
    events_report(&simulator->events, EVENT_TRANSFER, transfer);
    if (transfer->to && transfer->from) {
        region_copy(transfer->to, transfer->to_offset, transfer->from, transfer->from_offset,
                    transfer->bytes);
        return;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): check_side() has refused NULL
    (strays ? move_within_bounds : memmove)(
        transfer->to ? transfer->to->bytes + transfer->to_offset : (void *)(uintptr_t)to,
        transfer->from ? transfer->from->bytes + transfer->from_offset : transfer->host_source,
        transfer->bytes);
    if (transfer->to)
        region_define(transfer->to, transfer->to_offset, transfer->bytes);
}

cudaError_t check_copy(struct simulator *simulator, const struct copy *copy)
{
    if (copy->height > 1 && (copy->width > copy->to_pitch || copy->width > copy->from_pitch))
        return refuse(simulator, cudaErrorInvalidPitchValue,
                      "a pitch is the distance between rows, in bytes.",
                      "%s is given rows of %zu bytes, which is more than a pitch", copy->call,
                      copy->width);

    struct side to = find_side(simulator, "destination", copy->to),
                from = find_side(simulator, "source", copy->from);
    cudaError_t error =
        check_side(simulator, copy->call, to, span(copy, copy->to_pitch, copy->to_slice_pitch));
    error = error ? error
                  : check_side(simulator, copy->call, from,
                               span(copy, copy->from_pitch, copy->from_slice_pitch));
    return error ? error : check_direction(simulator, copy, to, from);
}

cudaError_t run_copy(struct simulator *simulator, const struct copy *copy)
{
    struct CUstream_st *stream = find_stream(simulator, copy->stream, copy->call);
    if (!stream)
        return simulator->last_error;
    if (simulator->sticky_error || !copy->width || !copy->height)
        return check_no_fault(simulator);
    if (check_copy(simulator, copy))
        return simulator->last_error;
    if (is_capturing(simulator, stream))
        return capture_copy(simulator, stream, copy);

    struct side to = find_side(simulator, "destination", copy->to),
                from = find_side(simulator, "source", copy->from);
    struct transfer transfer = {to.region, from.region, .bytes = copy->width, .call = copy->call,
                                .place = caller_place(simulator)};
    bool spans_devices = wait_for_peers(simulator, stream, to.region, from.region);
    // Such a call waits for its stream, and returns as soon as the driver has a copy of the bytes.
    bool is_staged =
        !copy->is_async && !from.region && to.region && !region_is_host_visible(to.region);
    if (is_staged) {
        mark_stream(simulator, stream, NULL);
        wait_for(simulator, &stream->clock);
    }
    this_thread()->is_staging = is_staged;
    begin_operation(simulator, stream, copy->call, transfer.place);
    this_thread()->is_staging = false;
    // Only from here on is registered memory free of the poison that watches it.
    bool strays =
        strays_on_host(simulator, copy->call, to, span(copy, copy->to_pitch, copy->to_slice_pitch));
    strays |= strays_on_host(simulator, copy->call, from,
                             span(copy, copy->from_pitch, copy->from_slice_pitch));
    for (size_t slice = 0; slice < slice_count(copy); slice++)
        for (size_t row = 0; row < copy->height; row++)
            move_row(simulator, &transfer,
                     to.address + slice * copy->to_slice_pitch + row * copy->to_pitch,
                     from.address + slice * copy->from_slice_pitch + row * copy->from_pitch,
                     strays);
    end_operation(simulator);

    // A copy within the device never waits. One to ordinary memory, or within the host, always
    // does.
    bool is_within_host = to.region && to.region->label->kind == REGION_PINNED &&
                          (!from.region || from.region->label->kind == REGION_PINNED);
    bool involves_host = !to.region || !from.region || region_is_host_visible(to.region) ||
                         region_is_host_visible(from.region);
    if (!to.region || is_within_host || spans_devices ||
        (involves_host && !copy->is_async && !is_staged))
        wait_for(simulator, &stream->clock);
    if (is_staged) // which takes the host about as long
        simulator->streams.awaited.microseconds = stream->clock.microseconds;
    return cudaSuccess;
}

static cudaError_t enter_copy(struct copy copy)
{
    ENTER_RUNTIME(simulator);
    return run_copy(simulator, &copy);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return enter_copy(
        (struct copy){"cudaMemcpy", to, from, 0, 0, bytes, 1, kind, NULL, .is_async = false});
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return enter_copy(
        (struct copy){"cudaMemcpyAsync", to, from, 0, 0, bytes, 1, kind, stream, .is_async = true});
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return enter_copy((struct copy){"cudaMemcpy2D", to, from, to_pitch, from_pitch, width, height,
                                    kind, NULL, .is_async = false});
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return enter_copy((struct copy){"cudaMemcpy2DAsync", to, from, to_pitch, from_pitch, width,
                                    height, kind, stream, .is_async = true});
}

cudaError_t check_fill(struct simulator *simulator, const struct copy *rows)
{
    if (rows->height > 1 && rows->width > rows->to_pitch)
        return refuse(
            simulator, cudaErrorInvalidValue, "a pitch is the distance between rows, in bytes.",
            "%s is given rows of %zu bytes, which is more than the pitch", rows->call, rows->width);
    struct side to = find_side(simulator, "destination", rows->to);
    cudaError_t error =
        check_side(simulator, rows->call, to, span(rows, rows->to_pitch, rows->to_slice_pitch));
    if (error)
        return error;
    if (!to.region)
        return refuse(simulator, cudaErrorInvalidValue,
                      "pass the device pointer itself, not its address. Host memory takes memset.",
                      "%s is given host memory", rows->call);
    return cudaSuccess;
}

static void fill_row(uint8_t *row, const struct copy *rows, int value)
{
    if (rows->element_bytes <= 1)
        memset(row, value, rows->width);
    else
        for (size_t at = 0; at < rows->width; at += rows->element_bytes)
            memcpy(row + at, &value, rows->element_bytes);
}

cudaError_t run_fill(struct copy rows, int value)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, rows.stream, rows.call);
    if (!stream)
        return simulator->last_error;
    if (simulator->sticky_error || !rows.width || !rows.height)
        return check_no_fault(simulator);
    if (check_fill(simulator, &rows))
        return simulator->last_error;
    if (is_capturing(simulator, stream))
        return capture_fill(simulator, stream, &rows, value);

    struct side to = find_side(simulator, "destination", rows.to);
    struct transfer transfer = {to.region, .bytes = rows.width, .call = rows.call,
                                .place = caller_place(simulator)};
    bool spans_devices = wait_for_peers(simulator, stream, to.region, NULL);
    begin_operation(simulator, stream, rows.call, transfer.place);
    events_report(&simulator->events, EVENT_MEMSET,
                  &(struct memset_call){to.region, value, (unsigned)larger(rows.element_bytes, 1),
                                        rows.call, transfer.place});
    for (size_t row = 0; row < rows.height * slice_count(&rows); row++) {
        transfer.to_offset = to.address - to.region->address +
                             row / rows.height * rows.to_slice_pitch +
                             row % rows.height * rows.to_pitch;
        events_report(&simulator->events, EVENT_TRANSFER, &transfer);
        fill_row(to.region->bytes + transfer.to_offset, &rows, value);
        region_define(to.region, transfer.to_offset, rows.width);
    }
    end_operation(simulator);
    if (spans_devices || (!rows.is_async && region_is_host_visible(to.region)))
        wait_for(simulator, &stream->clock);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    return run_fill((struct copy){"cudaMemset", to, .width = bytes, .height = 1}, value);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    return run_fill((struct copy){"cudaMemsetAsync", to, .width = bytes, .height = 1,
                                  .stream = stream, .is_async = true},
                    value);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return run_fill(
        (struct copy){"cudaMemset2D", to, .to_pitch = pitch, .width = width, .height = height},
        value);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return run_fill((struct copy){"cudaMemset2DAsync", to, .to_pitch = pitch, .width = width,
                                  .height = height, .stream = stream, .is_async = true},
                    value);
}
