// Order within graphs, and between them and streams.
#include "tests/simulator/scenarios/streams.cuh"

struct Graph : Pair {
    cudaGraph_t graph;
    Graph()
    {
        REQUIRE(cudaGraphCreate(&graph, 0) == cudaSuccess);
    }
    cudaGraphNode_t add(void *kernel, int *in, int *out, cudaGraphNode_t after)
    {
        void *arguments[] = {&in, &out};
        cudaKernelNodeParams parameters = {kernel, 1, 32, 0, arguments};
        cudaGraphNode_t node;
        REQUIRE(cudaGraphAddKernelNode(&node, graph, &after, !!after, &parameters) == cudaSuccess);
        return node;
    }
    cudaGraphNode_t add_fill(cudaGraphNode_t after = NULL)
    {
        return add((void *)fill, a, NULL, after);
    }
    cudaGraphNode_t add_copy(cudaGraphNode_t after = NULL)
    {
        return add((void *)copy, a, b, after);
    }
    void begin()
    {
        REQUIRE(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal) == cudaSuccess);
    }
    void end()
    {
        REQUIRE(cudaStreamEndCapture(first, &graph) == cudaSuccess);
    }
    cudaGraphExec_t launch()
    {
        cudaGraphExec_t runnable;
        REQUIRE(cudaGraphInstantiate(&runnable, graph, 0) == cudaSuccess);
        REQUIRE(cudaGraphLaunch(runnable, first) == cudaSuccess);
        return runnable;
    }
};

MISTAKE(nodes_with_no_edge, RACE, "nodes run in any order")
{
    Graph g;
    g.add_fill();
    g.add_copy();
    g.launch();
}

HARMLESS(nodes_with_a_path_through_an_empty_one)
{
    Graph g;
    cudaGraphNode_t filled = g.add_fill(), empty;
    cudaGraphAddEmptyNode(&empty, g.graph, &filled, 1);
    g.add_copy(empty);
    g.launch();
    REQUIRE(fetch(g.b + 3) == 4);
}

MISTAKE(memset_node_with_no_edge, RACE, "nodes run in any order")
{
    Graph g;
    cudaGraphNode_t node;
    cudaMemsetParams ones = {g.a, 0, 1, 4, 32, 1};
    cudaGraphAddMemsetNode(&node, g.graph, NULL, 0, &ones);
    g.add_copy();
    g.launch();
}

static void run_child_graph(bool has_edge)
{
    Graph g, child;
    child.a = g.a;
    child.add_fill();
    cudaGraphNode_t node;
    cudaGraphAddChildGraphNode(&node, g.graph, NULL, 0, child.graph);
    g.add_copy(has_edge ? node : NULL);
    g.launch();
}

HARMLESS(child_graph_with_an_edge)
{
    run_child_graph(true);
}

MISTAKE(child_graph_with_no_edge, RACE, "nodes run in any order")
{
    run_child_graph(false);
}

static void capture_two_streams(bool joins_first)
{
    Graph g;
    g.begin();
    cudaStreamWaitEvent(g.second, recorded(g.first));
    fill<<<1, 32, 0, g.second>>>(g.a);
    if (joins_first)
        cudaStreamWaitEvent(g.first, recorded(g.second));
    copy<<<1, 32, 0, g.first>>>(g.a, g.b);
    cudaStreamWaitEvent(g.first, recorded(g.second));
    g.end();
    cudaGraphLaunch(g.launch(), g.first);
}

HARMLESS(capture_forks_and_joins)
{
    capture_two_streams(true);
}

MISTAKE(capture_joins_too_late, RACE, "nodes run in any order")
{
    capture_two_streams(false);
}

HARMLESS(launches_of_one_graph_take_turns_in_any_streams)
{
    Graph g;
    g.add((void *)copy, g.b, g.a, g.add_copy(g.add_fill()));
    cudaGraphExec_t runnable = g.launch();
    cudaGraphLaunch(runnable, g.second);
    copy<<<1, 32, 0, g.second>>>(g.a, g.b);
}

MISTAKE(graph_and_another_stream, RACE, "different streams")
{
    Graph g;
    g.add_fill();
    g.launch();
    copy<<<1, 32, 0, g.second>>>(g.a, g.b);
}

HARMLESS(event_node_orders_another_stream)
{
    Graph g;
    cudaEvent_t event = recorded(g.second);
    cudaGraphNode_t filled = g.add_fill(), node;
    cudaGraphAddEventRecordNode(&node, g.graph, &filled, 1, event);
    g.launch();
    cudaStreamWaitEvent(g.second, event);
    copy<<<1, 32, 0, g.second>>>(g.a, g.b);
}

static void read_result(void *host)
{
    REQUIRE(((int *)host)[3] == 4);
}

