// Device memory with a guard zone at each end, and the wrappers of the calls that hand it out.
#include <stdlib.h>
#include <string.h>

#include "grader/gpu/gpu.h"

enum {
    PITCH_BYTES = 512,
    // Freed memory is held back up to this total, so that a late write to it can be seen.
    MAX_FREED_BYTES = 16 << 20,
    MAX_ALLOCATIONS_WITH_FREED = 128,
    FIRST_GUARD_BYTE = 0xC1,
    GUARD_BYTE_COUNT = 47,
};

DECLARE_REAL(cudaMallocManaged);
DECLARE_REAL(cudaMallocPitch);
DECLARE_REAL(cudaMallocAsync);
DECLARE_REAL(cudaFreeAsync);

static cudaError_t reserve(enum memory_kind kind, size_t bytes, void **start)
{
    if (kind == MEMORY_MANAGED)
        return REAL(cudaMallocManaged)(start, bytes, cudaMemAttachGlobal);
    return REAL(cudaMalloc)(start, bytes);
}

struct allocation *allocation_remember(struct gpu *gpu, struct allocation description)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        stop_for_lack_of_memory();
    *allocation = description;
    allocation->next = gpu->allocations;
    gpu->allocations = allocation;
    gpu->allocation_count++;
    return allocation;
}

// Neighbours get different bytes, or `out[i] = in[i]` past both ends would change nothing.
unsigned char next_guard_byte(void)
{
    static unsigned serial;
    return FIRST_GUARD_BYTE + serial++ % GUARD_BYTE_COUNT;
}

cudaError_t allocation_create(struct gpu *gpu, enum memory_kind kind, size_t bytes,
                              size_t misalignment, struct allocation **created)
{
    // Some calls on managed memory want the very pointer that the runtime returned.
    size_t guard = gpu->has_guards && kind == MEMORY_DEVICE ? GUARD_BYTES : 0;
    size_t total = guard + misalignment + bytes + guard;
    void *start = NULL;
    cudaError_t error = reserve(kind, total ? total : 1, &start);
    if (error != cudaSuccess)
        return error;

    struct allocation description = {
        .kind = kind,
        .data = (char *)start + guard + misalignment,
        .bytes = bytes,
        .guard_before = guard + misalignment,
        .guard_after = guard,
        .guard_byte = next_guard_byte(),
    };
    require(REAL(cudaMemset)(start, description.guard_byte, total), "fill a buffer");
    require(REAL(cudaMemset)(description.data, POISON_BYTE, bytes), "fill a buffer");
    require(REAL(cudaDeviceSynchronize)(), "fill a buffer");
    *created = allocation_remember(gpu, description);
    return cudaSuccess;
}

void allocation_forget(struct gpu *gpu, struct allocation *allocation)
{
    struct allocation **link = &gpu->allocations;
    while (*link != allocation)
        link = &(*link)->next;
    *link = allocation->next;
    gpu->allocation_count--;
    free(allocation);
}

void allocation_destroy(struct gpu *gpu, struct allocation *allocation)
{
    if (allocation->kind == MEMORY_PINNED)
        REAL(cudaFreeHost)(allocation->data);
    else
        REAL(cudaFree)(allocation->data - allocation->guard_before);
    allocation_forget(gpu, allocation);
}

struct allocation *allocation_at(const struct gpu *gpu, const void *address)
{
    for (struct allocation *each = gpu->allocations; each; each = each->next) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)each->data + each->guard_before;
        if (offset < each->guard_before + each->bytes + each->guard_after || address == each->data)
            return each;
    }
    return NULL;
}

struct buffer_name allocation_name(const struct allocation *allocation,
                                   struct finding_record *finding)
{
    struct buffer_name name;
    if (allocation->argument)
        SET_TEXT(name.text, "{argument:%u}", allocation->argument_index);
    else
        SET_TEXT(name.text, "{buffer:%u}",
                 finding_add_place(finding, &allocation->allocated_at,
                                   "its %zu bytes are allocated here", allocation->bytes));
    return name;
}

