// What fences, strong accesses and barriers add to the graph, and to what each warp knows.
//
// Each address keeps what has been released there to the whole device, and for each block what its
// own threads have released there. A strong read sees these, and a fence after it acquires them.
// A barrier passes on both what was seen and what was acquired, so the thread that waits need not
// be the one that fences.
#include "simulator/checkers/race/cells.h"

// Whose entry of an address it is: the device's, or that of a block.
struct entry_key {
    uint32_t shared_by, block; // each plus 1, or 0
};

static const uint32_t LOCK_BIT = 1U << 31; // beside the node, in an entry

static void add_to(struct race_checker *checker, uint32_t *node, uint32_t more)
{
    *node = sync_graph_join(checker, *node, more);
}

struct fence fence_at(const struct race_checker *checker, const struct site *site)
{
    const struct warp_order *warp = checker->warp;
    return (struct fence){checker->now, checker->block->barrier,
                          warp->has_pairs ? checker->now : warp->synced, site->lanes, site->line};
}

void note_fence(struct race_checker *checker, const struct site *site)
{
    const struct memory_operation *memory = &site->instruction->memory;
    struct warp_order *warp = checker->warp;
    checker->graph.is_in_use = true;
    if (memory->order != ORDER_RELEASE)
        locks_note_acquire(checker, scope_of(memory), site->line);
    for (enum scope scope = scope_of(memory); scope < SCOPE_COUNT; scope++) {
        if (memory->order != ORDER_RELEASE) {
            uint32_t *by_block = &checker->block->known.seen[scope];
            add_to(checker, &warp->known.acquired, warp->known.seen[scope]);
            add_to(checker, &warp->known.acquired, *by_block);
            warp->known.seen[scope] = 0;
            warp->informed_lanes |= *by_block ? site->lanes : 0;
        }
        if (memory->order != ORDER_ACQUIRE) {
            uint32_t earlier_lanes = warp->fences[scope].lanes;
            warp->fences[scope] = fence_at(checker, site);
            warp->fences[scope].lanes |= earlier_lanes;
        }
    }
}

struct sync_node node_of_fence(const struct block_order *block, uint32_t warp, struct fence fence)
{
    return (struct sync_node){.block = block->index,
                              .warp = warp,
                              .block_before = fence.barrier,
                              .warp_before = fence.synced,
                              .lanes = fence.lanes,
                              .lanes_before = fence.time};
}

// What a strong write passes on within one scope, or 0.
static uint32_t release(struct race_checker *checker, const struct access *access, enum scope scope,
                        epoch own)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    const struct block_order *block = checker->block;
    const struct warp_order *warp = checker->warp;
    struct fence fence =
        memory->order >= ORDER_RELEASE ? fence_at(checker, &access->site) : warp->fences[scope];
    if (scope < scope_of(memory) || (!fence.time && !block->fenced))
        return 0;
    struct sync_node node = node_of_fence(block, checker->warp_id->index, fence);
    node.atomic = own;
    node.parents[0] = warp->known.acquired;
    node.parents[1] = sync_graph_join(checker, block->known.acquired, block->fenced);
    return sync_graph_add(checker, node);
}

// A block that is slow to leave one grid.sync() may read the counter after a quick one has come to
// the next, and would acquire that too, by luck. So arrivals are held back until the last is in.
static uint32_t arrive_at_grid_barrier(struct race_checker *checker, uint32_t released)
{
    struct sync_graph *graph = &checker->graph;
    add_to(checker, &graph->grid_pending, released);
    return ++graph->grid_arrivals % launch_block_count(checker->launch) ? 0 : graph->grid_pending;
}

static struct entry_key key_of(const struct race_checker *checker, const struct access *access,
                               enum scope scope)
{
    uint32_t block = checker->block->index + 1;
    return (struct entry_key){region_is_shared(access->region) ? block : 0,
                              scope == SCOPE_BLOCK ? block : 0};
}

static uint32_t entry_at(const struct race_checker *checker, uint64_t address, struct entry_key key)
{
    return (uint32_t)(uintptr_t)table_get(&checker->graph.at_address, address, &key, sizeof key);
}

