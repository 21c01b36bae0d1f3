// The graphs of work_queue, and the mistakes that can be recognised in its levels.
#include <glib.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/work_queue/reference_calc.h"

enum { ROW_START, NEIGHBOURS, NODE_COUNT, SOURCE, LEVEL };
enum variant { RANDOM, EXAMPLE, RING, STAR, LAYERS, GRID, ISLANDS, DEAD_END, REPEATED_EDGES };

enum { LAYER_NODES = 64, GRID_COLUMNS = 40 };

// The sizes are the nodes, about how many edges each has, and a bound on the number of levels.
static const struct test_case cases[] = {
    {"course", TIER_COURSE, "a random graph of 100,000 nodes", .size = {100000, 8, 30},
     .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "8 nodes", .size = {8, 2, 8}, .variant = EXAMPLE},
    {"one", TIER_EDGE, "1 node with an edge to itself", .size = {1, 1, 1}, .variant = RING},
    {"two", TIER_EDGE, "2 nodes", .size = {2, 1, 2}, .variant = RING},
    {"size_31", TIER_EDGE, "a level of 31 nodes", .size = {63, 2, 3}, .variant = STAR},
    {"size_32", TIER_EDGE, "a level of 32 nodes", .size = {65, 2, 3}, .variant = STAR},
    {"size_33", TIER_EDGE, "a level of 33 nodes", .size = {67, 2, 3}, .variant = STAR},
    {"size_255", TIER_EDGE, "a random graph of 255 nodes", .size = {255, 6, 20}},
    {"size_256", TIER_EDGE, "a random graph of 256 nodes", .size = {256, 6, 20}},
    {"size_257", TIER_EDGE, "a level of 257 nodes", .size = {515, 2, 3}, .variant = STAR},
    {"size_1023", TIER_EDGE, "a random graph of 1023 nodes", .size = {1023, 6, 20}},
    {"size_1024", TIER_EDGE, "a random graph of 1024 nodes", .size = {1024, 6, 20}},
    {"size_1025", TIER_EDGE, "a level of 1025 nodes", .size = {2051, 2, 3}, .variant = STAR},
    {"dead_end", TIER_EDGE, "a source with no edges", .size = {100, 6, 1}, .variant = DEAD_END},
    {"islands", TIER_EDGE, "a graph in two parts", .size = {600, 6, 20}, .variant = ISLANDS},
    {"repeated_edges", TIER_EDGE, "edges that occur twice, and loops", .size = {500, 9, 20},
     .variant = REPEATED_EDGES},
    {"contended", TIER_EDGE, "64 nodes at a time with the same 64 neighbours",
     .size = {6 * LAYER_NODES, LAYER_NODES, 7}, .variant = LAYERS},
    {"deep", TIER_EDGE, "a ring of 300 nodes, one on each level", .size = {300, 1, 300},
     .variant = RING},
    {"grid", TIER_EDGE, "a grid of 25 x 40 nodes", .size = {25 * GRID_COLUMNS, 4, 65},
     .variant = GRID},
    {"twice", TIER_EDGE, "two calls on graphs of 3000 nodes", .size = {3000, 6, 20},
     .extra_calls = 1},
    {"prime", TIER_EDGE, "a random graph of 10,007 nodes", .size = {10007, 6, 30}},
    {"wide_level", TIER_EDGE, "a level of 20,000 nodes", .size = {40001, 2, 3}, .variant = STAR},
    {"many_levels", TIER_SCALE, "a grid of 2000 x 40 nodes", .size = {2000 * GRID_COLUMNS, 4, 2040},
     .variant = GRID},
    {"past_million", TIER_SCALE, "a random graph of 1024 x 1024 + 1 nodes",
     .size = {1024 * 1024 + 1, 6, 40}},
    {"scale", TIER_SCALE, "a random graph of 2^22 nodes", .size = {1 << 22, 12, 30}},
    {0},
};

// Enough for each level to look at every node and wait at several barriers of a full grid, and for
// one thread on its own to follow the edges.
static uint64_t work(const struct test_case *test_case)
{
    uint64_t nodes = test_case->size[0], edges = nodes * test_case->size[1];
    return test_case->size[2] * (300000 + 50 * nodes) + 200 * edges;
}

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

static void make(struct call *call, struct random *random)
{
    const struct test_case *test_case = call->test_case;
    g_autoptr(GArray) neighbours = g_array_new(false, false, sizeof(unsigned));
    struct graph graph = {test_case, random, test_case->size[0], 0, neighbours};
    if (test_case->variant != EXAMPLE && test_case->variant != STAR)
        graph.source = graph.node_count / 2 + random_below(random, (graph.node_count + 1) / 2);

    unsigned *row_start =
        call_add_buffer(call, "d_rowStart", ROLE_INPUT, ELEMENT_U32, graph.node_count + 1)
            ->contents;
    for (unsigned node = 0; node < graph.node_count; node++) {
        add_edges(&graph, node);
        row_start[node + 1] = neighbours->len;
    }
    memcpy(
        call_add_buffer(call, "d_neighbours", ROLE_INPUT, ELEMENT_U32, neighbours->len)->contents,
        neighbours->data, neighbours->len * sizeof(unsigned));
    call_add_scalar(call, "numNodes", graph.node_count);
    call_add_scalar(call, "source", graph.source);
    call_add_buffer(call, "d_level", ROLE_OUTPUT, ELEMENT_I32, graph.node_count);
}

static void search_from(const struct call *call, unsigned source, int *level)
{
    size_t node_count = call->arguments[LEVEL].count;
    g_autofree unsigned *queue = g_new(unsigned, node_count);
    work_queue_reference(call->arguments[ROW_START].contents, call->arguments[NEIGHBOURS].contents,
                         node_count, source, level, queue);
}

static void reference(struct call *call)
{
    search_from(call, call->arguments[SOURCE].scalar, call->arguments[LEVEL].expected);
}

static bool started_from_node_zero(const struct call *call)
{
    const struct argument *level = &call->arguments[LEVEL];
    g_autofree int *from_zero = g_new(int, level->count);
    search_from(call, 0, from_zero);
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

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *level = &call->arguments[LEVEL];
    if (compare_exact(level, mismatch))
        return true;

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
    return false;
}

const struct problem_set work_queue_set = {
    .name = "work_queue",
    .title = "Breadth-first search from a work queue",
    .elective = true,
    .entry_points =
        (const struct entry_point[]){
            {.name = "your_bfs",
             .signature = "void your_bfs(const unsigned *d_rowStart, const unsigned *d_neighbours, "
                          "size_t numNodes, unsigned source, int *d_level)"},
            {0},
        },
    .library_kernels = (const struct library_kernel[]){{0}},
    .cases = cases,
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
