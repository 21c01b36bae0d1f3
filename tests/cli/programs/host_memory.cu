// Mistakes with host memory, each chosen by its name, and with no name their harmless look-alikes.
// A mark gives the name, the finding that it must cause at that line, and words of its text.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <new>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

enum { N = 100, BYTES = N * sizeof(int), SPARE = 2 * BYTES };
static const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

static const char *chosen = "";
static int *d_values, table[N];
static volatile int sink;
__device__ int d_table[2 * N];

// 1 for the chosen mistake, so that the harmless run takes the same lines.
static int is(const char *name) { return strcmp(name, chosen) == 0; }

__global__ void number(int *values) { values[threadIdx.x] = threadIdx.x; } // <- goes_on out_of_bounds d_values

static void copies()
{
    int *heap = (int *)malloc(BYTES), *array = new int[N](), local[N] = {}, length = N + sink * 0;
    int sized[length];
    std::vector<int> spare(2 * N), exact(N);
    std::vector<int> grown;
    for (int i = 0; i < N; i++) grown.push_back(i);
    cudaMemcpy(heap, d_values, BYTES + 4 * is("to_heap"), DOWN); // <- to_heap out_of_bounds runs 4 bytes past the end of its destination, `heap`, which has 400 bytes
    cudaMemcpy(d_values, array + is("from_new"), BYTES, UP); // <- from_new out_of_bounds runs 4 bytes past the end of its source, `array`
    cudaMemcpy(d_values, array - is("before"), BYTES, UP); // <- before out_of_bounds begins before the start of its source, `array`
    cudaMemcpyAsync(local, d_values, BYTES + is("to_stack"), DOWN); // <- to_stack out_of_bounds 1 byte past the end of its destination, `local`
    cudaMemcpy(sized, d_values, BYTES + 4 * is("to_sized"), DOWN); // <- to_sized out_of_bounds a local array, which has 400 bytes
    cudaMemcpyToSymbol(d_table, table, BYTES + 4 * is("from_global")); // <- from_global out_of_bounds its source, `table`
    cudaMemcpyFromSymbol(exact.data(), d_table, BYTES + 4 * is("to_vector")); // <- to_vector out_of_bounds its destination, `exact`
    cudaMemcpy(d_values, grown.data(), BYTES + 4 * is("from_capacity"), UP); // <- from_capacity out_of_bounds its source, `grown`, which has 400 bytes
    cudaMemcpy(is("to_pointer") ? (int *)&heap : heap, d_values, BYTES, DOWN); // <- to_pointer out_of_bounds without &
    cudaMemcpy(is("to_object") ? (void *)&exact : exact.data(), d_values, BYTES, DOWN); // <- to_object out_of_bounds pass its data()
    cudaMemcpy2D(heap, 40 + 4 * is("pitch"), d_values, 40, 40, 10, DOWN); // <- pitch out_of_bounds runs 36 bytes past the end

    cudaArray_t texels;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaMalloc3DArray(&texels, &format, {5, 5, 5});
    cudaMemcpy3DParms volume = {.srcPtr = {heap, 20, 5, 5}, .dstArray = texels, .extent = {5, 5, 4u + is("volume")}, .kind = UP};
    cudaMemcpy3D(&volume); // <- volume out_of_bounds its source, `heap`
    cudaFreeArray(texels);

    cudaHostRegister(array, BYTES + 4 * is("register"), 0); // <- register out_of_bounds cudaHostRegister runs 4 bytes
    cudaHostUnregister(array);
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t runnable;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, d_values, array, BYTES, UP); // <- graph use_after_free `array`, which has been freed
    cudaGraphInstantiate(&runnable, graph, 0);
    if (is("graph")) delete[] array, array = NULL;
    cudaGraphLaunch(runnable, 0);
    cudaDeviceSynchronize();
    delete[] array;
    free(heap);
}

static void handles()
{
    cudaStream_t streams[2];
    cudaEvent_t *events = (cudaEvent_t *)malloc(2 * sizeof *events);
    std::vector<int *> buffers(2);
    cudaStreamCreate(streams + 1 + is("stream_handle")); // <- stream_handle out_of_bounds cudaStreamCreate runs 8 bytes past the end of its destination, `streams`
    cudaEventCreate(events + 1 + is("event_handle")); // <- event_handle out_of_bounds an element for each of these calls
    cudaMalloc(buffers.data() + 1 + is("buffer_pointer"), BYTES * !is("buffer_pointer")); // <- buffer_pointer out_of_bounds cudaMalloc runs 8 bytes past the end
    if (!is("stream_handle")) cudaStreamDestroy(streams[1]);
    if (!is("event_handle")) cudaEventDestroy(events[1]);
    if (!is("buffer_pointer")) cudaFree(buffers[1]);
    free(events);
}

static int *make(int count) { return (int *)malloc(count * sizeof(int)); }