// Returns whether a lock has been given back there.
static bool see_releases(struct race_checker *checker, const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    struct warp_order *warp = checker->warp;
    bool is_lock = false;
    warp->informed_lanes |= access->site.lanes;
    for (enum scope scope = scope_of(memory); scope < SCOPE_COUNT; scope++) {
        uint32_t *known = is_acquire(memory) ? &warp->known.acquired : &warp->known.seen[scope];
        FOR_EACH_LANE(lane, distinct_lanes(access, access->site.lanes))
        {
            uint32_t entry = entry_at(checker, access->region->address + access->offsets[lane],
                                      key_of(checker, access, scope));
            is_lock |= entry & LOCK_BIT;
            add_to(checker, known, entry & ~LOCK_BIT);
        }
    }
    return is_lock;
}

// A compare-and-swap that fails is only a read, and so is an addition of nothing.
static uint32_t writing_lanes(const struct access *access)
{
    uint32_t lanes = access->site.lanes;
    enum atomic_operation atomic = access->site.instruction->memory.atomic;
    if (access->kind != ACCESS_ATOMIC)
        return access->kind == ACCESS_WRITE ? lanes : 0;
    if (atomic == ATOMIC_ADD && is_waiting_atomic(access) && lane_count(lanes) == 1)
        return 0;
    FOR_EACH_LANE(lane, atomic == ATOMIC_COMPARE_AND_SWAP ? access->site.lanes : 0)
    if (value_in_memory(access, lane) != operand_of(access, 0, lane))
        lanes &= ~(1U << lane);
    return lanes;
}

static void leave_releases(struct race_checker *checker, const struct access *access,
                           uint32_t lanes, epoch own)
{
    uint32_t released[SCOPE_COUNT];
    const struct fence *fences = checker->warp->fences;
    released[SCOPE_DEVICE] = release(checker, access, SCOPE_DEVICE, own);
    released[SCOPE_BLOCK] =
        released[SCOPE_DEVICE] && fences[SCOPE_BLOCK].time == fences[SCOPE_DEVICE].time
            ? released[SCOPE_DEVICE]
            : release(checker, access, SCOPE_BLOCK, own);
    if (access->kind == ACCESS_ATOMIC && access->region->address == checker->launch->workspace) {
        released[SCOPE_DEVICE] = arrive_at_grid_barrier(checker, released[SCOPE_DEVICE]);
        released[SCOPE_BLOCK] = 0;
    }
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        struct entry_key key = key_of(checker, access, scope);
        FOR_EACH_LANE(lane, released[scope] ? distinct_lanes(access, lanes) : 0)
        {
            uint64_t address = access->region->address + access->offsets[lane];
            uint32_t entry = entry_at(checker, address, key);
            uint32_t node = access->kind == ACCESS_ATOMIC ? entry & ~LOCK_BIT : 0;
            add_to(checker, &node, released[scope]);
            node |= gives_lock_back(checker, access, lane) ? LOCK_BIT : entry & LOCK_BIT;
            table_set(&checker->graph.at_address, address, &key, sizeof key,
                      (void *)(uintptr_t)node);
        }
    }
}

static void remember_signal(struct race_checker *checker, const struct access *access,
                            uint32_t lanes, epoch own)
{
    struct sync_graph *graph = &checker->graph;
    const struct fence *fences = checker->warp->fences;
    unsigned lane = first_lane(lanes);
    graph->signals[graph->signal_count++ % REMEMBERED_SIGNALS] =
        (struct signal){own,
                        checker->block->barrier,
                        access->region->address + access->offsets[lane],
                        lanes,
                        {fences[SCOPE_DEVICE], fences[SCOPE_BLOCK]},
                        checker->block->has_waited && gives_lock_back(checker, access, lane)};
}

