// Pinned and managed memory that nobody has set, and the many ways in which the host can set it.
#include "tests/simulator/scenarios/streams.cuh"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <thread>

template <typename T = int> static T *fresh(size_t count)
{
    T *values;
    REQUIRE(cudaMallocManaged(&values, count * sizeof(T)) == cudaSuccess);
    return values;
}

template <typename T> __global__ void branch_on(const T *values, size_t count, size_t stride, int *out)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && values[i * stride] == 77) // <- fault
        atomicAdd(out, 1);
}

template <typename T> static void use(const T *values, size_t count, size_t stride = 1)
{
    branch_on<<<count / 64 + 1, 64>>>(values, count, stride, zeros(1));
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
}

MISTAKEN_PROGRAM(managed_is_never_set, UNINITIALIZED_READ, "does not promise zeros")
{
    use(fresh(64), 64);
}

MISTAKE(flag_is_never_set, UNINITIALIZED_READ, "decides a branch")
{
    use(fresh<char>(1), 1);
}

MISTAKEN_PROGRAM(last_element_is_never_set, UNINITIALIZED_READ, "[99999]` is read")
{
    int *values = fresh(100000);
    for (int i = 0; i < 99999; i++)
        values[i] = i;
    use(values, 100000);
}

MISTAKEN_PROGRAM(pinned_is_set_in_elements_and_copied, UNINITIALIZED_READ, "[16]` is copied")
{
    int *staged = pinned(64), *values = garbage(64);
    memset(staged, 0, 64);
    cudaMemcpy(values, staged, 64 * sizeof(int), cudaMemcpyHostToDevice);
    use(values, 32);
}

HARMLESS_PROGRAM(unset_tail_is_copied_and_not_used)
{
    int *staged = pinned(64), *values = garbage(64);
    memset(staged, 0, 16 * sizeof(int));
    cudaMemcpy(values, staged, 64 * sizeof(int), cudaMemcpyHostToDevice);
    use(values, 16);
}

HARMLESS_PROGRAM(memset_with_any_value)
{
    for (int value = 0; value < 256; value++)
        use((unsigned char *)memset(fresh<char>(9), value, 9), 9);
}

HARMLESS_PROGRAM(one_byte_of_a_structure_with_any_value)
{
    struct Tagged {
        unsigned char tag;
        double value;
    };
    for (int value = 0; value < 256; value++) {
        Tagged *one = fresh<Tagged>(1);
        one->tag = value;
        one->value = 1;
        use(&one->tag, 1);
    }
}

HARMLESS_PROGRAM(one_column_of_bytes)
{
    for (int column = 0; column < 4; column++) {
        unsigned char *picture = fresh<unsigned char>(256 * 100);
        for (int row = 0; row < 256; row++)
            picture[row * 100 + column] = row;
        use(picture + column, 256, 100);
    }
}

HARMLESS_PROGRAM(set_by_the_system_and_by_a_thread)
{
    int *values = fresh(128);
    REQUIRE(read(open("/dev/zero", O_RDONLY), values, 64 * sizeof(int)) == 64 * sizeof(int));
    use(values, 64);
    std::thread([=] { memcpy(values + 64, values, 64 * sizeof(int)); }).join();
    use(values, 128);
}

HARMLESS_PROGRAM(set_by_the_device)
{
    int *values = fresh(96);
    fill<<<1, 32>>>(values);
    cudaMemset(values + 32, 0, 32 * sizeof(int));
    cudaMemcpy(values + 64, zeros(32), 32 * sizeof(int), cudaMemcpyDefault);
    use(values, 96);
}

__global__ void triple(int *values)
{
    values[threadIdx.x] *= 3; // <- fault
}

MISTAKEN_PROGRAM(garbage_lasts_from_kernel_to_kernel, UNINITIALIZED_READ, "decides a branch")
{
    int *values = fresh(32);
    triple<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    use(values, 32);
}

__global__ void mark_positive(int *values)
{
    values[threadIdx.x] = values[threadIdx.x] > 0;
}

HARMLESS_PROGRAM(host_overwrites_garbage_with_the_same_value)
{
    int *values = fresh(32);
    mark_positive<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    REQUIRE(values[0] == 0);
    memset(values, 0, 32 * sizeof(int));
    use(values, 32);
}

// The last block sends the launch back to one core, after the others have written.
__global__ void fill_even_then_fence(int *values)
{
    values[2 * (blockIdx.x * blockDim.x + threadIdx.x)] = 1;
    if (blockIdx.x == gridDim.x - 1)
        __threadfence();
}

MISTAKEN_PROGRAM(unset_words_outlast_a_launch_that_is_taken_back, UNINITIALIZED_READ, "[1]` is read")
{
    int *values = fresh(2 * 64 * 64);
    fill_even_then_fence<<<64, 64>>>(values);
    use(values, 2);
}
