// cudaMalloc, cudaFree and their kin.
#include <inttypes.h>

#include "simulator/runtime/host_bounds.h"

// More than any GPU for a course has, so asking for it is a mistake and not a limit of the
// simulator.
static const uint64_t ABSURD_BYTES = UINT64_C(1) << 36;

// A program that has asked so often in vain takes no notice of the answer.
enum { MAX_REFUSALS = 100000 };

// With more than this, memory that has run out has more likely leaked.
enum { FEW_BUFFERS = 16 };

static struct words limit_words(struct address_space *memory, const struct label *label,
                                size_t bytes)
{
    uint64_t in_use = *address_space_account(memory, label);
    uint64_t capacity = address_space_capacity(memory, label);
    if (in_use + bytes <= capacity && bytes > MAX_REGION_BYTES)
        return words("and one buffer may have %" PRIu64 " MiB", MAX_REGION_BYTES >> 20);
    if (in_use + bytes <= capacity)
        return words("with %u buffers in use, and no addresses left for more", memory->live.count);
    return words("with %" PRIu64 " MiB of the %" PRIu64 " MiB allowed in use", in_use >> 20,
                 capacity >> 20);
}

// A program that takes its memory for granted goes wrong from here on, and on a larger card would
// not.
static void excuse_errors(struct simulator *simulator, struct finding_record shortage,
                          const struct label *label)
{
    shortage.kind = FINDING_UNSUPPORTED;
    shortage.severity = SEVERITY_ERROR;
    shortage.ends_case = true;
    SET_TEXT(shortage.hint, "the program went on without this memory, so what follows says "
                            "nothing. Use a smaller size, or a GPU.");
    simulator->devices.shortage = label->allocated_at;
    channel_excuse_errors(&shortage);
}

static cudaError_t refuse_size(struct simulator *simulator, const char *call,
                               const struct label *label, size_t bytes)
{
    struct devices *devices = &simulator->devices;
    devices->refusals = bytes == devices->refused_bytes ? devices->refusals + 1 : 1;
    devices->refused_bytes = bytes;
    simulator->reporter.has_refused_allocation = is_program(&simulator->reporter);
    if (bytes >= ABSURD_BYTES && devices->refusals < MAX_REFUSALS)
        return refuse_probe(simulator, cudaErrorMemoryAllocation,
                            "look for a size that went below 0, or was never set.",
                            "%s cannot allocate %zu bytes", call, bytes);

    // A loop that never frees would otherwise go on for as long as it ignores the error.
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    finding.ends_case = !is_program(&simulator->reporter) || devices->refusals >= MAX_REFUSALS;
    finding.severity = finding.ends_case ? SEVERITY_ERROR : SEVERITY_WARNING;
    SET_TEXT(finding.message, "%s is out of memory: it asks for %zu bytes, %s%s", call, bytes,
             limit_words(&simulator->memory, label, smaller(bytes, ABSURD_BYTES)).text,
             devices->refusals >= MAX_REFUSALS
                 ? words(", and has failed %d times in a row", MAX_REFUSALS).text
                 : "");
    SET_TEXT(finding.hint,
             "check the size, and that memory allocated in a loop is freed there too.%s",
             finding.ends_case ? "" : " A real GPU may have more than the simulator.");
    channel_excuse_errors(NULL);
    cudaError_t error = refuse_with(simulator, cudaErrorMemoryAllocation, &finding);
    if (simulator->memory.live.count <= FEW_BUFFERS)
        excuse_errors(simulator, finding, label);
    return error;
}

cudaError_t finish_allocation(struct simulator *simulator, const char *call,
                              const struct label *label, size_t bytes, struct region *region)
{
    if (!region)
        return refuse_size(simulator, call, label, bytes);
    simulator->devices.refusals = 0;
    if (label->allocated_at == simulator->devices.shortage) // it has made do with less
        channel_excuse_errors(NULL);
    events_report(&simulator->events, EVENT_ALLOCATION, region);
    return cudaSuccess;
}

cudaError_t allocate_region(struct simulator *simulator, const char *call, struct label label,
                            size_t bytes, struct region **region)
{
    label.allocated_at = caller_place(simulator);
    label.device = this_thread()->device;
    *region = address_space_allocate(&simulator->memory, label, bytes, 0);
    return finish_allocation(simulator, call, &label, bytes, *region);
}

cudaError_t check_allocation(struct simulator *simulator, const char *call, void **pointer)
{
    if (!pointer)
        return refuse(simulator, cudaErrorInvalidValue,
                      "pass the address of your pointer: cudaMalloc(&d_data, bytes).",
                      "%s is given a null pointer to store the address in", call);
    return check_no_fault(simulator);
}