const struct signal *find_signal(const struct race_checker *checker, epoch after, uint64_t address,
                                 epoch before)
{
    const struct sync_graph *graph = &checker->graph;
    const struct access_record *access = history_record(checker, after);
    const struct signal *by_warp = NULL, *by_block = NULL;
    for (uint32_t age = 1; age <= smaller(graph->signal_count, REMEMBERED_SIGNALS); age++) {
        const struct signal *signal =
            &graph->signals[(graph->signal_count - age) % REMEMBERED_SIGNALS];
        if (signal->time <= after)
            break;
        const struct access_record *record = history_record(checker, signal->time);
        if (signal->time < before && signal->address == address && record->block == access->block)
            *(record->warp == access->warp ? &by_warp : &by_block) = signal;
    }
    return by_warp ? by_warp : by_block;
}

void note_strong_access(struct race_checker *checker, const struct access *access, epoch own)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    uint64_t address = access->region->address + access->offsets[first_lane(access->site.lanes)];
    uint32_t writers = writing_lanes(access);
    if (writers && (checker->graph.is_in_use || memory->order >= ORDER_RELEASE))
        leave_releases(checker, access, writers, own);
    // After that, since one lane may see what another releases by the same instruction.
    bool is_lock = access->kind != ACCESS_WRITE && !memory->result_is_unused &&
                   checker->graph.is_in_use && see_releases(checker, access);
    if (writers && (access->pattern == PATTERN_UNIFORM || lane_count(writers) == 1))
        remember_signal(checker, access, writers, own);
    locks_note_write(checker, access, writers, own);
    if (observations_note(checker, access, own)) {
        bool is_ticket = access->kind == ACCESS_ATOMIC && !is_waiting_atomic(access);
        is_lock &= access->kind == ACCESS_ATOMIC;
        checker->warp->known.wait = (struct wait){own,
                                                  access->site.line,
                                                  address,
                                                  is_ticket ? WAIT_TICKET
                                                  : is_lock ? WAIT_LOCK
                                                            : WAIT_FLAG,
                                                  memory->block_scope,
                                                  memory->is_only_tested};
        checker->block->has_waited = true;
    }
}

static void share(struct race_checker *checker, struct knowledge *to, const struct knowledge *from)
{
    add_to(checker, &to->acquired, from->acquired);
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        add_to(checker, &to->seen[scope], from->seen[scope]);
    if (from->wait.time > to->wait.time)
        to->wait = from->wait;
}

// A barrier of only some warps is a release by those that arrived, and an acquire by those that
// waited.
static void pass_between_warps(struct race_checker *checker, struct block_order *block,
                               const struct barrier_passed *barrier)
{
    struct knowledge all = {0};
    FOR_EACH_LANE(index, barrier->arrived)
    {
        share(checker, &all, &block->warps[index].known);
        all.acquired = sync_graph_add(checker, (struct sync_node){.parents = {all.acquired},
                                                                  .block = block->index,
                                                                  .warp = index,
                                                                  .warp_before = checker->now});
    }
    FOR_EACH_LANE(index, barrier->released)
    {
        share(checker, &block->warps[index].known, &all);
        block->warps[index].informed_lanes = ALL_LANES;
    }
}

void note_barrier(struct race_checker *checker, struct block_order *block,
                  const struct barrier_passed *barrier)
{
    if (!barrier->is_whole_block) {
        pass_between_warps(checker, block, barrier);
        return;
    }
    for (uint32_t index = 0; index * WARP_SIZE < launch_block_threads(checker->launch); index++) {
        struct warp_order *warp = &block->warps[index];
        share(checker, &block->known, &warp->known);
        warp->known = (struct knowledge){0};
        warp->informed_lanes = 0;
        // Threads fence, all meet, and one signals: that passes on what those threads wrote. What
        // any has read by the barrier, no later write can change.
        struct fence fence = warp->fences[SCOPE_DEVICE];
        if (!fence.time || fence.barrier != block->barrier)
            continue;
        struct sync_node node = node_of_fence(block, index, fence);
        node.block_reads_before = checker->now;
        node.parents[0] = block->fenced;
        block->fenced = sync_graph_add(checker, node);
    }
}
