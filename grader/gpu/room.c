// A set may give the device less memory than the card has.
#include "grader/gpu/gpu.h"

size_t device_bytes_in_use(struct gpu *gpu)
{
    size_t bytes = 0;
    pthread_mutex_lock(&gpu->lock);
    for (const struct allocation *each = gpu->allocations; each; each = each->next)
        bytes += each->kind == MEMORY_PINNED || each->is_freed ? 0 : each->bytes;
    pthread_mutex_unlock(&gpu->lock);
    return bytes;
}

cudaError_t WRAPPER(cudaMemGetInfo)(size_t *free_bytes, size_t *total_bytes)
{
    cudaError_t error = REAL(cudaMemGetInfo)(free_bytes, total_bytes);
    size_t room = worker_job()->device_room;
    if (error != cudaSuccess || !room)
        return error;
    if (free_bytes)
        *free_bytes = room - device_bytes_in_use(&cs344_gpu);
    if (total_bytes)
        *total_bytes = room;
    return cudaSuccess;
}
