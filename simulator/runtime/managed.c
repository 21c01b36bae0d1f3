// Advice and prefetches for managed memory. They move pages on a real GPU and change no result, so
// they are checked, and kept to be read back.
#include <stdlib.h>

#include "simulator/runtime/runtime.h"

#if CUDART_VERSION < 12020 // which added these
#define cudaMemLocationTypeHost ((enum cudaMemLocationType)2)
#define cudaMemLocationTypeHostNumaCurrent ((enum cudaMemLocationType)4)
#define cudaMemRangeAttributePreferredLocationType 5
#define cudaMemRangeAttributePreferredLocationId 6
#define cudaMemRangeAttributeLastPrefetchLocationType 7
#define cudaMemRangeAttributeLastPrefetchLocationId 8
#endif

// A location is a device's number, cudaCpuDeviceId, or cudaInvalidDeviceId for none.
struct page_advice {
    bool is_read_mostly;
    int8_t preferred, prefetched_to;
    uint8_t accessed_by; // a bit for each device, then one for the host
};

struct pages {
    struct page_advice *first, *end;
};

// A hint that fails costs only time, and a problem set's case is not held to it.
#define REFUSE_HINT(simulator, error, ...) \
    (is_program(&(simulator)->reporter) ? refuse(simulator, error, __VA_ARGS__) : cudaSuccess)

static struct page_advice *advice_of(struct region *region)
{
    if (!region->notes[NOTE_ADVICE]) {
        uint64_t count = region->size / page_bytes() + 1;
        struct page_advice *pages = allocate(count, sizeof *pages);
        for (uint64_t i = 0; i < count; i++)
            pages[i].preferred = pages[i].prefetched_to = cudaInvalidDeviceId;
        region->notes[NOTE_ADVICE] = pages;
        region->release_note[NOTE_ADVICE] = free;
    }
    return region->notes[NOTE_ADVICE];
}

// Leaves `pages` empty if these bytes are not managed memory.
static cudaError_t find_pages(struct simulator *simulator, const char *call, const void *start,
                              size_t bytes, struct pages *pages)
{
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)start);
    *pages = (struct pages){0};
    if (!is_program(&simulator->reporter) && (!region || region->label->kind != REGION_MANAGED))
        return cudaSuccess;
    // Where the GPU shares the host's page tables, any memory will do.
    if (!region || region->label->kind == REGION_PINNED)
        return (is_host_address((uintptr_t)start) ? refuse_probe : refuse)(
            simulator, cudaErrorInvalidValue, "it is for memory from cudaMallocManaged.",
            "%s is given memory that is not managed", call);
    if (region->label->kind != REGION_MANAGED || region->freed)
        return refuse(simulator, cudaErrorInvalidValue, "it is for memory from cudaMallocManaged.",
                      "%s is given memory that %s", call,
                      region->freed ? "has been freed" : "is not managed");
    uint64_t offset = (uintptr_t)start - region->address;
    if (!bytes || offset > region->size || bytes > region->size - offset)
        return REFUSE_HINT(simulator, cudaErrorInvalidValue,
                           "sizes are in bytes, while adding to a pointer counts elements.",
                           "%s is given %zu bytes from byte %td of a buffer that has %zu", call,
                           bytes, (ptrdiff_t)offset, (size_t)region->size);
    pages->first = advice_of(region) + offset / page_bytes();
    pages->end = advice_of(region) + (offset + bytes - 1) / page_bytes() + 1;
    return cudaSuccess;
}

static cudaError_t find_location(struct simulator *simulator, const char *call,
                                 struct cudaMemLocation where, cudaError_t if_absent,
                                 int8_t *location)
{
    *location = (int8_t)(where.type == cudaMemLocationTypeDevice ? where.id : cudaCpuDeviceId);
    if (where.type == cudaMemLocationTypeInvalid || where.type > cudaMemLocationTypeHostNumaCurrent)
        return refuse(simulator, cudaErrorInvalidValue,
                      "set its type to cudaMemLocationTypeDevice or cudaMemLocationTypeHost.",
                      "%s is given no location", call);
    return where.type == cudaMemLocationTypeDevice ? check_device_as(if_absent, call, where.id)
                                                   : cudaSuccess;
}

static cudaError_t prefetch(const void *start, size_t bytes, struct cudaMemLocation where,
                            unsigned flags, cudaStream_t handle)
{
    ENTER_RUNTIME(simulator);
    const char *call = "cudaMemPrefetchAsync";
    struct CUstream_st *stream = find_stream(simulator, handle, call);
    struct pages pages;
    int8_t location;
    if (!stream || check_is_not_capturing(simulator, stream, call) ||
        find_location(simulator, call, where, cudaErrorInvalidDevice, &location) ||
        find_pages(simulator, call, start, bytes, &pages))
        return simulator->last_error;
    if (flags)
        return refuse(simulator, cudaErrorInvalidValue, "the stream comes after the flags.",
                      "%s is given flags other than 0", call);
    for (struct page_advice *page = pages.first; page < pages.end; page++)
        page->prefetched_to = location;
    mark_stream(simulator, stream, NULL);
    return check_no_fault(simulator);
}

static void apply(struct page_advice *page, enum cudaMemoryAdvise advice, int8_t location)
{
    uint8_t bit = (uint8_t)(1U << (location == cudaCpuDeviceId ? MAX_DEVICES : location));
    if (advice <= cudaMemAdviseUnsetReadMostly)
        page->is_read_mostly = advice == cudaMemAdviseSetReadMostly;
    else if (advice <= cudaMemAdviseUnsetPreferredLocation)
        page->preferred =
            (int8_t)(advice == cudaMemAdviseSetPreferredLocation ? location : cudaInvalidDeviceId);
    else
        page->accessed_by = advice == cudaMemAdviseSetAccessedBy ? page->accessed_by | bit
                                                                 : page->accessed_by & ~bit;
}