static cudaError_t refuse_size(size_t bytes, size_t held_bytes, uint64_t limit, const char *call)
{
    struct finding_record finding = finding_here(FINDING_API_ERROR, "the call is here");
    SET_TEXT(finding.message,
             "%s ran out of memory: it asks for %zu bytes on top of %zu, and the limit is %llu",
             call, bytes, held_bytes, (unsigned long long)limit);
    SET_TEXT(finding.hint, "check the size, and free what you allocate in a loop.");
    report_failed_call(&finding);
    // A request that the runtime is sure to refuse leaves the error for cudaGetLastError().
    void *unused = NULL;
    REAL(cudaMalloc)(&unused, SIZE_MAX / 2);
    return cudaErrorMemoryAllocation;
}

static cudaError_t allocate(void **pointer, size_t bytes, enum memory_kind kind, const char *call)
{
    struct gpu *gpu = &cs344_gpu;
    if (!pointer || bytes == 0)
        return check_call(reserve(kind, bytes, pointer), call);
    uint64_t limit = worker_job()->device_bytes ? worker_job()->device_bytes : SIZE_MAX / 2;
    if (bytes > limit - gpu->held_bytes)
        return refuse_size(bytes, gpu->held_bytes, limit, call);
    uint64_t room = worker_job()->device_room;
    if (room && device_bytes_in_use(gpu) + bytes > room)
        return refuse_size(bytes, device_bytes_in_use(gpu), room, call);

    pthread_mutex_lock(&gpu->lock);
    struct allocation *allocation = NULL;
    cudaError_t error = allocation_create(gpu, kind, bytes, 0, &allocation);
    if (error == cudaSuccess) {
        place_capture_stack(&allocation->allocated_at);
        gpu->held_bytes += bytes;
        *pointer = allocation->data;
    }
    pthread_mutex_unlock(&gpu->lock);
    // The request was within the limit, so the card is small or somebody else is using it.
    if (error == cudaErrorMemoryAllocation && worker_job()->device_bytes)
        stop_for_lack_of_memory();
    return check_call(error, call);
}

cudaError_t refuse_free(const struct allocation *allocation, const char *call)
{
    struct finding_record finding = finding_here(FINDING_API_ERROR, "the call is here");
    struct buffer_name name = allocation_name(allocation, &finding);
    if (allocation->argument) {
        SET_TEXT(finding.message, "%s frees `%s`, which belongs to the caller", call, name.text);
        SET_TEXT(finding.hint, "free only what you allocated. After swapping pointers, check "
                               "which of them is yours.");
    } else if (allocation->is_freed) {
        SET_TEXT(finding.message, "%s frees `%s` a second time", call, name.text);
        finding_add_place(&finding, &allocation->freed_at, "it was first freed here");
    } else if (allocation->kind == MEMORY_MANAGED && strcmp(call, "cudaFree") != 0) {
        finding.kind = FINDING_WRONG_FREE;
        SET_TEXT(finding.message, "%s was given `%s`, which is managed memory", call, name.text);
        SET_TEXT(finding.hint, "release it with cudaFree.");
    } else if (allocation->kind == MEMORY_DEVICE && strcmp(call, "cudaFreeHost") == 0) {
        finding.kind = FINDING_WRONG_FREE;
        SET_TEXT(finding.message, "%s was given `%s`, which is device memory", call, name.text);
        SET_TEXT(finding.hint, "release it with cudaFree.");
    } else if (allocation->kind == MEMORY_PINNED && strcmp(call, "cudaFreeHost") != 0) {
        finding.kind = FINDING_WRONG_FREE;
        SET_TEXT(finding.message, "%s was given `%s`, which is host memory", call, name.text);
        SET_TEXT(finding.hint, "release pinned memory with cudaFreeHost.");
    } else {
        SET_TEXT(finding.message, "%s was given a pointer into the middle of `%s`", call,
                 name.text);
        SET_TEXT(finding.hint, "free the very pointer that the allocation returned.");
    }
    report_failed_call(&finding);
    return cudaErrorInvalidValue;
}

