// Follows the blocks that one core runs. All that it keeps are sums and maxima, so the result is
// the same however the blocks are shared out.
#include <stdlib.h>

#include "simulator/meter/tallies.h"

static const struct plan *plan_of(struct meter *meter, const struct function *function)
{
    pthread_mutex_lock(&meter->lock);
    while (meter->plans.count <= function->number)
        ARRAY_PUSH(meter->plans, NULL);
    struct plan **plan = &meter->plans.items[function->number];
    const struct plan *found =
        *plan ? *plan
              : (*plan = plan_function(function, meter->card, &meter->launch->kernel->resources));
    pthread_mutex_unlock(&meter->lock);
    return found;
}

struct function_tally *open_tally(struct recorder *recorder, const struct function *function)
{
    uint32_t count = function->instruction_count;
    while (recorder->functions.count <= function->number)
        ARRAY_PUSH(recorder->functions, allocate(1, sizeof(struct function_tally)));
    struct function_tally *tally = recorder->functions.items[function->number];
    if (!tally->plan)
        *tally = (struct function_tally){plan_of(recorder->meter, function), function->code,
                                         function->code + count,
                                         .steps = allocate(count + 1, sizeof *tally->steps),
                                         .accesses = allocate(count, sizeof *tally->accesses)};
    tally->launch = recorder->launch;
    tally->caller_line = UINT32_MAX;
    memset(tally->steps, 0, (count + 1) * sizeof *tally->steps);
    for (uint32_t i = 0; i < 2 * count; i++) {
        struct access_tally *access = tally->accesses[i / 2][i % 2];
        if (!access)
            continue;
        access->repeats = access->sample_rank = access->region_address = 0;
        access->sums = (struct access_sums){0};
    }
    ARRAY_PUSH(recorder->used, tally);
    return tally;
}

// A block goes on from a barrier when its slowest warp does.
static void end_phase(struct recorder *recorder, struct block_tally *block)
{
    unsigned count = (unsigned)recorder->meter->model.division.block_warps;
    uint64_t path = 0, time = 0;
    for (unsigned i = 0; i < count; i++) {
        path = larger(path, block->warps[i].path);
        time = larger(time, block->warps[i].time);
        recorder->warp_paths += block->warps[i].path;
    }
    for (unsigned i = 0; i < count; i++) {
        block->warps[i].path = 0;
        block->warps[i].time = (uint32_t)time;
    }
    block->path += path;
}

static void close_block(struct recorder *recorder, struct block_tally *block)
{
    const struct meter *meter = recorder->meter;
    if (!block->is_open)
        return;
    block->is_open = false;
    end_phase(recorder, block);
    for (unsigned i = 0; i < meter->model.division.block_warps; i++) {
        recorder->span = larger(recorder->span, block->warps[i].accesses);
        recorder->shared_span = larger(recorder->shared_span, block->warps[i].passes);
    }
    if (meter->weights)
        meter->weights[block->index] =
            (struct block_weight){(float)block->work, (float)block->path};
}

static void open_launch(struct recorder *recorder)
{
    recorder->launch = recorder->meter->launch->serial;
    recorder->latest = NULL;
    recorder->used.count = recorder->l1.count = recorder->l2.count = 0;
    recorder->warp_paths = recorder->span = recorder->shared_span = 0;
    if (recorder->has_atomics) {
        memset(recorder->atomic_turns, 0, sizeof recorder->atomic_turns);
        memset(recorder->float_turns, 0, sizeof recorder->float_turns);
    }
    recorder->has_atomics = recorder->has_barriers = false;
    for (uint32_t slot = 0; slot < recorder->resident.count; slot++)
        recorder->resident.items[slot]->is_open = false;
}

static void on_block_begin(void *state, const void *event)
{
    struct recorder *recorder = state;
    const struct meter *meter = recorder->meter;
    const struct block_id *id = event;
    if ((recorder->is_resting = meter->is_resting))
        return;
    if (recorder->launch != meter->launch->serial)
        open_launch(recorder);
    while (recorder->resident.count <= id->slot)
        ARRAY_PUSH(recorder->resident, allocate(1, sizeof(struct block_tally)));
    struct block_tally *block = recorder->resident.items[id->slot];
    close_block(recorder, block);
    memset(block, 0,
           offsetof(struct block_tally, warps) +
               (size_t)meter->model.division.block_warps * sizeof *block->warps);
    block->is_open = true;
    block->is_sampled =
        id->index % (uint64_t)meter->card->multiprocessors == meter->sampled_multiprocessor;
    block->index = id->index;
    block->wave = id->index / meter->wave_blocks;
}

static void on_barrier(void *state, const void *event)
{
    struct recorder *recorder = state;
    const struct barrier_passed *barrier = event;
    if (recorder->is_resting || !barrier->is_whole_block)
        return;
    recorder->has_barriers = true;
    end_phase(recorder, recorder->resident.items[barrier->block->slot]);
}

static void on_stretch(void *state, const void *event)
{
    struct recorder *recorder = state;
    const struct stretch *stretch = event;
    const struct site *site = &stretch->site;
    if (recorder->is_resting)
        return;
    struct function_tally *tally = tally_at(recorder, site);
    ptrdiff_t first = site->instruction - tally->code, end = stretch->end - tally->code;
    tally->steps[first].runs++;
    tally->steps[first].lanes += lane_count(site->lanes);
    tally->steps[end].runs--;
    tally->steps[end].lanes -= lane_count(site->lanes);
    tally->steps[end - 1].jumps++;
    tally->steps[end - 1].splits += stretch->splits;
    if (!site->instruction->line)
        tally->caller_line = (source_line)smaller(tally->caller_line, site->line);

    const struct step *steps = tally->plan->steps;
    struct block_tally *block = recorder->resident.items[site->warp->block->slot];
    block->work += steps[end].work_before - steps[first].work_before;
    block->warps[site->warp->index].path += steps[end].path_before - steps[first].path_before;
}

void recorder_listen(struct recorder *recorder, struct events *events)
{
    events_listen(events, EVENT_BLOCK_BEGIN, on_block_begin, recorder);
    events_listen(events, EVENT_BARRIER, on_barrier, recorder);
    events_listen(events, EVENT_STRETCH, on_stretch, recorder);
    recorder_listen_to_accesses(recorder, events);
}

void recorder_close_blocks(struct recorder *recorder)
{
    for (uint32_t slot = 0; slot < recorder->resident.count; slot++)
        close_block(recorder, recorder->resident.items[slot]);
}
