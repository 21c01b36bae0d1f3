// Release and acquire: one thread fences and then writes with an atomic, another reads that with an
// atomic, and what the first had done happens before what the second does next.
//
// Vector clocks would grow with the number of blocks, so these edges are kept as a graph instead:
// a release costs one node, and only a conflict that nothing else explains searches the graph.
//
// It errs towards order. A fence or an acquire by one lane counts for its warp, and every atomic
// read is taken as an acquire, since much working code leaves the second fence out.
#include "simulator/checkers/race/race.h"

enum { FIRST_CREDIT = 1 << 22, CREDIT_PER_QUESTION = 8 };

void sync_graph_reset(struct sync_graph *graph)
{
    graph->nodes.count = 0;
    ARRAY_PUSH(graph->nodes, (struct sync_node){0});
    table_release(&graph->at_address);
    graph->is_in_use = false;
    graph->grid_arrivals = graph->grid_pending = 0;
    graph->roots[0] = graph->roots[1] = 0;
    graph->credit = FIRST_CREDIT;
}

static uint32_t add(struct race_checker *checker, struct sync_node node)
{
    node.time = checker->now;
    checker->graph.is_in_use = true;
    ARRAY_PUSH(checker->graph.nodes, node);
    return checker->graph.nodes.count - 1;
}

static uint32_t join(struct race_checker *checker, uint32_t a, uint32_t b)
{
    uint32_t older = (uint32_t)smaller(a, b), newer = (uint32_t)larger(a, b);
    const struct sync_node *known = &checker->graph.nodes.items[newer];
    if (!older || older == newer || known->parents[0] == older || known->parents[1] == older)
        return newer;
    return add(checker, (struct sync_node){.parents = {a, b}});
}

void sync_graph_fence(struct race_checker *checker, bool is_local)
{
    struct warp_order *warp = checker->warp;
    warp->fences[is_local] = (struct fence){checker->now, checker->block->barrier};
    checker->graph.is_in_use = true;
}

// What the current warp's fences of one scope have made ready to pass on, or 0.
static uint32_t release(struct race_checker *checker, bool is_local)
{
    const struct block_order *block = checker->block;
    struct fence fence = checker->warp->fences[is_local];
    if (!fence.time && !block->fenced[is_local])
        return 0;
    return add(checker, (struct sync_node){
                            .parents = {checker->warp->acquired, block->acquired},
                            .block = block->index,
                            .warp = checker->warp_id->index,
                            .block_before = (epoch)larger(fence.barrier, block->fenced[is_local]),
                            .warp_before = fence.time,
                            .atomic = checker->now - EPOCH_STEP,
                            .is_local = is_local,
                        });
}

// A block that is slow to leave one grid.sync() may read the counter after a quick one has come to
// the next, and would acquire that too, by luck. So arrivals are held back until the last is in.
static uint32_t arrive_at_grid_barrier(struct race_checker *checker, uint32_t released)
{
    struct sync_graph *graph = &checker->graph;
    graph->grid_pending = join(checker, graph->grid_pending, released);
    return ++graph->grid_arrivals % launch_block_count(checker->launch) ? 0 : graph->grid_pending;
}

void sync_graph_atomic(struct race_checker *checker, const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    struct table *at_address = &checker->graph.at_address;
    if (memory->order >= ORDER_RELEASE && access->kind != ACCESS_READ)
        sync_graph_fence(checker, memory->block_scope);
    if (!checker->graph.is_in_use)
        return;

    uint32_t released = 0;
    if (access->kind != ACCESS_READ) {
        released = release(checker, false);
        released = join(checker, released, release(checker, true));
    }
    if (access->kind == ACCESS_ATOMIC && access->region->address == checker->launch->workspace)
        released = arrive_at_grid_barrier(checker, released);
    uint32_t owner = region_is_shared(access->region) ? checker->block->index : 0;
    uint32_t lanes = access->site.lanes;
    FOR_EACH_LANE(lane, access->pattern == PATTERN_UNIFORM ? lanes & (0 - lanes) : lanes)
    {
        uint64_t address = access->region->address + access->offsets[lane];
        uint32_t found = (uint32_t)(uintptr_t)table_get(at_address, address, &owner, sizeof owner);
        if (found && access->kind != ACCESS_WRITE && found != checker->warp->last_seen) {
            checker->warp->acquired = join(checker, checker->warp->acquired, found);
            checker->warp->last_seen = found;
        }
        if (released) {
            uint32_t left =
                access->kind == ACCESS_ATOMIC ? join(checker, found, released) : released;
            table_set(at_address, address, &owner, sizeof owner, (void *)(uintptr_t)left);
        }
    }
}

