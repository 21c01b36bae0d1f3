// The limits on a grid and a block are the same on every card that CUDA 12 supports.
#include "simulator/launch_rules.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "simulator/card.h"

struct shape_words {
    char text[40];
};

static struct shape_words shape_words(dim3 shape)
{
    struct shape_words words;
    if (shape.z != 1)
        snprintf(words.text, sizeof words.text, "%u x %u x %u", shape.x, shape.y, shape.z);
    else if (shape.y != 1)
        snprintf(words.text, sizeof words.text, "%u x %u", shape.x, shape.y);
    else
        snprintf(words.text, sizeof words.text, "%u", shape.x);
    return words;
}

__attribute__((format(printf, 3, 4))) static struct refusal
because(cudaError_t error, const char *hint, const char *reason, ...)
{
    struct refusal refusal = {error, .hint = hint};
    va_list values;
    va_start(values, reason);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): false, in the second of its two builds
    vsnprintf(refusal.reason, sizeof refusal.reason, reason, values);
    va_end(values);
    return refusal;
}

static struct refusal check_shape(dim3 grid, dim3 block)
{
    // CUDA 13 changed the code.
    const cudaError_t error =
        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    if (!shape_volume(grid))
        return because(error,
                       "round the division up, (n + threads - 1) / threads, or skip the launch "
                       "when there is nothing to do.",
                       "a grid of %s blocks is empty", shape_words(grid).text);
    if (!shape_volume(block))
        return because(
            error, "a block needs at least 1 thread: skip the launch when there is nothing to do.",
            "a block of %s threads is empty", shape_words(block).text);
    if (shape_volume(block) > MAX_BLOCK_THREADS)
        return because(error,
                       "keep the block at a fixed size such as 256, and let the grid grow with the "
                       "input. The order is <<<blocks, threads>>>.",
                       "a block of %s threads is above the limit of %d", shape_words(block).text,
                       MAX_BLOCK_THREADS);
    if (block.z > MAX_BLOCK_DEPTH)
        return because(error, "put the long side of the block in x.",
                       "a block that is %u threads deep is above the limit of %d", block.z,
                       MAX_BLOCK_DEPTH);
    if (grid.x > MAX_GRID_WIDTH || grid.y > MAX_GRID_HEIGHT || grid.z > MAX_GRID_HEIGHT)
        return because(error,
                       "put the long side of the grid in x, and look for a size that went below 0.",
                       "a grid of %s blocks is above the limit of %d x %d x %d",
                       shape_words(grid).text, MAX_GRID_WIDTH, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT);
    return (struct refusal){.error = cudaSuccess};
}

static struct refusal check_resources(const struct launch_shape *shape,
                                      const struct launch_limits *limits)
{
    if (shape_volume(shape->block) > threads_with_registers(limits->registers) &&
        limits->block_threads == threads_with_registers(limits->registers))
        return because(cudaErrorLaunchOutOfResources,
                       "use smaller blocks. Or give the kernel __launch_bounds__(threads), which "
                       "makes the compiler do with fewer registers.",
                       "each thread needs %u registers, which allows a block of %u threads, and "
                       "not of %s",
                       limits->registers, limits->block_threads, shape_words(shape->block).text);
    if (shape_volume(shape->block) > limits->block_threads)
        return because(cudaErrorInvalidValue, "use smaller blocks.",
                       "a block of %s threads is above its __launch_bounds__ of %u",
                       shape_words(shape->block).text, limits->block_threads);

    uint64_t shared_bytes = limits->static_shared_bytes + shape->dynamic_shared_bytes;
    if (shape->dynamic_shared_bytes > limits->shared_bytes || shared_bytes > limits->shared_bytes)
        return because(cudaErrorInvalidValue,
                       limits->shared_bytes == SHARED_BYTES_PER_BLOCK
                           ? "shared memory holds one block's share of the data, not all of it. "
                             "For somewhat more, ask first: cudaFuncSetAttribute with "
                             "cudaFuncAttributeMaxDynamicSharedMemorySize."
                           : "that limit comes from cudaFuncAttributeMaxDynamicSharedMemorySize: "
                             "set it to at least the third value in <<< >>>.",
                       "%" PRIu64
                       " bytes of shared memory for each block are above the limit of %" PRIu64,
                       shared_bytes, limits->shared_bytes);

    if (limits->local_bytes > MAX_STACK_BYTES)
        return because(cudaErrorInvalidValue,
                       "every thread has its own copy of a local array. Put one so large in memory "
                       "from cudaMalloc.",
                       "%" PRIu64
                       " bytes of local memory for each thread are above the limit of %d",
                       limits->local_bytes, MAX_STACK_BYTES);

    if (shape_volume(shape->grid) > limits->blocks)
        return because(cudaErrorCooperativeLaunchTooLarge,
                       "multiply cudaOccupancyMaxActiveBlocksPerMultiprocessor by the number of "
                       "multiprocessors, and loop over the rest.",
                       "a cooperative grid of %s blocks is above the %" PRIu64
                       " that this GPU runs at once",
                       shape_words(shape->grid).text, limits->blocks);
    return (struct refusal){.error = cudaSuccess};
}

struct refusal launch_refusal(const struct launch_shape *shape, const struct launch_limits *limits)
{
    struct refusal refusal = check_shape(shape->grid, shape->block);
    if (!refusal.error)
        return check_resources(shape, limits);
    refusal.is_of_shape = true;
    refusal.is_empty = !shape_volume(shape->grid) || !shape_volume(shape->block);
    return refusal;
}
