// Graphs, nodes and edges: making, cloning and destroying them.
#include <stdlib.h>

#include "simulator/runtime/graphs/graph.h"
#include "simulator/runtime/host_bounds.h"

struct graph *find_graph(struct simulator *simulator, cudaGraph_t handle, const char *call)
{
    struct graph *graph = handle_find(&simulator->graphs.graphs, handle);
    if (!graph)
        refuse(simulator, cudaErrorInvalidValue,
               "a graph comes from cudaGraphCreate, or from a cudaStreamEndCapture that succeeds, "
               "and lasts until its cudaGraphDestroy.",
               "%s is given a graph that does not exist", call);
    return graph;
}

struct node *find_node(struct simulator *simulator, cudaGraphNode_t handle, const char *call)
{
    struct node *node = handle_find(&simulator->graphs.nodes, handle);
    if (!node)
        refuse(simulator, cudaErrorInvalidValue,
               "a node lasts as long as its graph, so keep the graph while you use its nodes.",
               "%s is given a node that does not exist", call);
    return node;
}

struct node *find_node_of(struct simulator *simulator, const struct graph *graph,
                          cudaGraphNode_t handle, const char *call)
{
    struct node *node = find_node(simulator, handle, call);
    if (!node || node->graph == graph)
        return node;
    refuse(simulator, cudaErrorInvalidValue, "an edge joins two nodes of one graph.",
           "%s is given a node of another graph", call);
    return NULL;
}

struct graph *new_graph(struct simulator *simulator)
{
    struct graph *graph = allocate(1, sizeof *graph);
    graph->handle = handle_create(&simulator->graphs.graphs, graph);
    return graph;
}

static struct node *new_node(struct simulator *simulator, struct graph *graph, struct work work)
{
    struct node *node = allocate(1, sizeof *node);
    node->handle = handle_create(&simulator->graphs.nodes, node);
    node->graph = graph;
    node->index = graph->nodes.count;
    node->work = work;
    ARRAY_PUSH(graph->nodes, node);
    return node;
}

static void free_node(struct simulator *simulator, struct node *node)
{
    release_work(simulator, &node->work);
    handle_destroy(&simulator->graphs.nodes, node->handle);
    free(node->dependencies.items);
    free(node);
}

struct graph *clone_graph(struct simulator *simulator, const struct graph *original)
{
    struct graph *graph = new_graph(simulator);
    for (uint32_t i = 0; i < original->nodes.count; i++) {
        const struct node *from = original->nodes.items[i];
        struct node *node = new_node(simulator, graph, clone_work(simulator, &from->work));
        node->original = from->handle;
        node->tuning = from->tuning;
    }
    for (uint32_t i = 0; i < original->nodes.count; i++) {
        const struct node *from = original->nodes.items[i];
        for (uint32_t edge = 0; edge < from->dependencies.count; edge++)
            ARRAY_PUSH(graph->nodes.items[i]->dependencies,
                       graph->nodes.items[from->dependencies.items[edge]->index]);
    }
    for (uint32_t i = 0; i < original->conditions.count; i++)
        ARRAY_PUSH(graph->conditions, original->conditions.items[i]);
    share_user_objects(graph, original);
    return graph;
}

void destroy_graph(struct simulator *simulator, struct graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        free_node(simulator, graph->nodes.items[i]);
    release_user_objects(simulator, graph);
    handle_destroy(&simulator->graphs.graphs, graph->handle);
    free(graph->nodes.items);
    free(graph->conditions.items);
    free(graph->order);
    free(graph);
}

bool has_dependency(const struct node *node, const struct node *dependency)
{
    for (uint32_t i = 0; i < node->dependencies.count; i++)
        if (node->dependencies.items[i] == dependency)
            return true;
    return false;
}

static void remove_dependency(struct node *node, const struct node *dependency)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->dependencies.count; i++)
        if (node->dependencies.items[i] != dependency)
            node->dependencies.items[kept++] = node->dependencies.items[i];
    node->dependencies.count = kept;
}

static bool has_allocation_nodes(const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        enum cudaGraphNodeType type = graph->nodes.items[i]->work.type;
        if (type == cudaGraphNodeTypeMemAlloc || type == cudaGraphNodeTypeMemFree)
            return true;
    }
    return false;
}

bool has_unique_nodes(const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->work.type == cudaGraphNodeTypeConditional)
            return true;
    return has_allocation_nodes(graph);
}

static cudaError_t check_has_no_allocations(struct simulator *simulator, const struct graph *graph,
                                            const char *call)
{
    if (!has_allocation_nodes(graph))
        return cudaSuccess;
    return refuse(simulator, cudaErrorNotSupported, "build another graph.",
                  "%s does not take a graph that allocates or frees memory", call);
}

