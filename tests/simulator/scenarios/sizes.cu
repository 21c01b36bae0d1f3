// Bytes that are taken for elements: in the value of a memset, in a size, and in a pitch.
#include "tests/simulator/scenario.h"

#include <initializer_list>
#include <limits.h>

enum { COUNT = 64, BYTES = COUNT * sizeof(int), WIDTH = 50, HEIGHT = 8 };

template <typename T> __global__ void count_set(const T *values, int *total, int count)
{
    if (threadIdx.x < count && values[threadIdx.x]) // <- fault
        atomicAdd(total, 1);
}

MISTAKE(memset_to_a_large_number, MEMSET_VALUE, "becomes -387389208")
{
    cudaMemset(garbage(COUNT), 1000, BYTES);
}

MISTAKE(memset_to_the_largest_int, MEMSET_VALUE, "becomes -1")
{
    cudaMemsetAsync(garbage(COUNT), INT_MAX, BYTES);
}

MISTAKE(memset_of_rows_to_a_negative_number, MEMSET_VALUE, "-129 does not fit")
{
    cudaMemset2D(garbage(COUNT), 64, -129, 32, 4);
}

MISTAKE(memset_of_a_volume, MEMSET_VALUE, "256 does not fit")
{
    cudaPitchedPtr volume;
    cudaMalloc3D(&volume, make_cudaExtent(8, 2, 2));
    cudaMemset3D(volume, 256, make_cudaExtent(8, 2, 2));
}

HARMLESS(memsets_to_repeated_bytes)
{
    int *values = garbage(COUNT), *total = zeros(1);
    for (unsigned value : {0U, ~0U, 0xFFU, 0x7FU, 0x3FU, 0x80U, 0x3F3FU, 0x3F3F3F3FU, 0x7F7F7F7FU,
                           0x01010101U, 0xC0C0C0C0U}) {
        cudaMemset(values, value, BYTES);
        count_set<<<1, COUNT>>>(values, total, COUNT);
    }
}

static void set_in_a_graph(unsigned value, unsigned element_bytes)
{
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t runnable;
    cudaMemsetParams parameters = {garbage(COUNT), 0, value, element_bytes, COUNT, 1};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&node, graph, NULL, 0, &parameters);
    cudaGraphInstantiate(&runnable, graph, 0);
    cudaGraphLaunch(runnable, 0);
}

MISTAKE(memset_node_of_bytes, MEMSET_VALUE, "1000 does not fit")
{
    set_in_a_graph(1000, 1);
}

HARMLESS(memset_nodes_of_wider_elements)
{
    set_in_a_graph(1000, 2);
    set_in_a_graph(100000, 4);
}

template <typename T> static void set_to_one_and_read()
{
    T *values = garbage<T>(COUNT);
    cudaMemset(values, 1, COUNT * sizeof(T));
    count_set<<<1, COUNT>>>(values, zeros(1), COUNT);
}

SUSPECT_PROGRAM(ints_are_set_to_one, MEMSET_VALUE, "0x01010101")
{
    set_to_one_and_read<int>();
}

EXPECT(floats_of_a_case_are_set_to_one, FINDING_MEMSET_VALUE, SEVERITY_ERROR_IF_WRONG, "and not 1")
{
    set_to_one_and_read<float>();
}

HARMLESS(bytes_are_set_to_one)
{
    set_to_one_and_read<char>();
    set_to_one_and_read<bool>();
}

HARMLESS(marker_is_overwritten_before_it_is_read)
{
    int *values = garbage(COUNT);
    cudaMemset(values, 42, BYTES);
    cudaMemcpy(values, counting(COUNT), BYTES, cudaMemcpyDefault);
    count_set<<<1, COUNT>>>(values, zeros(1), COUNT);
}

static void clear_and_read(size_t bytes)
{
    int *values = garbage(COUNT);
    cudaMemset(values, 0, bytes);
    count_set<<<1, COUNT>>>(values, zeros(1), COUNT);
}

MISTAKE(memset_counts_elements, UNINITIALIZED_READ, "If 64 is a count of elements")
{
    clear_and_read(COUNT);
}

MISTAKE(memset_is_merely_too_short, UNINITIALIZED_READ, "does not clear memory")
{
    clear_and_read(BYTES - sizeof(int));
}

MISTAKE(copy_counts_elements, UNINITIALIZED_READ, "cudaMemcpy takes a size in bytes")
{
    double host[COUNT] = {1}, *values = garbage<double>(COUNT);
    cudaMemcpy(values, host, COUNT, cudaMemcpyHostToDevice);
    count_set<<<1, COUNT>>>(values, zeros(1), COUNT);
}

