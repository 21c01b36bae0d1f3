// Pinned and registered memory, and what a program can ask about a pointer. With unified
// addressing, all such memory is mapped on every device, at the address that the host knows.
#include "simulator/runtime/host_bounds.h"

static cudaError_t allocate_pinned(const char *call, void **pointer, size_t bytes, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
        return refuse(simulator, cudaErrorInvalidValue, "pass cudaHostAllocDefault.",
                      "%s is given unknown flags", call);
    cudaError_t error = allocate_pointer(call, REGION_PINNED, pointer, bytes);
    if (!error && bytes)
        address_space_find(&simulator->memory, (uintptr_t)*pointer)->host_flags = (uint8_t)flags;
    return error;
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return allocate_pinned(__func__, pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    return allocate_pinned(__func__, pointer, bytes, flags);
}

// The region that is in use and has this very byte, or NULL.
static struct region *region_holding(const struct simulator *simulator, const void *pointer)
{
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)pointer);
    return region && !region->freed && (uintptr_t)pointer - region->address < region->size ? region
                                                                                           : NULL;
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    uint64_t address = (uintptr_t)pointer;
    const struct region *known = region_holding(simulator, pointer);
    if (flags & ~(cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory |
                  cudaHostRegisterReadOnly))
        return refuse(simulator, cudaErrorInvalidValue, "pass cudaHostRegisterDefault.",
                      "cudaHostRegister is given unknown flags");
    if (known && !known->is_borrowed)
        return refuse(simulator, cudaErrorInvalidValue,
                      "it is for memory from malloc or new, and for arrays.",
                      "cudaHostRegister is given memory that CUDA has allocated");
    if (!bytes || !is_host_address(address) || !is_host_address(address + bytes - 1))
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "cudaHostRegister is given an address or a size that is not valid");
    if (address_space_overlaps(&simulator->memory, address, bytes))
        return refuse_probe(simulator, cudaErrorHostMemoryAlreadyRegistered,
                            "call cudaHostUnregister before you free memory that you registered.",
                            "cudaHostRegister is given memory that is registered already");
    // Whole pages are pinned in any event, so some programs round the range out to them.
    if ((address | bytes) % page_bytes())
        check_host_range(simulator, __func__, "buffer", address, bytes);
    struct label label = {REGION_PINNED, .allocated_at = caller_place(simulator),
                          .device = this_thread()->device};
    if (bytes > MAX_REGION_BYTES)
        return finish_allocation(simulator, __func__, &label, bytes, NULL);
    address_space_adopt(&simulator->memory, label, pointer, bytes)->host_flags = (uint8_t)flags;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer)
{
    ENTER_RUNTIME(simulator);
    struct region *region = region_holding(simulator, pointer);
    if (!pointer)
        return refuse_null(simulator, __func__);
    if (!region || !region->is_borrowed || region->bytes != pointer)
        return refuse(simulator, region ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered,
                      "pass the very pointer that cudaHostRegister was given.",
                      "cudaHostUnregister is given memory that is not registered");
    for (int device = 0; device < simulator->devices.count; device++)
        wait_for_device(simulator, device);
    address_space_free(&simulator->memory, region, caller_place(simulator));
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    const struct region *region = region_holding(simulator, pointer);
    if (!device_pointer || flags)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s is given a null pointer, or flags other than 0", __func__);
    if (!region || region->label->kind != REGION_PINNED)
        return refuse(simulator, cudaErrorInvalidValue,
                      "allocate it with cudaHostAlloc, or pin it with cudaHostRegister.",
                      "%s is given memory that is not pinned", __func__);
    *device_pointer = pointer;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    ENTER_RUNTIME(simulator);
    const struct region *region = region_holding(simulator, pointer);
    if (!flags)
        return refuse_null(simulator, __func__);
    // This is a way of asking whether memory is pinned, so it is no finding.
    if (!region || !region_is_host_visible(region))
        return simulator->last_error = cudaErrorInvalidValue;
    *flags = (region->host_flags & ~cudaHostAllocPortable) | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    ENTER_RUNTIME(simulator);
    if (!attributes)
        return refuse_null(simulator, __func__);
    const struct region *region = region_holding(simulator, pointer);
    *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered,
                                                 .device = cudaInvalidDeviceId,
                                                 .hostPointer = (void *)pointer};
    if (!region)
        return cudaSuccess;
    attributes->device = region->label->device;
    attributes->devicePointer = (void *)pointer;
    attributes->type =
        region->label->kind == REGION_PINNED ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (!region_is_host_visible(region)) {
        attributes->type = cudaMemoryTypeDevice;
        attributes->hostPointer = NULL;
    }
    return cudaSuccess;
}