cudaError_t add_node(struct simulator *simulator, const struct target *target,
                     const struct work *work)
{
    struct graph *graph = find_graph(simulator, target->graph, target->call);
    if (!graph)
        return simulator->last_error;
    if (!target->made || (target->dependency_count && !target->dependencies))
        return refuse_null(simulator, target->call);

    struct node draft = {0};
    for (size_t i = 0; i < target->dependency_count; i++) {
        struct node *dependency =
            find_node_of(simulator, graph, target->dependencies[i], target->call);
        if (!dependency || has_dependency(&draft, dependency)) {
            free(draft.dependencies.items);
            return dependency ? refuse(simulator, cudaErrorInvalidValue, "",
                                       "%s is given one dependency twice", target->call)
                              : cudaErrorInvalidValue;
        }
        ARRAY_PUSH(draft.dependencies, dependency);
    }
    struct node *node = new_node(simulator, graph, *work);
    node->dependencies = draft.dependencies;
    *target->made = node->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *handle, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (!handle || flags)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "cudaGraphCreate is given a null pointer, or flags other than 0");
    check_handle_place(simulator, __func__, handle);
    *handle = new_graph(simulator)->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t handle)
{
    ENTER_RUNTIME(simulator);
    if (!clone)
        return refuse_null(simulator, __func__);
    const struct graph *graph = find_graph(simulator, handle, __func__);
    if (!graph)
        return simulator->last_error;
    if (has_unique_nodes(graph))
        return refuse(simulator, cudaErrorNotSupported, "build another graph.",
                      "cudaGraphClone is given a graph with allocation, free or conditional nodes");
    *clone = clone_graph(simulator, graph)->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle)
{
    ENTER_RUNTIME(simulator);
    struct graph *graph = find_graph(simulator, handle, __func__);
    if (!graph)
        return simulator->last_error;
    if (graph->is_child)
        return refuse(simulator, cudaErrorInvalidValue, "it goes when its node does.",
                      "cudaGraphDestroy is given the graph inside a child graph node");
    if (graph->is_being_captured)
        return refuse(simulator, cudaErrorIllegalState, "call cudaStreamEndCapture first.",
                      "cudaGraphDestroy is given a graph that is still being captured");
    destroy_graph(simulator, graph);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle)
{
    ENTER_RUNTIME(simulator);
    struct node *node = find_node(simulator, handle, __func__);
    if (!node || check_has_no_allocations(simulator, node->graph, __func__))
        return simulator->last_error;
    struct graph *graph = node->graph;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        struct node *other = graph->nodes.items[i];
        if (other == node)
            continue;
        remove_dependency(other, node);
        other->index = kept;
        graph->nodes.items[kept++] = other;
    }
    graph->nodes.count = kept;
    free_node(simulator, node);
    return cudaSuccess;
}

static cudaError_t change_edges(const char *call, cudaGraph_t handle, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, size_t count, bool adds)
{
    ENTER_RUNTIME(simulator);
    const struct graph *graph = find_graph(simulator, handle, call);
    if (!graph || (!adds && check_has_no_allocations(simulator, graph, call)))
        return simulator->last_error;
    if (count && (!from || !to))
        return refuse_null(simulator, call);
    for (size_t i = 0; i < count; i++) {
        struct node *first = find_node_of(simulator, graph, from[i], call);
        struct node *second = first ? find_node_of(simulator, graph, to[i], call) : NULL;
        if (!second)
            return simulator->last_error;
        if (first == second)
            return refuse(simulator, cudaErrorInvalidValue, "",
                          "%s is given an edge from a node to itself", call);
        if (has_dependency(second, first) == adds)
            return refuse(simulator, cudaErrorInvalidValue, "",
                          "%s is given an edge that the graph %s", call,
                          adds ? "has already" : "does not have");
        if (adds)
            ARRAY_PUSH(second->dependencies, first);
        else
            remove_dependency(second, first);
    }
    return cudaSuccess;
}

cudaError_t WITH_EDGE_DATA(cudaGraphAddDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                     const cudaGraphNode_t *to,
                                                     const cudaGraphEdgeData *data, size_t count)
{
    (void)data;
    return change_edges("cudaGraphAddDependencies", graph, from, to, count, true);
}

cudaError_t WITH_EDGE_DATA(cudaGraphRemoveDependencies)(cudaGraph_t graph,
                                                        const cudaGraphNode_t *from,
                                                        const cudaGraphNode_t *to,
                                                        const cudaGraphEdgeData *data, size_t count)
{
    (void)data;
    return change_edges("cudaGraphRemoveDependencies", graph, from, to, count, false);
}

#if CUDART_VERSION < 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count)
{
    return change_edges(__func__, graph, from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t count)
{
    return change_edges(__func__, graph, from, to, count, false);
}
#endif
