// The order from barriers in shared memory. To arrive releases what a thread has done, and a test
// that finds the phase complete acquires all that was released up to its end. The copies that a
// phase waits for land at the first such test.
#include <string.h>

#include "simulator/checkers/race/race.h"

// What one phase passes on, with all that the earlier ones did.
struct phase {
    uint32_t released;                          // a node
    uint32_t copying_warps;                     // which have copies that are yet to land
    epoch attached[MAX_BLOCK_WARPS][WARP_SIZE]; // for each of their lanes: those from before this
};

struct mbarrier_order {
    uint64_t address;
    struct phase current, completed;
    struct epoch_range landed; // the copies of the completed phase
};

static struct mbarrier_order *mbarrier_at(struct block_order *block, uint64_t address)
{
    for (uint32_t i = 0; i < block->mbarriers.count; i++)
        if (block->mbarriers.items[i].address == address)
            return &block->mbarriers.items[i];
    ARRAY_PUSH(block->mbarriers, (struct mbarrier_order){.address = address});
    return &block->mbarriers.items[block->mbarriers.count - 1];
}

static void attach(struct phase *phase, uint32_t warp, unsigned lane, epoch time)
{
    if (!(phase->copying_warps >> warp & 1))
        memset(phase->attached[warp], 0, sizeof phase->attached[warp]);
    phase->copying_warps |= 1U << warp;
    if (time)
        phase->attached[warp][lane] = time;
}

void mbarriers_note_landings(struct race_checker *checker, epoch first)
{
    struct block_order *block = checker->block;
    if (first == checker->now || !block->mbarriers.count)
        return;
    uint32_t node = sync_graph_add(
        checker, (struct sync_node){.block = block->index, .landings = {first, checker->now}});
    for (uint32_t i = 0; i < block->mbarriers.count; i++) {
        struct phase *current = &block->mbarriers.items[i].current,
                     *completed = &block->mbarriers.items[i].completed;
        if (current->copying_warps || completed->copying_warps)
            current->released = sync_graph_join(checker, current->released, node);
        if (completed->copying_warps)
            completed->released = sync_graph_join(checker, completed->released, node);
    }
}

static void arrive(struct race_checker *checker, struct phase *phase, const struct site *site)
{
    struct sync_node node =
        node_of_fence(checker->block, site->warp->index, fence_at(checker, site));
    node.parents[0] = phase->released;
    node.parents[1] =
        sync_graph_join(checker, checker->warp->known.acquired, checker->block->known.acquired);
    phase->released = sync_graph_add(checker, node);
}

static void complete(struct mbarrier_order *barrier)
{
    barrier->completed.released = barrier->current.released;
    FOR_EACH_LANE(warp, barrier->current.copying_warps)
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        attach(&barrier->completed, warp, lane, barrier->current.attached[warp][lane]);
    barrier->current.copying_warps = 0;
}

static void pass(struct race_checker *checker, struct mbarrier_order *barrier, uint32_t lanes)
{
    struct phase *phase = &barrier->completed;
    if (phase->copying_warps) {
        epoch first = checker->now;
        FOR_EACH_LANE(warp, phase->copying_warps)
        copies_land(checker, warp, phase->attached[warp]);
        mbarriers_note_landings(checker, first);
        barrier->landed = (struct epoch_range){first, checker->now};
        phase->copying_warps = 0;
    }
    struct warp_order *warp = checker->warp;
    warp->known.acquired = sync_graph_join(checker, warp->known.acquired, phase->released);
    warp->informed_lanes |= lanes;
    if (lanes == checker->warp_id->live && barrier->landed.from > warp->landed.from)
        warp->landed = barrier->landed;
}

static void on_mbarrier(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct mbarrier_event *use = event;
    const struct site *site = &use->site;
    history_use_warp(checker, site->warp);
    struct mbarrier_order *barrier = mbarrier_at(checker->block, use->address);
    switch (use->step) {
    case MBARRIER_ATTACHED:
        FOR_EACH_LANE(lane, site->lanes)
        attach(&barrier->current, site->warp->index, lane, checker->now);
        arrive(checker, &barrier->current, site); // for the copies that have landed already
        break;
    case MBARRIER_ARRIVED:
        arrive(checker, &barrier->current, site);
        break;
    case MBARRIER_COMPLETED:
        complete(barrier);
        break;
    case MBARRIER_PASSED:
        pass(checker, barrier, site->lanes);
        break;
    }
}

void mbarriers_listen(struct race_checker *checker)
{
    events_listen(checker->reporter->events, EVENT_MBARRIER, on_mbarrier, checker);
}