static void retire(struct gpu *gpu, struct allocation *allocation)
{
    gpu->held_bytes -= allocation->bytes;
    // A static destructor may get here after the runtime has shut down.
    cudaError_t error = gpu_is_checking() ? REAL(cudaDeviceSynchronize)() : cudaErrorNotPermitted;
    stop_if_fatal(error, NULL);
    if (error == cudaSuccess)
        check_for_damage(allocation, NULL);
    if (error != cudaSuccess || !allocation->guard_after ||
        gpu->allocation_count > MAX_ALLOCATIONS_WITH_FREED ||
        gpu->freed_bytes + allocation->bytes > MAX_FREED_BYTES) {
        allocation_destroy(gpu, allocation);
        return;
    }
    gpu->freed_bytes += allocation->bytes;
    allocation->is_freed = true;
    place_capture_stack(&allocation->freed_at);
    require(REAL(cudaMemset)(allocation->data, allocation->guard_byte, allocation->bytes),
            "fill a buffer");
    require(REAL(cudaDeviceSynchronize)(), "fill a buffer");
}

// Returns false if the pointer is none of ours.
static bool release(void *pointer, const char *call, cudaError_t *error)
{
    struct gpu *gpu = &cs344_gpu;
    pthread_mutex_lock(&gpu->lock);
    struct allocation *allocation = allocation_at(gpu, pointer);
    *error = cudaSuccess;
    if (allocation && (allocation->argument || allocation->is_freed ||
                       allocation->kind == MEMORY_PINNED || allocation->data != pointer))
        *error = refuse_free(allocation, call);
    else if (allocation)
        retire(gpu, allocation);
    pthread_mutex_unlock(&gpu->lock);
    return allocation != NULL;
}

cudaError_t WRAPPER(cudaMalloc)(void **pointer, size_t bytes)
{
    if (gpu_runs_program())
        return program_allocate(pointer, bytes);
    if (!gpu_is_checking())
        return REAL(cudaMalloc)(pointer, bytes);
    return allocate(pointer, bytes, MEMORY_DEVICE, "cudaMalloc");
}

cudaError_t WRAPPER(cudaMallocManaged)(void **pointer, size_t bytes, unsigned flags)
{
    if (gpu_runs_program())
        return program_allocated(REAL(cudaMallocManaged)(pointer, bytes, flags), pointer,
                                 (struct allocation){.kind = MEMORY_MANAGED, .bytes = bytes},
                                 "cudaMallocManaged");
    if (!gpu_is_checking())
        return REAL(cudaMallocManaged)(pointer, bytes, flags);
    return allocate(pointer, bytes, MEMORY_MANAGED, "cudaMallocManaged");
}

// Memory that is there at once is also there when the stream gets to it.
cudaError_t WRAPPER(cudaMallocAsync)(void **pointer, size_t bytes, cudaStream_t stream)
{
    if (gpu_runs_program())
        return program_allocated(REAL(cudaMallocAsync)(pointer, bytes, stream), pointer,
                                 (struct allocation){.kind = MEMORY_DEVICE, .bytes = bytes},
                                 "cudaMallocAsync");
    if (!gpu_is_checking())
        return REAL(cudaMallocAsync)(pointer, bytes, stream);
    return allocate(pointer, bytes, MEMORY_DEVICE, "cudaMallocAsync");
}