cudaError_t allocate_pointer(const char *call, enum region_kind kind, void **pointer, size_t bytes)
{
    ENTER_RUNTIME(simulator);
    cudaError_t error = check_allocation(simulator, call, pointer);
    if (error || check_is_not_in_host_function(simulator, call) ||
        check_capture_allows(simulator, call))
        return error ? error : simulator->last_error;
    struct region *region = NULL;
    if (bytes)
        error = allocate_region(simulator, call, (struct label){.kind = kind}, bytes, &region);
    check_handle_place(simulator, call, pointer);
    *pointer = region ? (void *)(uintptr_t)region->address : NULL;
    return error;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    return allocate_pointer("cudaMalloc", REGION_DEVICE, pointer, bytes);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    ENTER_RUNTIME(simulator);
    if (!pitch)
        return refuse_null(simulator, __func__);
    size_t bytes;
    *pitch = round_up(width, ALLOCATION_ALIGNMENT);
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes))
        bytes = SIZE_MAX;
    cudaError_t error = allocate_pointer("cudaMallocPitch", REGION_DEVICE, pointer, bytes);
    if (!error && bytes)
        events_report(
            &simulator->events, EVENT_PITCHED_ROWS,
            &(struct pitched_rows){address_space_find(&simulator->memory, (uintptr_t)*pointer),
                                   width, *pitch});
    return error;
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return refuse(simulator, cudaErrorInvalidValue, "leave the third argument out.",
                      "cudaMallocManaged is given %u as its flags", flags);
    return allocate_pointer("cudaMallocManaged", REGION_MANAGED, pointer, bytes);
}

// What is wrong with freeing the region. This fills in the hint.
static const char *problem_with_free(struct finding_record *finding, const struct region *region)
{
    if (region->freed) {
        if (region->freed_at)
            finding_add_place(finding, region->freed_at, "it was freed here");
        SET_TEXT(finding->hint, "%s",
                 region->has_seen_reset
                     ? freed_hint(region)
                     : "two pointers may name one buffer: after a swap, or in an object that frees "
                       "it in its destructor and was copied, as a kernel's argument is.");
        return "was freed already";
    }
    if (!region->label->allocated_at) {
        SET_TEXT(finding->hint, "free only what you allocated. After pointers are swapped, one of "
                                "yours may name the caller's buffer.");
        if (region->label->kind == REGION_HEAP)
            return "needs free in a kernel";
        return region->label->is_argument ? "belongs to the caller" : "is a variable";
    }
    SET_TEXT(finding->hint, "free the very pointer that the allocation gave you.");
    return "starts at another address";
}

struct region *find_allocation(struct simulator *simulator, const char *call, void *pointer,
                               unsigned kinds)
{
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)pointer);
    if (!region || region->is_borrowed) {
        refuse_foreign_free(simulator, call, pointer);
        return NULL;
    }
    if (!region->freed && region->label->allocated_at && region->address == (uintptr_t)pointer) {
        if (kinds >> region->label->kind & 1)
            return region;
        refuse_mismatched_free(simulator, call, region);
        return NULL;
    }
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    const char *problem = problem_with_free(&finding, region);
    SET_TEXT(finding.message, "%s is given %s, which %s", call,
             buffer_words(&finding, region->label).text, problem);
    refuse_with(simulator, cudaErrorInvalidValue, &finding);
    return NULL;
}

void free_region(struct simulator *simulator, struct region *region)
{
    simulator->devices.refusals = 0;
    region->has_seen_reset = false;
    if (region->pool)
        region->pool->used.bytes -= region->size;
    if (!free_graph_allocation(simulator, region))
        address_space_free(&simulator->memory, region, caller_place(simulator));
}

static cudaError_t release(const char *call, void *pointer, unsigned kinds)
{
    ENTER_RUNTIME(simulator);
    if (check_is_not_in_host_function(simulator, call) || check_capture_allows(simulator, call))
        return simulator->last_error;
    if (!pointer || simulator->sticky_error)
        return check_no_fault(simulator);
    struct region *region = find_allocation(simulator, call, pointer, kinds);
    if (!region)
        return simulator->last_error;
    // It waits for whichever devices may be using the memory, unless that is a pool's.
    for (int device = 0; device < simulator->devices.count && !region->pool; device++)
        if (device == this_thread()->device || device == region->label->device ||
            region_is_host_visible(region) ||
            simulator->memory.peer_access[device][region->label->device])
            wait_for_device(simulator, device);
    if (region->pool)
        events_report(&simulator->events, EVENT_RELEASE,
                      &(struct release){region, &simulator->streams.awaited, false, call,
                                        caller_place(simulator)});
    timing_free(simulator, region);
    free_region(simulator, region);
    return cudaSuccess;
}

cudaError_t cudaFree(void *pointer)
{
    return release("cudaFree", pointer, 1U << REGION_DEVICE | 1U << REGION_MANAGED);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return release("cudaFreeHost", pointer, 1U << REGION_PINNED);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER_RUNTIME(simulator);
    const struct address_space *memory = &simulator->memory;
    if (simulator->sticky_error)
        return check_no_fault(simulator);
    if (free_bytes)
        *free_bytes = memory->capacity -
                      smaller(memory->capacity, memory->bytes_in_use[this_thread()->device]);
    if (total_bytes)
        *total_bytes = memory->capacity;
    return cudaSuccess;
}
