// A kernel's name, parameters and handle, and the preferences that only tune a real GPU.
#include "simulator/runtime/runtime.h"

static cudaError_t check_kernel(const void *stub)
{
    ENTER_RUNTIME(simulator);
    return find_kernel(simulator, stub) ? cudaSuccess : simulator->last_error;
}

// NULL if the call has been refused.
static const struct kernel *kernel_to_ask(struct simulator *simulator, const char *call,
                                          const void *stub, const void *result)
{
    if (result)
        return find_kernel(simulator, stub);
    refuse_null(simulator, call);
    return NULL;
}

cudaError_t cudaFuncSetCacheConfig(const void *stub, enum cudaFuncCache preference)
{
    (void)preference;
    return check_kernel(stub);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *stub, enum cudaSharedMemConfig banks)
{
    (void)banks;
    return check_kernel(stub);
}

#if CUDART_VERSION >= 12010
// The stub's address serves as the handle.
cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *stub)
{
    ENTER_RUNTIME(simulator);
    if (!kernel_to_ask(simulator, __func__, stub, handle))
        return simulator->last_error;
    *handle = (cudaKernel_t)stub;
    return cudaSuccess;
}
#endif

cudaError_t cudaFuncGetName(const char **name, const void *stub)
{
    ENTER_RUNTIME(simulator);
    const struct kernel *kernel = kernel_to_ask(simulator, __func__, stub, name);
    if (!kernel)
        return simulator->last_error;
    *name = kernel->symbol;
    return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *stub, size_t index, size_t *offset, size_t *bytes)
{
    ENTER_RUNTIME(simulator);
    const struct kernel *kernel = kernel_to_ask(simulator, __func__, stub, offset);
    if (!kernel)
        return simulator->last_error;
    // This is how a program counts the parameters, so it is no finding.
    if (index >= kernel->function->syntax->parameter_count)
        return simulator->last_error = cudaErrorInvalidValue;
    *offset = kernel->function->parameters[index].offset;
    if (bytes)
        *bytes = kernel->function->parameters[index].bytes;
    return cudaSuccess;
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *stub, int blocks,
                                                      int threads)
{
    ENTER_RUNTIME(simulator);
    const struct kernel *kernel = kernel_to_ask(simulator, __func__, stub, bytes);
    if (!kernel)
        return simulator->last_error;
    if (blocks <= 0 || threads <= 0)
        return refuse(simulator, cudaErrorInvalidValue, "", "%s is given no blocks or no threads",
                      __func__);
    if ((uint32_t)blocks > blocks_per_multiprocessor(kernel->function, (uint64_t)threads, 0))
        return refuse_probe(simulator, cudaErrorInvalidValue, "",
                            "%s is given %d blocks, which do not fit on a multiprocessor", __func__,
                            blocks);
    const struct card *card = simulator->program.card;
    *bytes = smaller((uint64_t)kernel_attributes(kernel->function).maxDynamicSharedSizeBytes,
                     card->shared_bytes / blocks / card->shared_alignment * card->shared_alignment -
                         kernel->function->static_shared_bytes);
    return cudaSuccess;
}