static void loops()
{
    int *heap = (int *)calloc(1, is("elements") ? N : BYTES), local[N] = {}, *pinned, *managed;
    std::vector<double> vector(N);
    cudaMallocHost(&pinned, BYTES);
    cudaMallocManaged(&managed, BYTES);
    for (int i = 0; i < N; i++) heap[i] = i; // <- elements out_of_bounds which has 100 bytes: room for 25 values of 4 bytes
    for (int i = 0; i < N + is("stack"); i++) local[i] = i; // <- stack out_of_bounds writes past the end of `local`
    for (int i = 0; i < N; i++) sink = local[i - is("below")]; // <- below out_of_bounds reads before the start of `local`
    for (int i = 0; i < N + is("global"); i++) sink = table[i]; // <- global out_of_bounds reads past the end of `table`
    for (int i = 0; i < N + is("vector"); i++) vector[i] = i; // <- vector out_of_bounds `vector`, which has 800 bytes
    for (int i = 0; i < N + is("pinned"); i++) pinned[i] = i; // <- pinned out_of_bounds past the end of `pinned`
    for (int i = 0; i < N + is("managed"); i++) managed[i] = i; // <- managed out_of_bounds past the end of `managed`
    memset(heap, 0, BYTES + 4 * is("memset")); // <- memset out_of_bounds writes past the end of `heap`
    int *shrunk = (int *)realloc(heap, BYTES / 2);
    sink = shrunk[N / 2 - !is("shrunk")]; // <- shrunk out_of_bounds `shrunk`, which has 200 bytes
    std::thread([&] { local[N - !is("thread")] = 1; }).join(); // <- thread out_of_bounds `local`
    // Nothing but a margin lies between these two, and the second keeps its notes there.
    int *first = make(112);
    int *second = make(112);
    first[112 - !is("neighbour")] = 2; // <- neighbour out_of_bounds `first`, which has 448 bytes
    free(second);
    free(first);
    if (is("goes_on")) shrunk[N / 2] = 1, number<<<1, 2 * N + 1>>>(d_values);
    free(shrunk);
    cudaFreeHost(pinned);
    cudaFree(managed);
}

static void lend(int **pointer)
{
    int lent[N] = {};
    *pointer = is("returned") ? lent : table;
}

static void lifetimes()
{
    int *heap = (int *)calloc(N, sizeof(int)), *pointer = heap;
    if (is("freed") || is("copy_freed") || is("twice")) free(heap), heap = NULL;
    if (!is("twice") && !is("copy_freed")) sink = pointer[1]; // <- freed use_after_free reads `heap`, which has been freed
    if (!is("twice")) cudaMemcpy(pointer, d_values, BYTES, DOWN); // <- copy_freed use_after_free the destination of cudaMemcpy is `heap`
    free(is("twice") ? pointer : heap); // <- twice use_after_free freed already
    lend(&pointer);
    cudaMemcpy(d_values, pointer, BYTES, UP); // <- returned use_after_free `lent`, which belongs to a function that has returned
    {
        int inner[N] = {};
        pointer = is("scope") ? inner : table;
    }
    sink = *pointer; // <- scope use_after_free `inner`, which has gone out of scope
}

static void releases()
{
    int *heap = (int *)malloc(BYTES), local[N], *pinned, *managed;
    int *array = new int[N];
    std::string *strings = new std::string[2];
    cudaMallocHost(&pinned, BYTES);
    cudaMallocManaged(&managed, BYTES);
    if (is("free_device")) free(d_values); // <- free_device wrong_free free is given `d_values`, which is device memory
    if (is("delete_managed")) delete managed; // <- delete_managed wrong_free release it with cudaFree.
    if (is("delete_pinned")) delete[] pinned; // <- delete_pinned wrong_free release it with cudaFreeHost.
    if (is("cuda_pinned")) cudaFree(pinned); // <- cuda_pinned wrong_free which is pinned memory
    if (is("host_device")) cudaFreeHost(d_values); // <- host_device wrong_free which is device memory
    if (is("cuda_heap")) cudaFree(heap); // <- cuda_heap wrong_free release it with free.
    if (is("host_array")) cudaFreeHost(array); // <- host_array wrong_free release it with delete[].
    if (is("cuda_stack")) cudaFree(local); // <- cuda_stack wrong_free `local`, which is on the stack
    if (is("address")) cudaFree(&managed); // <- address api_error the address of the pointer `managed`
    if (is("free_stack")) free(local + sink * 0); // <- free_stack wrong_free leave this call out
    if (is("middle")) free(heap + is("middle")); // <- middle wrong_free byte 4 of `heap`
    if (is("objects")) delete strings; // <- objects wrong_free came from new[]
    is("delete_heap") ? delete[] heap : free(heap); // <- delete_heap warning came from malloc
    is("brackets") ? delete array : delete[] array; // <- brackets warning release it with delete[].
    delete[] strings;
    cudaFreeHost(pinned);
    cudaFree(managed);
}

static int count_down(const int &depth) { return depth ? 1 + count_down(depth - 1) : 0; } // <- endless crash overflowed its stack of 8 MiB

// What AddressSanitizer would do in its own way.
static void works_as_without_it()
{
    size_t huge = (size_t)1 << (45 + sink * 0);
    assert(!malloc(huge) && !new (std::nothrow) char[huge]);
    try {
        std::vector<char> vector(huge);
        abort();
    } catch (const std::bad_alloc &) {
    }
    char *page = (char *)aligned_alloc(4096, 100);
    assert(cudaHostRegister(page, 4096, 0) == cudaSuccess && cudaHostUnregister(page) == cudaSuccess);
    free(page);
    assert(!getenv("LD_PRELOAD") && malloc(1));
    assert(dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND));
    assert(count_down(is("endless") ? -1 : *chosen ? 1 : 100000));

    fflush(stdout);
    if (is("child") && fork() == 0) {
        char letters[5];
        strcpy(letters, chosen); // <- child out_of_bounds writes past the end of `letters`
        exit(0);
    }
    int status = 0;
    if (wait(&status) > 0) exit(WEXITSTATUS(status));
}

int main(int count, char **arguments)
{
    chosen = count > 1 ? arguments[1] : "";
    cudaMalloc(&d_values, SPARE);
    number<<<1, 2 * N>>>(d_values);
    copies();
    handles();
    loops();
    lifetimes();
    releases();
    cudaFree(d_values);
    works_as_without_it();
    puts("the end");
    return 0;
}
