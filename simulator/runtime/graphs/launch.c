// Runs an executable graph. To its stream, the whole graph is one step.
#include <stdlib.h>

#include "simulator/runtime/graphs/graph.h"

static void run_graph(struct simulator *simulator, const struct graph *graph,
                      struct CUstream_st *stream);

static struct copy in_stream(struct copy rows, const struct CUstream_st *stream)
{
    rows.stream = stream->handle;
    rows.is_async = true;
    return rows;
}

static void run_event_node(struct simulator *simulator, const struct work *work,
                           struct CUstream_st *stream)
{
    struct CUevent_st *event = find_event(simulator, work->event, "a graph's event node");
    if (event && work->type == cudaGraphNodeTypeEventRecord)
        record_event(simulator, event, stream);
    else if (event)
        mark_stream(simulator, stream, &event->clock);
}

static void run_conditional_node(struct simulator *simulator, const struct work *work,
                                 struct CUstream_st *stream)
{
    const struct graph *body;
    for (uint64_t round = 0; !simulator->sticky_error && (body = choose_body(work, round)); round++)
        run_graph(simulator, body, stream);
}

static void run_work(struct simulator *simulator, const struct work *work,
                     struct CUstream_st *stream)
{
    this_thread()->node_place = work->place;
    stream->device = work->device;
    switch ((int)work->type) { // before CUDA 12.3, the enum lacks one of these
    case cudaGraphNodeTypeKernel:
        run_launch(simulator, stream, &work->kernel.request, work->kernel.arguments);
        break;
    case cudaGraphNodeTypeMemcpy: {
        struct copy copy = in_stream(work->copy.rows, stream);
        run_copy(simulator, &copy);
        break;
    }
    case cudaGraphNodeTypeMemset:
        run_fill(in_stream(work->fill.rows, stream), work->fill.value);
        break;
    case cudaGraphNodeTypeHost:
        queue_host_function(
            simulator, stream,
            (struct host_function){.plain = work->host.fn, .data = work->host.userData});
        break;
    case cudaGraphNodeTypeGraph:
        run_graph(simulator, work->children[0], stream);
        break;
    case cudaGraphNodeTypeConditional:
        run_conditional_node(simulator, work, stream);
        break;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
        run_event_node(simulator, work, stream);
        break;
    case cudaGraphNodeTypeMemAlloc:
    case cudaGraphNodeTypeMemFree:
        run_allocation_node(simulator, work, stream);
        break;
    default:
        break;
    }
}

// The stream's clock says what happens before the graph, and afterwards covers all its nodes.
static void run_graph(struct simulator *simulator, const struct graph *graph,
                      struct CUstream_st *stream)
{
    struct vector_clock start = stream->clock, end = start;
    struct vector_clock *after = allocate(graph->nodes.count, sizeof *after);
    for (uint32_t i = 0; i < graph->nodes.count && !simulator->sticky_error; i++) {
        const struct node *node = graph->nodes.items[graph->order[i]];
        stream->clock = start;
        for (uint32_t edge = 0; edge < node->dependencies.count; edge++)
            clock_join(&stream->clock, &after[node->dependencies.items[edge]->index]);
        if (!node->is_disabled)
            run_work(simulator, &node->work, stream);
        after[node->index] = stream->clock;
        clock_join(&end, &stream->clock);
    }
    free(after);
    stream->clock = end;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    ENTER_RUNTIME(simulator);
    struct executable *executable = find_executable(simulator, handle, __func__);
    struct CUstream_st *stream =
        executable ? find_stream(simulator, stream_handle, __func__) : NULL;
    if (!stream || check_is_not_capturing(simulator, stream, __func__))
        return simulator->last_error;
    if (simulator->sticky_error)
        return check_no_fault(simulator);
    if (check_allocations(simulator, executable))
        return simulator->last_error;

    mark_stream(simulator, stream, &executable->clock);
    struct CUstream_st nodes = {stream->clock, .kind = STREAM_OF_NODE, .flags = stream->flags};
    nodes.handle = handle_create(&simulator->streams.created, &nodes);
    struct host_thread *thread = this_thread();
    thread->graph_launch = ++simulator->graphs.launch_count;
    thread->running_graph = executable;
    reset_conditions(executable);
    run_graph(simulator, executable->graph, &nodes);
    thread->running_graph = NULL;
    thread->graph_launch = 0;
    thread->node_place = NULL;
    handle_destroy(&simulator->streams.created, nodes.handle);
    executable->clock = nodes.clock;
    mark_stream(simulator, stream, &nodes.clock);
    return cudaSuccess;
}

// There is nothing to upload, but it takes its turn among the launches of the graph.
cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    ENTER_RUNTIME(simulator);
    struct executable *executable = find_executable(simulator, handle, __func__);
    struct CUstream_st *stream =
        executable ? find_stream(simulator, stream_handle, __func__) : NULL;
    if (!stream)
        return simulator->last_error;
    mark_stream(simulator, stream, &executable->clock);
    executable->clock = stream->clock;
    return cudaSuccess;
}
