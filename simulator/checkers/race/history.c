// Who made each epoch, and the order that barriers, warp syncs and streams give.
#include <string.h>

#include "simulator/checkers/race/race.h"

static void reset_block(struct block_order *block, epoch now, uint32_t warps)
{
    block->start = block->barrier = now;
    block->mbarriers.count = 0;
    block->barrier_line = 0;
    block->fenced = 0;
    block->known = (struct knowledge){0};
    block->has_waited = false;
    for (uint32_t i = 0; i < warps; i++)
        block->warps[i] = (struct warp_order){.pairs = block->warps[i].pairs};
}

void history_forget(struct race_checker *checker)
{
    checker->generation++;
    checker->now = checker->family_start = checker->operation_start = checker->ordered_below =
        EPOCH_STEP;
    checker->warp_run = checker->block_run = checker->ring_start = EPOCH_STEP;
    for (uint32_t i = 0; i < REMEMBERED_OPERATIONS; i++)
        checker->operations[i].start = EPOCH_STEP;
    for (uint32_t i = 0; i < MAX_RESIDENT_BLOCKS; i++)
        if (checker->blocks[i])
            reset_block(checker->blocks[i], EPOCH_STEP, MAX_BLOCK_WARPS);
    sync_graph_reset(checker);
    family_tree_forget(&checker->tree);
}

void history_switch_warp(struct race_checker *checker, const struct warp_id *warp)
{
    struct block_order *block = checker->blocks[warp->block->slot];
    if (block != checker->block)
        checker->block_run = checker->now;
    checker->warp_run = checker->now;
    checker->warp_id = warp;
    checker->block = block;
    checker->warp = &block->warps[warp->index];
}

static struct past_operation *operation_back(struct race_checker *checker, uint32_t age)
{
    return &checker->operations[(checker->operation_count - 1 - age) % REMEMBERED_OPERATIONS];
}

const struct past_operation *history_operation_of(struct race_checker *checker, epoch old)
{
    // A binary search for the latest that had begun by then.
    uint32_t count = smaller(checker->operation_count, REMEMBERED_OPERATIONS), low = 0,
             high = count;
    while (low < high) {
        uint32_t age = (low + high) / 2;
        if (operation_back(checker, age)->start <= old)
            high = age;
        else
            low = age + 1;
    }
    return low < count ? operation_back(checker, low) : NULL;
}

// Releases are not kept beyond their launch, so any may be the one that this launch acquired.
bool may_have_acquired_from(const struct race_checker *checker, const struct past_operation *past)
{
    return past->has_release && checker->launch && checker->has_global_atomic;
}

static bool is_ordered_without_fences(struct race_checker *checker, epoch old, unsigned lane)
{
    if (old < checker->ordered_below ||
        (checker->now - old) / EPOCH_STEP >= REMEMBERED_ACCESSES - 1)
        return true;
    if (old < checker->family_start) {
        const struct past_operation *operation = history_operation_of(checker, old);
        return !operation || operation->happens_before_current ||
               may_have_acquired_from(checker, history_grid_of(checker, old));
    }
    if (old < checker->operation_start)
        return family_tree_orders(checker, old);
    if (!checker->launch) // the rows of one copy
        return true;

    const struct access_record *record = history_record(checker, old);
    const struct warp_order *warp = checker->warp;
    if (record->block == checker->block->index) {
        if (old < checker->block->barrier)
            return true;
        unsigned old_lane = old & LANE_MASK;
        if (record->warp == checker->warp_id->index &&
            (old_lane == lane || old < warp->synced ||
             (warp->has_pairs && old < warp->pairs[lane][old_lane])))
            return true;
    }
    return false;
}

enum order happens_before(struct race_checker *checker, epoch old, unsigned lane)
{
    if (is_ordered_without_fences(checker, old, lane))
        return ORDERED;
    return old >= checker->operation_start && checker->graph.is_in_use
               ? sync_graph_orders(checker, old, lane)
               : UNORDERED;
}

static void on_operation_begin(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct stream_operation *operation = event;
    checker->may_be_concurrent = operation->may_be_concurrent;
    if (checker->now > LAST_EPOCH / 2) // better here than in the middle of a launch
        history_forget(checker);

    checker->ordered_below = checker->family_start = checker->operation_start = checker->now;
    // When no earlier record can matter again, the ring starts over, and so stays in the cache.
    if (!checker->may_be_concurrent)
        checker->ring_start = checker->now;
    uint32_t remembered = checker->may_be_concurrent
                              ? smaller(checker->operation_count, REMEMBERED_OPERATIONS - 1)
                              : 0;
    for (uint32_t age = 0; age < remembered; age++) {
        struct past_operation *past = operation_back(checker, age);
        past->happens_before_current = is_complete_at(&past->operation, operation->after);
        if (!past->happens_before_current && past->start >= checker->ring_start)
            checker->ordered_below = past->start;
    }
    checker->operation_count++;
    *operation_back(checker, 0) = (struct past_operation){checker->now, .operation = *operation};
    family_tree_begin(checker);
}

