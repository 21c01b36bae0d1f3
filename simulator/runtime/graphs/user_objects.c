// User objects: counted references to something of the program's, which graphs can hold too.
#include <stdlib.h>

#include "simulator/runtime/graphs/graph.h"

struct user_object {
    cudaUserObject_t handle;
    void *data;
    cudaHostFn_t destructor;
    uint64_t of_program, of_graphs; // references
};

static void collect(struct simulator *simulator, struct user_object *object)
{
    if (object->of_program || object->of_graphs)
        return;
    handle_destroy(&simulator->graphs.user_objects, object->handle);
    // A host node of the graph that held it may have yet to run.
    run_host_functions(simulator, &simulator->streams.issued);
    object->destructor(object->data);
    free(object);
}

static void hold(struct graph *graph, struct user_object *object)
{
    object->of_graphs++;
    ARRAY_PUSH(graph->user_objects, object);
}

void share_user_objects(struct graph *graph, const struct graph *from)
{
    for (uint32_t i = 0; i < from->user_objects.count; i++)
        hold(graph, from->user_objects.items[i]);
}

void release_user_objects(struct simulator *simulator, struct graph *graph)
{
    for (uint32_t i = 0; i < graph->user_objects.count; i++) {
        graph->user_objects.items[i]->of_graphs--;
        collect(simulator, graph->user_objects.items[i]);
    }
    free((void *)graph->user_objects.items);
    memset(&graph->user_objects, 0, sizeof graph->user_objects);
}

// For a call that changes `count` references; those are the program's own if `gives_up`.
static struct user_object *find_object(struct simulator *simulator, cudaUserObject_t handle,
                                       unsigned count, bool gives_up, const char *call)
{
    struct user_object *object = handle_find(&simulator->graphs.user_objects, handle);
    if (object && count && count <= (gives_up ? object->of_program : INT32_MAX))
        return object;
    refuse(simulator, cudaErrorInvalidValue, "", "%s is given %s", call,
           object ? "a count of 0, or more references than the program holds"
                  : "a user object that does not exist");
    return NULL;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *handle, void *data, cudaHostFn_t destructor,
                                 unsigned count, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (!handle || !destructor)
        return refuse_null(simulator, __func__);
    if (!count || flags != cudaUserObjectNoDestructorSync)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s needs a count above 0, and the flag cudaUserObjectNoDestructorSync",
                      __func__);
    struct user_object *object = allocate(1, sizeof *object);
    *object = (struct user_object){.data = data, .destructor = destructor, .of_program = count};
    *handle = object->handle = handle_create(&simulator->graphs.user_objects, object);
    return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned count)
{
    ENTER_RUNTIME(simulator);
    struct user_object *object = find_object(simulator, handle, count, false, __func__);
    if (!object)
        return simulator->last_error;
    object->of_program += count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t handle, unsigned count)
{
    ENTER_RUNTIME(simulator);
    struct user_object *object = find_object(simulator, handle, count, true, __func__);
    if (!object)
        return simulator->last_error;
    object->of_program -= count;
    collect(simulator, object);
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle,
                                      unsigned count, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    bool moves = flags & cudaGraphUserObjectMove;
    struct graph *graph = find_graph(simulator, graph_handle, __func__);
    struct user_object *object =
        graph ? find_object(simulator, handle, count, moves, __func__) : NULL;
    if (!object)
        return simulator->last_error;
    object->of_program -= moves ? count : 0;
    while (count--)
        hold(graph, object);
    return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph_handle, cudaUserObject_t handle,
                                       unsigned count)
{
    ENTER_RUNTIME(simulator);
    struct graph *graph = find_graph(simulator, graph_handle, __func__);
    struct user_object *object =
        graph ? find_object(simulator, handle, count, false, __func__) : NULL;
    if (!object)
        return simulator->last_error;
    for (uint32_t i = graph->user_objects.count; count && i-- > 0;) {
        if (graph->user_objects.items[i] == object) {
            graph->user_objects.items[i] = graph->user_objects.items[--graph->user_objects.count];
            object->of_graphs--;
            count--;
        }
    }
    collect(simulator, object);
    return cudaSuccess;
}