MISTAKE(allocation_counts_elements_and_a_copy_bytes, API_ERROR, "If its 64 is a count")
{
    cudaMemcpy(garbage<char>(COUNT), counting(COUNT), BYTES, cudaMemcpyDefault);
}

MISTAKE(allocation_counts_elements, OUT_OF_BOUNDS, "the kernel is given 64 too")
{
    count_set<<<1, COUNT>>>((int *)zeros<char>(COUNT), zeros(1), COUNT);
}

__global__ void count_in_rows(const int *image, size_t stride, int *total)
{
    if (image[blockIdx.x * stride + threadIdx.x]) // <- fault
        atomicAdd(total, 1);
}

struct Image {
    int host[HEIGHT][WIDTH] = {}, *rows;
    size_t pitch;
    explicit Image(size_t copied_width = WIDTH * sizeof(int))
    {
        cudaMallocPitch(&rows, &pitch, sizeof *host, HEIGHT);
        cudaMemcpy2D(rows, pitch, host, sizeof *host, copied_width, HEIGHT, cudaMemcpyDefault);
    }
    void count(size_t stride)
    {
        count_in_rows<<<HEIGHT, WIDTH>>>(rows, stride, zeros(1));
    }
};

HARMLESS(rows_by_their_pitch)
{
    Image image;
    image.count(image.pitch / sizeof(int));
}

MISTAKE(kernel_ignores_the_pitch, UNINITIALIZED_READ, "a pitch of 512 bytes")
{
    Image().count(WIDTH);
}

MISTAKE(copy_ignores_the_pitch, UNINITIALIZED_READ, "a pitch of 512 bytes")
{
    Image image(0);
    cudaMemcpy(image.rows, image.host, sizeof image.host, cudaMemcpyDefault);
    image.count(image.pitch / sizeof(int));
}

MISTAKE(width_of_a_copy_counts_elements, UNINITIALIZED_READ, "takes a width in bytes")
{
    Image image(WIDTH);
    image.count(image.pitch / sizeof(int));
}

MISTAKE(rows_are_never_filled, UNINITIALIZED_READ, "does not clear memory")
{
    Image image(0);
    image.count(image.pitch / sizeof(int));
}

MISTAKE(pitch_is_taken_for_elements, OUT_OF_BOUNDS, "counts bytes")
{
    Image image;
    image.count(image.pitch);
}

__global__ void fill_rows(int *image, size_t stride)
{
    image[blockIdx.x * stride + threadIdx.x] = 1;
}

MISTAKEN_PROGRAM(copy_to_the_host_ignores_the_pitch, UNINITIALIZED_READ, "a pitch of 512 bytes")
{
    Image image;
    cudaMemcpy(image.host, image.rows, sizeof image.host, cudaMemcpyDefault);
}

MISTAKEN_PROGRAM(result_is_written_without_the_pitch, UNINITIALIZED_READ, "a pitch of 512 bytes")
{
    Image image(0);
    fill_rows<<<HEIGHT, WIDTH>>>(image.rows, WIDTH);
    cudaMemcpy2D(image.host, sizeof *image.host, image.rows, image.pitch, sizeof *image.host, HEIGHT,
                 cudaMemcpyDefault);
}

SUSPECT_PROGRAM(pitched_buffer_is_fetched_whole, UNINITIALIZED_READ, "does no harm")
{
    static char whole[HEIGHT * 512];
    cudaMemcpy(whole, Image().rows, sizeof whole, cudaMemcpyDefault);
}

HARMLESS_PROGRAM(pitch_is_ignored_from_first_to_last)
{
    Image image(0);
    fill_rows<<<HEIGHT, WIDTH>>>(image.rows, WIDTH);
    cudaMemcpy(image.host, image.rows, sizeof image.host, cudaMemcpyDefault);
}

static void fetchResults(int count, size_t bytes)
{
    int host[2 * COUNT], *values = counting(count);
    count_set<<<1, count>>>(values, zeros(1), count);
    cudaMemcpy(host, values, bytes, cudaMemcpyDeviceToHost);
}

PROGRAM(results_are_fetched_by_their_count, FINDING_UNINITIALIZED_READ, SEVERITY_ERROR_IF_WRONG,
        "If 64 is a count of elements")
{
    fetchResults(COUNT, COUNT);
}

HARMLESS_PROGRAM(some_results_are_fetched)
{
    fetchResults(COUNT, BYTES);
    fetchResults(COUNT, 10 * sizeof(int));
    fetchResults(4, sizeof(int));
}