static struct past_operation *running_grid(struct race_checker *checker)
{
    struct past_operation *child = family_tree_running(&checker->tree);
    return child ? child : operation_back(checker, 0);
}

static void on_launch_begin(void *state, const void *event)
{
    struct race_checker *checker = state;
    struct past_operation *operation = running_grid(checker);
    checker->launch = event;
    checker->logs_reads = !checker->reporter->job || !checker->reporter->job->takes_plain_paths;
    checker->trusts_phases = checker->logs_reads;
    checker->has_global_atomic = checker->has_async_copies = false;
    operation->launch = checker->launch->serial;
    memcpy(operation->grid, checker->launch->grid, sizeof operation->grid);
    memcpy(operation->block, checker->launch->block, sizeof operation->block);
    sync_graph_reset(checker);
}

static void on_launch_end(void *state, const void *event)
{
    (void)event;
    struct race_checker *checker = state;
    running_grid(checker)->has_release = checker->graph.is_in_use && checker->has_global_atomic;
    checker->launch = NULL;
}

static void on_block_begin(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct block_id *id = event;
    if (!checker->blocks[id->slot])
        checker->blocks[id->slot] = allocate(1, sizeof(struct block_order));
    checker->blocks[id->slot]->index = (uint32_t)id->index;
    reset_block(checker->blocks[id->slot], checker->now,
                (launch_block_threads(id->launch) + WARP_SIZE - 1) / WARP_SIZE);
    checker->warp_id = NULL;
    checker->block = NULL;
}

static void on_barrier(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct barrier_passed *barrier = event;
    struct block_order *block = checker->blocks[barrier->block->slot];
    if (checker->graph.is_in_use || block->has_waited || !barrier->is_whole_block)
        note_barrier(checker, block, barrier);
    if (barrier->is_whole_block) {
        block->barrier = checker->now;
        block->barrier_line = barrier->line;
    }
}

// Each of the lanes comes to know the others' accesses, and all that the others knew.
static void sync_some_lanes(struct warp_order *warp, uint32_t lanes, epoch now)
{
    if (!warp->pairs)
        warp->pairs = allocate(WARP_SIZE, sizeof *warp->pairs);
    if (!warp->has_pairs)
        memset(warp->pairs, 0, WARP_SIZE * sizeof *warp->pairs);
    warp->has_pairs = true;

    epoch known[WARP_SIZE] = {0};
    FOR_EACH_LANE(lane, lanes)
    for (int other = 0; other < WARP_SIZE; other++)
        known[other] =
            warp->pairs[lane][other] > known[other] ? warp->pairs[lane][other] : known[other];
    FOR_EACH_LANE(lane, lanes)
    known[lane] = now;
    FOR_EACH_LANE(lane, lanes)
    memcpy(warp->pairs[lane], known, sizeof known);
}

static void on_warp_sync(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct site *site = event;
    struct warp_order *warp = &checker->blocks[site->warp->block->slot]->warps[site->warp->index];
    warp->informed_lanes |= warp->informed_lanes & site->lanes ? site->lanes : 0;
    if (site->lanes == site->warp->live) {
        warp->synced = checker->now;
        warp->has_pairs = false;
    } else {
        sync_some_lanes(warp, site->lanes, checker->now);
    }
}

static void on_fence(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct site *site = event;
    history_use_warp(checker, site->warp);
    note_fence(checker, site);
}

static void on_sync_error(void *state, const void *event)
{
    (void)event;
    ((struct race_checker *)state)->trusts_phases = false;
}

void history_listen(struct race_checker *checker)
{
    struct events *events = checker->reporter->events;
    events_listen(events, EVENT_OPERATION_BEGIN, on_operation_begin, checker);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch_begin, checker);
    events_listen(events, EVENT_LAUNCH_END, on_launch_end, checker);
    events_listen(events, EVENT_BLOCK_BEGIN, on_block_begin, checker);
    events_listen(events, EVENT_BARRIER, on_barrier, checker);
    events_listen(events, EVENT_WARP_SYNC, on_warp_sync, checker);
    events_listen(events, EVENT_SYNC_ERROR, on_sync_error, checker);
    events_listen(events, EVENT_FENCE, on_fence, checker);
    family_tree_listen(checker);
}
