// Vector clocks would grow with the number of blocks, so releases and acquires are kept as a graph
// instead: a release costs one node, and only a conflict that nothing else explains searches it.
#include <string.h>

#include "simulator/checkers/race/race.h"

enum { FIRST_CREDIT = 1 << 22, CREDIT_PER_QUESTION = 8, FOUND_BUCKETS = 1 << 16 };

enum search_kind { FROM_ACQUIRED, FROM_SEEN };

struct found_bucket {
    uint32_t visit, first;
};

void sync_graph_reset(struct race_checker *checker)
{
    struct sync_graph *graph = &checker->graph;
    graph->nodes.count = 0;
    ARRAY_PUSH(graph->nodes, (struct sync_node){0});
    table_release(&graph->at_address);
    table_release(&graph->observations);
    graph->observed_from = 0;
    graph->is_in_use = false;
    graph->grid_arrivals = graph->grid_pending = graph->signal_count = graph->section_count = 0;
    for (size_t i = 0; i < COUNT_OF(graph->searches); i++)
        memset(graph->searches[i].roots, 0, sizeof graph->searches[i].roots);
    graph->credit = FIRST_CREDIT;
}

uint32_t sync_graph_add(struct race_checker *checker, struct sync_node node)
{
    node.time = checker->now;
    checker->graph.is_in_use = true;
    ARRAY_PUSH(checker->graph.nodes, node);
    return checker->graph.nodes.count - 1;
}

uint32_t sync_graph_join(struct race_checker *checker, uint32_t a, uint32_t b)
{
    uint32_t older = (uint32_t)smaller(a, b), newer = (uint32_t)larger(a, b);
    const struct sync_node *known = &checker->graph.nodes.items[newer];
    if (!older || older == newer || known->parents[0] == older || known->parents[1] == older)
        return newer;
    return sync_graph_add(checker, (struct sync_node){.parents = {a, b}});
}

static void push_frontier(struct sync_graph *graph, enum search_kind kind, uint32_t index)
{
    struct search *search = &graph->searches[kind];
    struct sync_node *node = &graph->nodes.items[index];
    if (!index || node->marks[kind].visit == search->visit)
        return;
    node->marks[kind].visit = search->visit;
    ARRAY_PUSH(search->frontier, index);
    uint32_t *heap = search->frontier.items, at = search->frontier.count - 1;
    for (; at > 0 && heap[(at - 1) / 2] < index; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = index;
}

// The newest, since nodes are numbered in the order of their making.
static uint32_t pop_frontier(struct search *search)
{
    uint32_t *heap = search->frontier.items, count = --search->frontier.count;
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

static void start_search(struct sync_graph *graph, enum search_kind kind, const uint32_t *roots)
{
    struct search *search = &graph->searches[kind];
    if (memcmp(roots, search->roots, sizeof search->roots) == 0)
        return;
    if (!search->found)
        search->found = allocate(FOUND_BUCKETS, sizeof *search->found);
    search->visit++;
    search->frontier.count = search->answer = 0;
    for (int i = 0; i < SEARCH_ROOTS; i++)
        push_frontier(graph, kind, search->roots[i] = roots[i]);
}

// The atomic that releases comes after its fence, but whoever has seen it is after it too.
static bool covers(const struct sync_node *node, const struct access_record *record, epoch old)
{
    if (node->block != record->block)
        return false;
    if (old < node->block_before || (old < node->block_reads_before && !record->writes) ||
        old / EPOCH_STEP == node->atomic / EPOCH_STEP ||
        (old >= node->landings.from && old < node->landings.until))
        return true;
    return node->warp == record->warp &&
           (old < node->warp_before ||
            (old < node->lanes_before && node->lanes >> (old & LANE_MASK) & 1));
}

static uint32_t take_next(struct sync_graph *graph, enum search_kind kind)
{
    struct search *search = &graph->searches[kind];
    uint32_t index = pop_frontier(search);
    struct sync_node *node = &graph->nodes.items[index];
    push_frontier(graph, kind, node->parents[0]);
    push_frontier(graph, kind, node->parents[1]);
    if (node->warp_before || node->lanes_before || node->atomic || node->landings.until) {
        struct found_bucket *bucket = &search->found[node->block % FOUND_BUCKETS];
        node->marks[kind].next_found = bucket->visit == search->visit ? bucket->first : 0;
        *bucket = (struct found_bucket){search->visit, index};
    }
    return index;
}

static bool answers(struct sync_graph *graph, enum search_kind kind, uint32_t index,
                    const struct access_record *record, epoch old)
{
    if (!covers(&graph->nodes.items[index], record, old))
        return --graph->credit <= 0;
    graph->searches[kind].answer = index;
    return true;
}

// When searches grow too long, they stop, and give the program the benefit of the doubt.
static bool reaches(struct race_checker *checker, enum search_kind kind, const uint32_t *roots,
                    epoch old)
{
    static const uint32_t nothing[SEARCH_ROOTS];
    if (memcmp(roots, nothing, sizeof nothing) == 0)
        return false;
    struct sync_graph *graph = &checker->graph;
    const struct search *search = &graph->searches[kind];
    const struct access_record *record = history_record(checker, old);
    start_search(graph, kind, roots);
    graph->credit += CREDIT_PER_QUESTION;
    if (search->answer && covers(&graph->nodes.items[search->answer], record, old))
        return true;

    const struct found_bucket *bucket = &search->found[record->block % FOUND_BUCKETS];
    for (uint32_t index = bucket->visit == search->visit ? bucket->first : 0; index;
         index = graph->nodes.items[index].marks[kind].next_found)
        if (answers(graph, kind, index, record, old))
            return true;
    // A node knows only of what happened before it was made.
    while (search->frontier.count && graph->nodes.items[search->frontier.items[0]].time > old)
        if (answers(graph, kind, take_next(graph, kind), record, old))
            return true;
    return false;
}

enum order sync_graph_orders(struct race_checker *checker, epoch old, unsigned lane)
{
    static const struct knowledge none;
    const struct knowledge *block = &checker->block->known;
    const struct knowledge *warp =
        checker->warp->informed_lanes >> lane & 1 ? &checker->warp->known : &none;
    uint32_t acquired[SEARCH_ROOTS] = {warp->acquired, block->acquired};
    if (reaches(checker, FROM_ACQUIRED, acquired, old))
        return ORDERED;
    uint32_t seen[SEARCH_ROOTS] = {warp->seen[SCOPE_DEVICE], warp->seen[SCOPE_BLOCK],
                                   block->seen[SCOPE_DEVICE], block->seen[SCOPE_BLOCK]};
    if (!reaches(checker, FROM_SEEN, seen, old))
        return UNORDERED;
    return checker->graph.credit > 0 ? LACKS_ACQUIRE : ORDERED;
}
