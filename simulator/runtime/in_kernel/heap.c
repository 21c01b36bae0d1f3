// The heap of a device. In a kernel, malloc, new and cudaMalloc all take from it.
#include <inttypes.h>

#include "simulator/runtime/in_kernel/in_kernel.h"

// An H200 spends at least this much on each allocation, and more on most.
static uint64_t overhead_of(uint64_t bytes)
{
    enum { ALIGNMENT = 16, HEADER_BYTES = 16, SMALLEST_BYTES = 80 };
    return larger(SMALLEST_BYTES, round_up(bytes, ALIGNMENT) + HEADER_BYTES) - bytes;
}

// Returns its address, or 0.
static uint64_t take_from_heap(struct simulator *simulator, const struct caller *caller,
                               uint64_t bytes)
{
    struct label label = {REGION_HEAP, .device = simulator->streams.operation.device};
    uint64_t limit = running_limit(simulator, cudaLimitMallocHeapSize);
    uint64_t *overhead = &simulator->devices.each[label.device].settings.heap_overhead;
    uint64_t left = limit - smaller(limit, simulator->memory.heap_bytes[label.device] + *overhead);
    const struct region *region = bytes <= left && overhead_of(bytes) <= left - bytes
                                      ? address_space_allocate(&simulator->memory, label, bytes, 0)
                                      : NULL;
    if (region) {
        *overhead += overhead_of(bytes);
        return region->address;
    }

    // The kernel may be ready for it.
    struct finding_record finding = finding_in_kernel(simulator, caller, FINDING_API_ERROR);
    finding.severity = SEVERITY_WARNING;
    SET_TEXT(finding.message,
             "an allocation of %" PRIu64 " bytes in a kernel gives NULL: %" PRIu64
             " of the heap's %" PRIu64 " bytes are left, and each allocation costs a few more",
             bytes, left, limit);
    SET_TEXT(finding.hint, "free what the kernel no longer needs, or make the heap larger before "
                           "the first launch: cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes).");
    fail_with(simulator, caller, cudaSuccess, &finding);
    return 0;
}

// Every allocation is aligned further than __nv_aligned_device_malloc is asked to in practice.
static uint64_t call_malloc(struct simulator *simulator, const struct caller *caller)
{
    return take_from_heap(simulator, caller, caller_argument(caller, 0));
}

static uint64_t call_cuda_malloc(struct simulator *simulator, const struct caller *caller)
{
    uint64_t bytes = caller_argument(caller, 1);
    if (!bytes) // unlike the host's, which gives NULL
        return keep_error(simulator, caller, cudaErrorInvalidValue);
    uint64_t address = take_from_heap(simulator, caller, bytes);
    return address ? answer_kernel(simulator, caller, 0, &address, sizeof address)
                   : keep_error(simulator, caller, cudaErrorMemoryAllocation);
}

static uint64_t call_free(struct simulator *simulator, const struct caller *caller)
{
    uint64_t address = caller_argument(caller, 0);
    struct region *region = address_space_find(&simulator->memory, address);
    if (region && region->label->kind == REGION_HEAP && region->address == address &&
        !region->freed) {
        simulator->devices.each[region->label->device].settings.heap_overhead -=
            overhead_of(region->size);
        address_space_free(&simulator->memory, region, place_in_kernel(simulator, caller));
    } else if (address) {
        caller_halt(caller, HALT_BAD_FREE, NULL);
    }
    return cudaSuccess;
}

const struct named_call HEAP_CALLS[] = {
    {"malloc", call_malloc},
    {"free", call_free},
    {"__cuda_syscall_aligned_malloc", call_malloc},
    {"Malloc", call_cuda_malloc},
    {"Free", call_free},
    {0},
};
