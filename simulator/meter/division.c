// How a launch's blocks fall on the multiprocessors: each goes to the first place that is free.
#include <math.h>
#include <stdlib.h>

#include "simulator/meter/tallies.h"

enum {
    MOST_WEIGHED_BLOCKS = 1 << 18, // with more, all multiprocessors end together
    MOST_L1_TOUCHES = 1 << 18,
    MOST_L2_TOUCHES = 1 << 21,
    FEWEST_TOUCHES = 256,
};

void division_begin(struct meter *meter)
{
    const struct launch *launch = meter->launch;
    const struct function *kernel = launch->kernel;
    const struct card *card = card_for(card_model_capability(meter->card));
    uint64_t multiprocessors = (uint64_t)meter->card->multiprocessors;
    uint32_t threads = (uint32_t)round_up(launch_block_threads(launch), WARP_SIZE);
    uint32_t registers = kernel->resources.registers;
    uint32_t shared_bytes = kernel->static_shared_bytes + launch->dynamic_shared_bytes;
    uint64_t resident = larger(resident_blocks(card, threads, registers, shared_bytes), 1);
    uint64_t blocks = meter->blocks = launch_block_count(launch);
    uint64_t warps = larger(threads / WARP_SIZE, 1);
    meter->model = (struct launch_model){
        .division = {(double)blocks, (double)warps, (double)resident, .slowest_warp = 1,
                     .uneven_work = 1, .uneven_latency = 1},
        .registers = registers,
        .shared_bytes = shared_bytes,
        .spilled_bytes = kernel->resources.spill_stores,
    };
    meter->wave_blocks = multiprocessors * resident;
    meter->sampled_multiprocessor = smaller(blocks, multiprocessors) / 2;
    meter->l1_touches =
        larger(MOST_L1_TOUCHES / warps / (blocks / multiprocessors + 1), FEWEST_TOUCHES);
    meter->l2_touches = larger(MOST_L2_TOUCHES / blocks, FEWEST_TOUCHES);
    free(meter->weights);
    meter->weights =
        blocks <= MOST_WEIGHED_BLOCKS ? allocate(blocks, sizeof *meter->weights) : NULL;
}

struct room {
    double free_at;
    uint32_t number;
};

static bool is_sooner(struct room a, struct room b)
{
    return a.free_at != b.free_at ? a.free_at < b.free_at : a.number < b.number;
}

// Puts the first of a heap where it now belongs.
static void sift_down(struct room *heap, uint32_t count)
{
    struct room moved = *heap;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_sooner(heap[child + 1], heap[child]);
        if (!is_sooner(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

void division_end(struct meter *meter, const struct recorder *sum)
{
    struct division *division = &meter->model.division;
    division->has_barriers = sum->has_barriers;
    if (!meter->weights || !sum->warp_paths)
        return;
    uint32_t count = (uint32_t)smaller(meter->wave_blocks, meter->blocks);
    uint32_t multiprocessors = (uint32_t)meter->card->multiprocessors;
    struct room *rooms = allocate(count, sizeof *rooms);
    double *loads = allocate(multiprocessors, sizeof *loads);
    for (uint32_t i = 0; i < count; i++)
        rooms[i].number = i;
    double work = 0, path = 0, heaviest = 0, end = 0;
    for (uint64_t i = 0; i < meter->blocks; i++) {
        struct block_weight weight = meter->weights[i];
        work += weight.work;
        path += weight.path;
        heaviest = fmax(heaviest, loads[rooms->number % multiprocessors] += weight.work);
        end = fmax(end, rooms->free_at += weight.path);
        sift_down(rooms, count);
    }
    free(rooms);
    free(loads);

    double blocks = division->blocks, each = ceil(blocks / multiprocessors);
    division->slowest_warp = path * division->block_warps / (double)sum->warp_paths;
    division->uneven_work = heaviest / (each * fmax(work, 1) / blocks);
    division->uneven_latency = end / (ceil(each / division->resident_blocks) * path / blocks);
}
