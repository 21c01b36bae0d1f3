// What a program can ask about a kernel, and set for it.
#include "simulator/runtime/runtime.h"

static uint32_t registers_of(const struct function *kernel)
{
    return kernel->resources.registers ? kernel->resources.registers : USUAL_REGISTERS_PER_THREAD;
}

static uint32_t blocks_that_fit(struct card room, const struct function *kernel, uint64_t threads,
                                uint64_t dynamic_shared_bytes)
{
    if (dynamic_shared_bytes > room.shared_bytes)
        return 0;
    return resident_blocks(&room, threads, kernel->resources.registers,
                           kernel->static_shared_bytes + dynamic_shared_bytes);
}

uint32_t blocks_per_multiprocessor(const struct function *kernel, uint64_t threads,
                                   uint64_t dynamic_shared_bytes)
{
    // A limit that was set below the usual one does not count here, as on a GPU.
    uint64_t allowed = larger(SHARED_BYTES_PER_BLOCK,
                              kernel->static_shared_bytes + kernel->max_dynamic_shared_bytes);
    if (kernel->static_shared_bytes + dynamic_shared_bytes > allowed)
        return 0;
    struct card room = *kernel->module->program->card;
    room.shared_bytes = (uint32_t)larger(
        room.shared_bytes, round_up(allowed + room.reserved_shared_bytes, room.shared_alignment));
    return blocks_that_fit(room, kernel, threads, dynamic_shared_bytes);
}

bool fits_large_card(const struct function *kernel, const struct launch_shape *shape)
{
    struct card room = *card_for(LARGE_CAPABILITY);
    return shape_volume(shape->grid) <=
           (uint64_t)LARGE_MULTIPROCESSORS * blocks_that_fit(room, kernel,
                                                             shape_volume(shape->block),
                                                             shape->dynamic_shared_bytes);
}

static uint32_t shared_limit(const struct function *kernel)
{
    return kernel->has_shared_limit ? kernel->static_shared_bytes + kernel->max_dynamic_shared_bytes
                                    : SHARED_BYTES_PER_BLOCK;
}

static uint32_t thread_limit(const struct function *kernel)
{
    uint32_t bound = kernel->syntax->max_threads ? kernel->syntax->max_threads : MAX_BLOCK_THREADS;
    return (uint32_t)smaller(bound, threads_with_registers(registers_of(kernel)));
}

struct refusal kernel_refusal(const struct function *kernel, const struct launch_shape *shape,
                              bool is_cooperative)
{
    struct launch_limits limits = {
        thread_limit(kernel), registers_of(kernel), kernel->static_shared_bytes,
        shared_limit(kernel), UINT64_MAX,           kernel->resources.frame_bytes};
    if (is_cooperative)
        limits.blocks = (uint64_t)kernel->module->program->multiprocessors *
                        blocks_per_multiprocessor(kernel, shape_volume(shape->block),
                                                  shape->dynamic_shared_bytes);
    return launch_refusal(shape, &limits);
}

struct cudaFuncAttributes kernel_attributes(const struct function *kernel)
{
    uint32_t limit = shared_limit(kernel);
    return (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->static_shared_bytes,
        .localSizeBytes =
            kernel->resources.registers ? kernel->resources.frame_bytes : kernel->stack_bytes,
        .maxThreadsPerBlock = (int)thread_limit(kernel),
        .numRegs = (int)registers_of(kernel),
        .ptxVersion = (int)kernel->module->syntax.architecture,
        .binaryVersion = (int)kernel->module->program->card->capability,
        .maxDynamicSharedSizeBytes = (int)(limit - smaller(limit, kernel->static_shared_bytes)),
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub)
{
    ENTER_RUNTIME(simulator);
    const struct kernel *kernel = find_kernel(simulator, stub);
    if (!kernel)
        return simulator->last_error;
    if (!attributes)
        return refuse_null(simulator, __func__);
    *attributes = kernel_attributes(kernel->function);
    return cudaSuccess;
}

// A program may be trying how much it can get.
static cudaError_t refuse_shared_bytes(struct simulator *simulator, int64_t bytes)
{
    const struct card *card = simulator->program.card;
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    if (is_program(&simulator->reporter))
        finding.severity = SEVERITY_ERROR_IF_WRONG;
    SET_TEXT(finding.message,
             "cudaFuncSetAttribute asks for %lld bytes of shared memory for each block, and "
             "compute capability %u.%u allows %u",
             (long long)bytes, card->capability / 10, card->capability % 10,
             most_shared_bytes(card));
    SET_TEXT(finding.hint, "use smaller tiles or fewer stages. "
                           "cudaDevAttrMaxSharedMemoryPerBlockOptin says how much a card has.");
    return refuse_with(simulator, cudaErrorInvalidValue, &finding);
}

cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute which, int value)
{
    ENTER_RUNTIME(simulator);
    struct kernel *kernel = find_kernel(simulator, stub);
    if (!kernel)
        return simulator->last_error;
    if (which == cudaFuncAttributePreferredSharedMemoryCarveout &&
        (value < cudaSharedmemCarveoutDefault || value > cudaSharedmemCarveoutMaxShared))
        return refuse(simulator, cudaErrorInvalidValue,
                      "it is a percentage. For more shared memory in a block, set "
                      "cudaFuncAttributeMaxDynamicSharedMemorySize.",
                      "cudaFuncSetAttribute is given a carve-out of %d", value);
    if (which != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;

    int64_t total = (int64_t)value + kernel->function->static_shared_bytes;
    if (value < 0 || total > most_shared_bytes(card_for(LARGE_CAPABILITY)))
        return refuse(simulator, cudaErrorInvalidValue,
                      "cudaDevAttrMaxSharedMemoryPerBlockOptin says how much there is.",
                      "cudaFuncSetAttribute asks for %d bytes of shared memory for each block",
                      value);
    bool is_beyond_card = total > most_shared_bytes(simulator->program.card);
    if (is_beyond_card && simulator->program.card_is_certain)
        return refuse_shared_bytes(simulator, total);
    if (is_beyond_card && !is_program(&simulator->reporter))
        return refuse_unsupported(
            simulator,
            "more than 64 KiB of shared memory for each block, which only some GPUs have");
    if (is_beyond_card) {
        struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
        SET_TEXT(finding.message,
                 "only some GPUs have the %d bytes of shared memory that this asks for each block",
                 value);
        SET_TEXT(finding.hint, "cudaDevAttrMaxSharedMemoryPerBlockOptin says how much there is.");
        warn_once(simulator, &finding);
    }
    kernel->function->has_shared_limit = true;
    kernel->function->max_dynamic_shared_bytes = (uint32_t)value;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags)
{
    (void)flags;
    ENTER_RUNTIME(simulator);
    const struct kernel *kernel = find_kernel(simulator, stub);
    if (!kernel)
        return simulator->last_error;
    if (!blocks || threads <= 0)
        return refuse(
            simulator, cudaErrorInvalidValue, "",
            "the occupancy is asked for with a null pointer, or for a block of no threads");
    kernel->function->occupancy_is_known = true;
    *blocks = (int)blocks_per_multiprocessor(kernel->function, (uint64_t)threads, shared_bytes);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                          int threads, size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads,
                                                                  shared_bytes, 0);
}