static cudaError_t advise(const void *start, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation where)
{
    ENTER_RUNTIME(simulator);
    const char *call = "cudaMemAdvise";
    struct pages pages;
    int8_t location = 0;
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return refuse(simulator, cudaErrorInvalidValue, "", "%s is given unknown advice", call);
    bool has_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if ((has_location && find_location(simulator, call, where, cudaErrorInvalidValue, &location)) ||
        find_pages(simulator, call, start, bytes, &pages))
        return simulator->last_error;
    for (struct page_advice *page = pages.first; page < pages.end; page++)
        apply(page, advice, location);
    return cudaSuccess;
}

// CUDA 13 gave the plain names to the calls that take a location.
#if CUDART_VERSION < 13000
static struct cudaMemLocation location_of(int device)
{
    return (struct cudaMemLocation){
        device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, int device, cudaStream_t stream)
{
    return prefetch(start, bytes, location_of(device), 0, stream);
}

cudaError_t cudaMemAdvise(const void *start, size_t bytes, enum cudaMemoryAdvise advice, int device)
{
    return advise(start, bytes, advice, location_of(device));
}

#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#endif

cudaError_t cudaMemPrefetchAsync(const void *start, size_t bytes, struct cudaMemLocation where,
                                 unsigned flags, cudaStream_t stream)
{
    return prefetch(start, bytes, where, flags, stream);
}

cudaError_t cudaMemAdvise(const void *start, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation where)
{
    return advise(start, bytes, advice, where);
}

static int location_type(int location)
{
    if (location == cudaInvalidDeviceId)
        return cudaMemLocationTypeInvalid;
    return location == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

static void list_users(int *list, size_t count, unsigned users)
{
    for (size_t i = 0; i < count; i++, users &= users - 1) {
        int user = users ? __builtin_ctz(users) : cudaInvalidDeviceId;
        list[i] = user == MAX_DEVICES ? cudaCpuDeviceId : user;
    }
}

cudaError_t cudaMemRangeGetAttribute(void *data, size_t data_bytes,
                                     enum cudaMemRangeAttribute which, const void *start,
                                     size_t bytes)
{
    ENTER_RUNTIME(simulator);
    struct pages pages;
    if (find_pages(simulator, __func__, start, bytes, &pages))
        return simulator->last_error;
    bool is_list = which == cudaMemRangeAttributeAccessedBy;
    if (!pages.first || !data || !data_bytes ||
        (is_list ? data_bytes % sizeof(int) : data_bytes != sizeof(int)) ||
        which < cudaMemRangeAttributeReadMostly ||
        which > cudaMemRangeAttributeLastPrefetchLocationId)
        return refuse(simulator, cudaErrorInvalidValue, "an answer is an int, or a list of them.",
                      "%s is given a range, an attribute or a size that is not valid", __func__);
    // Where the pages differ, a GPU answers for the first.
    struct page_advice advice = *pages.first;
    const int values[] = {
        [cudaMemRangeAttributeReadMostly] = advice.is_read_mostly,
        [cudaMemRangeAttributePreferredLocation] = advice.preferred,
        [cudaMemRangeAttributeLastPrefetchLocation] = advice.prefetched_to,
        [cudaMemRangeAttributePreferredLocationType] = location_type(advice.preferred),
        [cudaMemRangeAttributePreferredLocationId] = advice.preferred,
        [cudaMemRangeAttributeLastPrefetchLocationType] = location_type(advice.prefetched_to),
        [cudaMemRangeAttributeLastPrefetchLocationId] = advice.prefetched_to,
    };
    if (is_list)
        list_users(data, data_bytes / sizeof(int), advice.accessed_by);
    else
        *(int *)data = values[which];
    return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttributes(void **data, size_t *data_bytes,
                                      enum cudaMemRangeAttribute *which, size_t count,
                                      const void *start, size_t bytes)
{
    ENTER_RUNTIME(simulator);
    if (!data || !data_bytes || !which)
        return refuse_null(simulator, __func__);
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < count && !error; i++)
        error = cudaMemRangeGetAttribute(data[i], data_bytes[i], which[i], start, bytes);
    return error;
}

// This card lets the host and every stream use managed memory at any time, attached or not.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *start, size_t bytes, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    struct CUstream_st *stream = find_stream(simulator, handle, __func__);
    const struct region *region = address_space_find(&simulator->memory, (uintptr_t)start);
    struct pages pages;
    if (!stream || find_pages(simulator, __func__, start, bytes ? bytes : 1, &pages))
        return simulator->last_error;
    if (pages.first && (region->bytes != start || (bytes && bytes != region->size)))
        return REFUSE_HINT(simulator, cudaErrorInvalidValue, "pass its start, and 0 for the size.",
                           "%s is given only a part of a buffer", __func__);
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost &&
        (flags != cudaMemAttachSingle || stream->kind == STREAM_LEGACY))
        return REFUSE_HINT(simulator, cudaErrorInvalidValue,
                           "cudaMemAttachSingle needs a stream of your own.",
                           "%s is given flags that do not suit its stream", __func__);
    if (!is_capturing(simulator, stream))
        mark_stream(simulator, stream, NULL);
    return cudaSuccess;
}
