// The graphs of work_queue, and the mistakes that can be recognised in its levels.
#include <glib.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "reference_calc.h"

enum { ROW_START, NEIGHBOURS, NODE_COUNT, SOURCE, LEVEL };
// In the order of `variants` in set.ini.
enum variant { RANDOM, EXAMPLE, RING, STAR, LAYERS, GRID, ISLANDS, DEAD_END, REPEATED_EDGES };

enum { LAYER_NODES = 64, GRID_COLUMNS = 40 };

// A graph that is being written, one node after another.
struct graph {
    const struct test_case *test_case;
    struct random *random;
    unsigned node_count, source;
    GArray *neighbours;
};

static void add_edge(struct graph *graph, unsigned target)
{
    g_array_append_val(graph->neighbours, target);
}

// A few nodes are nobody's neighbour, and so cannot be reached.
static void add_random_edges(struct graph *graph, unsigned node)
{
    enum variant variant = graph->test_case->variant;
    unsigned count =
        2 + random_below(graph->random, variant == REPEATED_EDGES ? 3 : graph->test_case->size[1]);
    if (variant == DEAD_END && node == graph->source)
        return;
    for (unsigned i = 0; i < count; i++) {
        unsigned target = random_below(graph->random, graph->node_count);
        if (target % 50 == 7)
            continue;
        add_edge(graph, variant == ISLANDS ? target / 2 * 2 + node % 2 : target);
        if (variant == REPEATED_EDGES)
            add_edge(graph, i == 0 ? node : target);
    }
}

// Node 0 leads to the first half of the others, each of which alone leads to one of the second
// half. An item that is skipped therefore shows.
static void add_star_edges(struct graph *graph, unsigned node)
{
    unsigned rays = graph->node_count / 2;
    for (unsigned ray = 1; node == 0 && ray <= rays; ray++)
        add_edge(graph, ray);
    if (node >= 1 && node <= rays)
        add_edge(graph, node + rays);
}

static void add_grid_edges(struct graph *graph, unsigned node)
{
    if (node >= GRID_COLUMNS)
        add_edge(graph, node - GRID_COLUMNS);
    if (node % GRID_COLUMNS > 0)
        add_edge(graph, node - 1);
    if (node % GRID_COLUMNS < GRID_COLUMNS - 1)
        add_edge(graph, node + 1);
    if (node + GRID_COLUMNS < graph->node_count)
        add_edge(graph, node + GRID_COLUMNS);
}

static void add_edges(struct graph *graph, unsigned node)
{
    static const char *const example[] = {"12", "3", "34", "5", "05", "6", "", "6"};
    switch (graph->test_case->variant) {
    case EXAMPLE:
        for (const char *digit = example[node]; *digit; digit++)
            add_edge(graph, *digit - '0');
        break;
    case RING:
        add_edge(graph, (node + 1) % graph->node_count);
        break;
    case STAR:
        add_star_edges(graph, node);
        break;
    case LAYERS:
        for (unsigned i = 0; i < LAYER_NODES; i++)
            add_edge(graph, ((node / LAYER_NODES + 1) * LAYER_NODES + i) % graph->node_count);
        break;
    case GRID:
        add_grid_edges(graph, node);
        break;
    default:
        add_random_edges(graph, node);
    }
}

void grader_make(struct call *call, struct random *random)
{
    const struct test_case *test_case = call->test_case;
    g_autoptr(GArray) neighbours = g_array_new(false, false, sizeof(unsigned));
    struct graph graph = {test_case, random, test_case->size[0], 0, neighbours};
    if (test_case->variant != EXAMPLE && test_case->variant != STAR)
        graph.source = graph.node_count / 2 + random_below(random, (graph.node_count + 1) / 2);

    unsigned *row_start = call->arguments[ROW_START].contents;
    for (unsigned node = 0; node < graph.node_count; node++) {
        add_edges(&graph, node);
        row_start[node + 1] = neighbours->len;
    }
    memcpy(argument_allocate(&call->arguments[NEIGHBOURS], neighbours->len), neighbours->data,
           neighbours->len * sizeof(unsigned));
    call->arguments[SOURCE].scalar = graph.source;
}