// A barrier of only some warps is a release by those that arrived, and an acquire by those that
// waited.
static void pass_between_warps(struct race_checker *checker, struct block_order *block,
                               const struct barrier_passed *barrier)
{
    uint32_t all = 0;
    FOR_EACH_LANE(index, barrier->arrived)
    all = add(checker, (struct sync_node){.parents = {all, block->warps[index].acquired},
                                          .block = block->index,
                                          .warp = index,
                                          .warp_before = checker->now});
    FOR_EACH_LANE(index, barrier->released)
    block->warps[index].acquired = join(checker, block->warps[index].acquired, all);
}

void sync_graph_barrier(struct race_checker *checker, struct block_order *block,
                        const struct barrier_passed *barrier)
{
    if (!barrier->is_whole_block) {
        pass_between_warps(checker, block, barrier);
        return;
    }
    for (uint32_t index = 0; index * WARP_SIZE < launch_block_threads(checker->launch); index++) {
        struct warp_order *warp = &block->warps[index];
        block->acquired = join(checker, block->acquired, warp->acquired);
        warp->acquired = 0;
        // Every thread fences, all meet, and one signals: that passes on what the whole block did.
        for (int is_local = 0; is_local < 2; is_local++)
            if (warp->fences[is_local].time && warp->fences[is_local].barrier == block->barrier)
                block->fenced[is_local] = checker->now;
    }
}

static void push_frontier(struct sync_graph *graph, uint32_t index)
{
    struct sync_node *node = &graph->nodes.items[index];
    if (!index || node->visit == graph->visit ||
        (node->is_local && node->block != graph->asking_block))
        return;
    node->visit = graph->visit;
    ARRAY_PUSH(graph->frontier, index);
    uint32_t *heap = graph->frontier.items, at = graph->frontier.count - 1;
    for (; at > 0 && heap[(at - 1) / 2] < index; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = index;
}

// The newest, since nodes are numbered in the order of their making.
static uint32_t pop_frontier(struct sync_graph *graph)
{
    uint32_t *heap = graph->frontier.items, count = --graph->frontier.count;
    uint32_t newest = heap[0], last = heap[count], at = 0;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return newest;
}

static void start_search(struct race_checker *checker)
{
    struct sync_graph *graph = &checker->graph;
    uint32_t roots[] = {checker->warp->acquired, checker->block->acquired};
    if (roots[0] == graph->roots[0] && roots[1] == graph->roots[1] &&
        graph->asking_block == checker->block->index)
        return;
    if (!graph->found)
        graph->found = allocate(FOUND_BUCKETS, sizeof *graph->found);
    graph->visit++;
    graph->frontier.count = 0;
    graph->asking_block = checker->block->index;
    for (int i = 0; i < 2; i++)
        push_frontier(graph, graph->roots[i] = roots[i]);
}

// The atomic that releases comes after its fence, but whoever has seen it is after it too: the last
// block may set the counter back to 0.
static bool covers(const struct sync_node *node, const struct access_record *record, epoch old)
{
    if (node->block != record->block)
        return false;
    return old < node->block_before || old / EPOCH_STEP == node->atomic / EPOCH_STEP ||
           (node->warp == record->warp && old < node->warp_before);
}

static const struct sync_node *take_next(struct sync_graph *graph)
{
    uint32_t index = pop_frontier(graph);
    struct sync_node *node = &graph->nodes.items[index];
    push_frontier(graph, node->parents[0]);
    push_frontier(graph, node->parents[1]);
    if (node->block_before || node->warp_before) {
        struct found_bucket *bucket = &graph->found[node->block % FOUND_BUCKETS];
        node->next_found = bucket->visit == graph->visit ? bucket->first : 0;
        *bucket = (struct found_bucket){graph->visit, index};
    }
    return node;
}

bool sync_graph_orders(struct race_checker *checker, epoch old)
{
    struct sync_graph *graph = &checker->graph;
    const struct access_record *record = history_record(checker, old);
    start_search(checker);
    // When searches grow too long, they stop, and give the program the benefit of the doubt.
    graph->credit += CREDIT_PER_QUESTION;

    const struct found_bucket *bucket = &graph->found[record->block % FOUND_BUCKETS];
    for (uint32_t index = bucket->visit == graph->visit ? bucket->first : 0; index;
         index = graph->nodes.items[index].next_found)
        if (covers(&graph->nodes.items[index], record, old) || --graph->credit <= 0)
            return true;
    // A node knows only of what happened before it was made.
    while (graph->frontier.count && graph->nodes.items[graph->frontier.items[0]].time > old)
        if (covers(take_next(graph), record, old) || --graph->credit <= 0)
            return true;
    return false;
}
