#include "simulator/checkers/indices.h"

// A bit for each of threadIdx.x, .y and .z, and then of blockIdx.
enum { AXES = 3, ALL_INDICES = (1 << 2 * AXES) - 1 };

// Threads can also be told apart by their lanes, and by what an atomic or a callee gives them.
static unsigned indices_read(const struct function *kernel)
{
    unsigned read = 0;
    for (const struct instruction *one = kernel->code;
         one < kernel->code + kernel->instruction_count; one++) {
        bool is_special = one->operation == OP_SPECIAL;
        if (is_special && one->special.which == SPECIAL_THREAD_INDEX)
            read |= 1U << one->special.detail;
        else if (is_special && one->special.which == SPECIAL_BLOCK_INDEX)
            read |= 1U << (AXES + one->special.detail);
        else if (one->operation == OP_CALL ||
                 (one->operation == OP_ATOMIC && !one->memory.result_is_unused) ||
                 (is_special &&
                  (one->special.which < SPECIAL_BLOCK_SIZE || one->special.which == SPECIAL_WARP)))
            return ALL_INDICES;
    }
    return read;
}

static struct words first_index_of(unsigned indices)
{
    if (!indices)
        return (struct words){0};
    unsigned index = (unsigned)__builtin_ctz(indices);
    return words("%sIdx.%c", index < AXES ? "thread" : "block", "xyz"[index % AXES]);
}

static unsigned indices_that_differ(const struct launch *launch, struct thread_id a,
                                    struct thread_id b)
{
    unsigned indices = 0;
    for (unsigned axis = 0; axis < AXES; axis++) {
        if (coordinate(a.index, launch->block, axis) != coordinate(b.index, launch->block, axis))
            indices |= 1U << axis;
        if (coordinate(a.block, launch->grid, axis) != coordinate(b.block, launch->grid, axis))
            indices |= 1U << (AXES + axis);
    }
    return indices;
}

struct words index_ignored_between(const struct launch *launch, struct thread_id a,
                                   struct thread_id b)
{
    unsigned read = indices_read(launch->kernel), differing = indices_that_differ(launch, a, b);
    return first_index_of(read && !(read & differing) ? differing : 0);
}

struct words index_ignored_by(const struct launch *launch)
{
    struct thread_id last = {launch->serial, launch_block_count(launch) - 1,
                             launch_block_threads(launch) - 1};
    unsigned read = indices_read(launch->kernel);
    return first_index_of(read ? indices_that_differ(launch, (struct thread_id){0}, last) & ~read
                               : 0);
}

static bool is_in_last_block(uint64_t place, uint64_t length, const struct launch *launch,
                             unsigned axis)
{
    return place >= length && (uint64_t)(launch->grid[axis] - 1) * launch->block[axis] <= length;
}

bool is_spare_thread(const struct site *site, uint64_t index, uint64_t count)
{
    const struct block_id *block = site->warp->block;
    const struct launch *launch = block->launch;
    uint32_t thread = site->warp->index * WARP_SIZE + first_lane(site->lanes);
    uint64_t at[2];
    for (unsigned axis = 0; axis < 2; axis++)
        at[axis] = (uint64_t)coordinate(block->index, launch->grid, axis) * launch->block[axis] +
                   coordinate(thread, launch->block, axis);
    if (at[1] == 0)
        return index == at[0] && is_in_last_block(index, count, launch, 0);
    // The length of a row follows from the index, and the grid must be at least as wide.
    uint64_t columns = index > at[0] && (index - at[0]) % at[1] == 0 ? (index - at[0]) / at[1] : 0;
    return columns > 0 && count % columns == 0 &&
           columns <= (uint64_t)launch->grid[0] * launch->block[0] &&
           (is_in_last_block(at[0], columns, launch, 0) ||
            is_in_last_block(at[1], count / columns, launch, 1));
}

static struct words size_words(const uint32_t size[AXES], const char *noun)
{
    if (size[2] > 1)
        return words("%u x %u x %u %ss", size[0], size[1], size[2], noun);
    return size[1] > 1 ? words("%u x %u %ss", size[0], size[1], noun)
                       : words("%u %s%s", size[0], noun, plural(size[0]));
}

struct words launch_words(const struct launch *launch)
{
    return words("%s is launched here, with %s of %s", launch->name,
                 size_words(launch->grid, "block").text, size_words(launch->block, "thread").text);
}