static void run_host_node(bool has_edge)
{
    Graph g;
    g.a = pinned();
    cudaGraphNode_t filled = g.add_fill(), node;
    cudaHostNodeParams parameters = {read_result, g.a};
    cudaGraphAddHostNode(&node, g.graph, &filled, has_edge, &parameters);
    g.launch();
    cudaDeviceSynchronize();
}

HARMLESS(host_node_with_an_edge)
{
    run_host_node(true);
}

MISTAKE(host_node_with_no_edge, RACE, "between the host and kernel fill")
{
    run_host_node(false);
}

MISTAKE(host_reads_before_the_graph_is_done, RACE, "between the host and kernel fill")
{
    Graph g;
    g.a = pinned();
    g.add_fill();
    g.launch();
    read_result(g.a);
}

static int *use_scratch_memory(Graph &g)
{
    int *scratch;
    g.begin();
    cudaMallocAsync(&scratch, 32 * sizeof(int), g.first);
    fill<<<1, 32, 0, g.first>>>(scratch);
    copy<<<1, 32, 0, g.first>>>(scratch, g.b);
    cudaFreeAsync(scratch, g.first);
    g.end();
    cudaGraphLaunch(g.launch(), g.first);
    return scratch;
}

HARMLESS(graph_allocates_and_frees)
{
    Graph g;
    use_scratch_memory(g);
    REQUIRE(fetch(g.b + 3) == 4);
}

MISTAKE(memory_that_a_graph_has_freed, USE_AFTER_FREE, "")
{
    Graph g;
    copy<<<1, 32, 0, g.first>>>(use_scratch_memory(g), g.b);
}

MISTAKE(graph_outlives_its_buffer, USE_AFTER_FREE, "")
{
    Graph g;
    g.add_fill();
    cudaGraphExec_t runnable = g.launch();
    cudaFree(g.a);
    cudaGraphLaunch(runnable, g.first);
}

static void free_in_a_node(bool has_edge)
{
    Graph g;
    cudaMemAllocNodeParams parameters = {{cudaMemAllocationTypePinned}, .bytesize = 128};
    parameters.poolProps.location.type = cudaMemLocationTypeDevice;
    cudaGraphNode_t allocated, node;
    cudaGraphAddMemAllocNode(&allocated, g.graph, NULL, 0, &parameters);
    g.a = (int *)parameters.dptr;
    cudaGraphNode_t filled = g.add_fill(allocated);
    cudaGraphAddMemFreeNode(&node, g.graph, has_edge ? &filled : &allocated, 1, g.a);
    g.launch();
}

HARMLESS(free_node_after_the_last_use)
{
    free_in_a_node(true);
}

MISTAKE(free_node_beside_the_last_use, RACE, "a free node may free it before")
{
    free_in_a_node(false);
}

#if CUDART_VERSION >= 12040
__global__ void count_to_five(cudaGraphConditionalHandle handle, int *count)
{
    cudaGraphSetConditional(handle, ++*count < 5); // <- fault
}

static void copy_after_a_loop(bool has_edge)
{
    Graph g;
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional = {0, cudaGraphCondTypeWhile, 1};
    cudaGraphConditionalHandleCreate(&loop.conditional.handle, g.graph, 1,
                                     cudaGraphCondAssignDefault);
    cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
    cudaGraphAddNode(&node, g.graph, NULL, NULL, 0, &loop);
#else
    cudaGraphAddNode(&node, g.graph, NULL, 0, &loop);
#endif
    cudaStreamBeginCaptureToGraph(g.first, *loop.conditional.phGraph_out, NULL, NULL, 0,
                                  cudaStreamCaptureModeGlobal);
    count_to_five<<<1, 1, 0, g.first>>>(loop.conditional.handle, g.a);
    cudaStreamEndCapture(g.first, NULL);
    g.add_copy(has_edge ? node : NULL);
    cudaGraphLaunch(g.launch(), g.first);
    REQUIRE(fetch(g.b) == 6);
}

HARMLESS(while_node_with_an_edge)
{
    copy_after_a_loop(true);
}

MISTAKE(while_node_with_no_edge, RACE, "nodes run in any order")
{
    copy_after_a_loop(false);
}

MISTAKE(condition_is_set_outside_a_graph, API_ERROR, "not of its graph")
{
    count_to_five<<<1, 1>>>(1, zeros(1));
}
#endif

MISTAKE(waiting_during_a_capture, API_ERROR, "not allowed during a stream capture")
{
    Graph g;
    g.begin();
    cudaStreamSynchronize(g.first);
}

MISTAKE(launch_forgets_the_capturing_stream, API_ERROR, "legacy default stream")
{
    Graph g;
    g.begin();
    fill<<<1, 32>>>(g.a);
}