const char *grader_refuse(const struct call *call)
{
    const unsigned *row_start = call->arguments[ROW_START].contents;
    const struct argument *neighbours = &call->arguments[NEIGHBOURS];
    size_t nodes = call->arguments[NODE_COUNT].scalar;
    bool is_ordered = row_start[0] == 0 && row_start[nodes] == neighbours->count;
    for (size_t node = 0; node < nodes; node++)
        is_ordered &= row_start[node] <= row_start[node + 1];
    if (!is_ordered)
        return "d_rowStart rises from 0 to the length of d_neighbours. Give both.";
    for (size_t edge = 0; edge < neighbours->count; edge++)
        if (((const unsigned *)neighbours->contents)[edge] >= nodes)
            return "every value of d_neighbours is a node, and so is less than numNodes.";
    return call->arguments[SOURCE].scalar < nodes ? NULL : "source is less than numNodes.";
}

static bool started_from_node_zero(const struct call *call)
{
    const struct argument *level = &call->arguments[LEVEL];
    g_autofree int *from_zero = g_new(int, level->count);
    work_queue_reference(call->arguments[ROW_START].contents, call->arguments[NEIGHBOURS].contents,
                         level->count, 0, from_zero);
    return memcmp(from_zero, level->got, level->count * sizeof(int)) == 0;
}

// What holds for all nodes.
struct symptoms {
    bool reachable_right, one_too_high;
    bool never_too_low;    // so every level could be the length of some path
    bool wrong_are_missed; // every wrong level is -1
    int deepest_reached, shallowest_wrong;
};

static struct symptoms find_symptoms(const struct argument *level)
{
    const int *expected = level->expected, *got = level->got;
    struct symptoms all = {true, true, true, true, -1, INT32_MAX};
    for (size_t node = 0; node < level->count; node++) {
        bool is_reachable = expected[node] >= 0, is_right = got[node] == expected[node];
        all.reachable_right &= is_right || !is_reachable;
        all.one_too_high &= !is_reachable || got[node] == expected[node] + 1;
        all.never_too_low &= got[node] == -1 || (is_reachable && got[node] >= expected[node]);
        all.wrong_are_missed &= is_right || got[node] == -1;
        all.deepest_reached = MAX(all.deepest_reached, got[node]);
        if (!is_right)
            all.shallowest_wrong = MIN(all.shallowest_wrong, expected[node]);
    }
    return all;
}

// Looks for an edge from a node with the right level to a node that it should have reached.
static void explain_skipped_item(const struct call *call, struct mismatch *mismatch)
{
    const unsigned *row_start = call->arguments[ROW_START].contents;
    const unsigned *neighbours = call->arguments[NEIGHBOURS].contents;
    const int *expected = call->arguments[LEVEL].expected, *got = call->arguments[LEVEL].got;
    for (size_t node = 0; node < call->arguments[LEVEL].count; node++) {
        if (got[node] != expected[node] || got[node] < 0)
            continue;
        for (unsigned edge = row_start[node]; edge < row_start[node + 1]; edge++) {
            unsigned next = neighbours[edge];
            if (got[next] != -1 && got[next] <= got[node] + 1)
                continue;
            mismatch_explain(
                mismatch, "item_skipped",
                "follow that node from where it enters the queue: is it taken out, also when there "
                "are more items than threads, and is each of its edges tried?",
                "node %zu has the right level, %d, but its neighbour %u has %d: that node or that "
                "edge was skipped",
                node, got[node], next, got[next]);
            mismatch->is_symptom = true;
            return;
        }
    }
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *level = &call->arguments[LEVEL];
    struct symptoms all = find_symptoms(level);
    if (all.reachable_right) {
        mismatch_explain(mismatch, "unreachable_not_minus_one",
                         "set every level to -1 before the search. Edges lead one way only.",
                         "only nodes that cannot be reached are wrong: their level is -1");
    } else if (all.one_too_high) {
        mismatch_explain(mismatch, "levels_from_one", "the source has level 0.",
                         "every node that can be reached has a level that is 1 too high");
    } else if (started_from_node_zero(call)) {
        mismatch_explain(mismatch, "source_ignored", "put `source` into the queue first.",
                         "these are the levels from node 0, but the source is node %u",
                         (unsigned)call->arguments[SOURCE].scalar);
    } else if (all.wrong_are_missed && all.deepest_reached >= 0 &&
               all.deepest_reached < all.shallowest_wrong) {
        mismatch_explain(mismatch, "stopped_early",
                         "go on until a level is empty, and decide that only after all blocks have "
                         "finished the level before.",
                         "the search is right up to level %d, and stops there",
                         all.deepest_reached);
    } else if (all.never_too_low) {
        explain_skipped_item(call, mismatch);
    }
}