cudaError_t WRAPPER(cudaMallocPitch)(void **pointer, size_t *pitch, size_t width, size_t height)
{
    if (gpu_runs_program()) {
        cudaError_t error = REAL(cudaMallocPitch)(pointer, pitch, width, height);
        struct allocation description = {.kind = MEMORY_DEVICE,
                                         .bytes = error ? 0 : *pitch * height};
        return program_allocated(error, pointer, description, "cudaMallocPitch");
    }
    size_t row_bytes = (width + PITCH_BYTES - 1) / PITCH_BYTES * PITCH_BYTES, bytes = 0;
    if (!gpu_is_checking() || !pitch || __builtin_mul_overflow(row_bytes, height, &bytes) || !bytes)
        return check_call(REAL(cudaMallocPitch)(pointer, pitch, width, height), "cudaMallocPitch");
    *pitch = row_bytes;
    return allocate(pointer, bytes, MEMORY_DEVICE, "cudaMallocPitch");
}

cudaError_t WRAPPER(cudaFree)(void *pointer)
{
    if (gpu_runs_program()) {
        struct allocation *allocation = program_begin_free(pointer, true);
        return program_end_free(REAL(cudaFree)(pointer), allocation, "cudaFree");
    }
    cudaError_t error;
    if (release(pointer, "cudaFree", &error))
        return error;
    error = REAL(cudaFree)(pointer);
    // Thrust throws on this, from the destructor of a global vector that did nothing wrong.
    return error == cudaErrorCudartUnloading ? cudaSuccess : check_call(error, "cudaFree");
}

cudaError_t WRAPPER(cudaFreeAsync)(void *pointer, cudaStream_t stream)
{
    if (gpu_runs_program()) {
        struct allocation *allocation = program_begin_free(pointer, false);
        return program_end_free(REAL(cudaFreeAsync)(pointer, stream), allocation, "cudaFreeAsync");
    }
    cudaError_t error;
    if (release(pointer, "cudaFreeAsync", &error))
        return error;
    return check_call(REAL(cudaFreeAsync)(pointer, stream), "cudaFreeAsync");
}

// With a default stream for each thread, this is how a buffer that is known here can be freed.
cudaError_t WRAPPER(cudaFreeAsync_ptsz)(void *pointer, cudaStream_t stream)
{
    return WRAPPER(cudaFreeAsync)(pointer, stream ? stream : cudaStreamPerThread);
}

static cudaError_t allocate_pinned(void **pointer, size_t bytes, unsigned flags, const char *call)
{
    cudaError_t error = REAL(cudaHostAlloc)(pointer, bytes, flags);
    struct allocation description = {.kind = MEMORY_PINNED, .bytes = bytes};
    if (gpu_runs_program())
        return program_allocated(error, pointer, description, call);
    if (error != cudaSuccess || !gpu_is_checking() || bytes == 0)
        return check_call(error, call);
    description.data = *pointer;
    place_capture_stack(&description.allocated_at);
    pthread_mutex_lock(&cs344_gpu.lock);
    allocation_remember(&cs344_gpu, description);
    pthread_mutex_unlock(&cs344_gpu.lock);
    return cudaSuccess;
}

cudaError_t WRAPPER(cudaHostAlloc)(void **pointer, size_t bytes, unsigned flags)
{
    return allocate_pinned(pointer, bytes, flags, "cudaHostAlloc");
}

cudaError_t WRAPPER(cudaMallocHost)(void **pointer, size_t bytes)
{
    return allocate_pinned(pointer, bytes, cudaHostAllocDefault, "cudaMallocHost");
}

cudaError_t WRAPPER(cudaFreeHost)(void *pointer)
{
    if (gpu_runs_program()) {
        struct allocation *allocation = program_begin_free(pointer, false);
        return program_end_free(REAL(cudaFreeHost)(pointer), allocation, "cudaFreeHost");
    }
    pthread_mutex_lock(&cs344_gpu.lock);
    struct allocation *allocation = allocation_at(&cs344_gpu, pointer);
    bool is_ours = allocation && allocation->kind == MEMORY_PINNED && allocation->data == pointer;
    if (is_ours)
        allocation_destroy(&cs344_gpu, allocation);
    pthread_mutex_unlock(&cs344_gpu.lock);
    return is_ours ? cudaSuccess : check_call(REAL(cudaFreeHost)(pointer), "cudaFreeHost");
}
