// What is an error in a program that has no expected output, and what is only a warning.
#include "tests/simulator/scenarios/streams.cuh"

#include <sys/resource.h>

extern "C" void backend_finish(bool completed);

template <typename T> static void fetch_all(const T *values, size_t count)
{
    REQUIRE(cudaMemcpy(malloc(count * sizeof(T)), values, count * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess);
}

__global__ void sum(int *total)
{
    atomicAdd(total, threadIdx.x); // <- fault
}

__global__ void scale(float *values)
{
    values[threadIdx.x] *= 3; // <- fault
}

__global__ void reverse_in_shared(int *out, int filled)
{
    __shared__ int tile[64];
    if (threadIdx.x < filled)
        tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // <- fault
}

MISTAKEN_PROGRAM(sum_is_never_zeroed, UNINITIALIZED_READ, "goes into a result")
{
    int *total = garbage(1);
    sum<<<1, 100>>>(total);
    fetch(total);
}

EXPECT(a_case_is_judged_by_its_output, FINDING_UNINITIALIZED_READ, SEVERITY_ERROR_IF_WRONG, "is copied to the host")
{
    sum_is_never_zeroed();
}

MISTAKEN_PROGRAM(computed_garbage_lies_behind_unwritten_bytes, UNINITIALIZED_READ, "goes into a result")
{
    float *values = garbage<float>(64);
    scale<<<1, 1>>>(values + 40);
    fetch_all(values, 64);
}

__global__ void twice(int *values)
{
    values[threadIdx.x] *= 2; // <- fault
}

MISTAKEN_PROGRAM(garbage_is_doubled_by_a_shift, UNINITIALIZED_READ, "goes into a result")
{
    int *values = garbage(64);
    cudaMemset(values, 0, 64);
    twice<<<1, 64>>>(values);
    fetch_all(values, 64);
}

HARMLESS_PROGRAM(computed_garbage_stays_on_the_device)
{
    float *values = garbage<float>(64);
    cudaMemset(values, 0, 50 * sizeof(float));
    scale<<<1, 64>>>(values);
    fetch_all(values, 50);
}

SUSPECT_PROGRAM(unused_tail_is_copied, UNINITIALIZED_READ, "the first at byte 200")
{
    int *values = garbage(64);
    fill<<<1, 50>>>(values);
    fetch_all(values, 64);
}

SUSPECT_PROGRAM(unused_tail_is_copied_by_a_kernel_first, UNINITIALIZED_READ, "is copied to the host")
{
    int *values = garbage(64), *out = garbage(64);
    fill<<<1, 50>>>(values);
    copy<<<1, 64>>>(values, out);
    fetch_all(out, 64);
}

MISTAKEN_PROGRAM(one_unwritten_element_is_moved_into_the_result, UNINITIALIZED_READ, "goes into a result")
{
    int *out = garbage(64);
    reverse_in_shared<<<1, 64>>>(out, 63);
    fetch_all(out, 64);
}

struct alignas(16) Padded {
    char tag;
    double value;
};

__global__ void make_padded(Padded *out)
{
    out[threadIdx.x].tag = 'a';
    out[threadIdx.x].value = threadIdx.x;
}

__global__ void reverse_padded(const Padded *in, Padded *out)
{
    out[threadIdx.x] = in[31 - threadIdx.x]; // <- fault
}

DOUBTFUL_PROGRAM(padding_moves_with_its_structure, UNINITIALIZED_READ, "may be the padding")
{
    Padded *in = garbage<Padded>(32), *out = garbage<Padded>(32);
    make_padded<<<1, 32>>>(in);
    reverse_padded<<<1, 32>>>(in, out);
    fetch_all(out, 32);
}

struct Word {
    char letters[64];
};

template <bool SHOUTS> __global__ void spell(Word *out, int length)
{
    Word word;
    for (int i = 0; i < length; i++)
        word.letters[i] = 'a' + i;
    for (int i = 0; SHOUTS && i <= length; i++)
        word.letters[i] -= 'a' - 'A'; // <- fault
    out[threadIdx.x] = word; // <- fault
}

SUSPECT_PROGRAM(local_string_is_copied_whole, UNINITIALIZED_READ, "is copied to the host")
{
    Word *out = garbage<Word>(4);
    spell<false><<<1, 4>>>(out, 5);
    fetch_all(out, 4);
}

MISTAKEN_PROGRAM(local_string_is_changed_past_its_end, UNINITIALIZED_READ, "goes into a result")
{
    Word *out = garbage<Word>(4);
    spell<true><<<1, 4>>>(out, 5);
    fetch_all(out, 4);
}

__global__ void add_one(const int *in, int *out)
{
    out[threadIdx.x] = in[threadIdx.x] + 1; // <- fault
}

MISTAKEN_PROGRAM(computed_garbage_goes_to_registered_memory, UNINITIALIZED_READ, "memory that the host reads")
{
    static int results[32];
    REQUIRE(cudaHostRegister(results, sizeof results, cudaHostRegisterDefault) == cudaSuccess);
    add_one<<<1, 32>>>(garbage(32), results);
}

HARMLESS_PROGRAM(a_result_goes_to_managed_memory)
{
    add_one<<<1, 32>>>(zeros(32), managed());
}

__global__ void show(const int *values)
{
    printf("%.0d", values[0]); // <- fault
}

MISTAKEN_PROGRAM(garbage_is_printed, UNINITIALIZED_READ, "is printed")
{
    freopen("/dev/null", "w", stdout);
    show<<<1, 1>>>(garbage(1));
}

HARMLESS_PROGRAM(a_value_is_printed)
{
    show<<<1, 1>>>(zeros(1));
}

__global__ void count_positive(const int *values, int *count)
{
    if (values[threadIdx.x] > 0) // <- fault
        atomicAdd(count, 1);
}

MISTAKEN_PROGRAM(garbage_decides_a_store, UNINITIALIZED_READ, "decides a branch")
{
    count_positive<<<1, 32>>>(garbage(32), zeros(1));
}

DOUBTFUL_PROGRAM(asks_for_a_petabyte, API_ERROR, "cannot allocate")
{
    void *memory;
    REQUIRE(cudaMalloc(&memory, 1ULL << 50) == cudaErrorMemoryAllocation && !memory);
    REQUIRE(fetch(zeros(1)) == 0);
}

static long peak_megabytes(void)
{
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss >> 10;
}

DOUBTFUL_PROGRAM(allocates_until_there_is_no_more, API_ERROR, "of the 4096 MiB allowed")
{
    size_t free_bytes, total;
    char *most, *more;
    REQUIRE(cudaMemGetInfo(&free_bytes, &total) == cudaSuccess && total == PROGRAM_DEVICE_BYTES);
    size_t bytes = free_bytes / 10 * 9 / 512 * 512;
    REQUIRE(cudaMalloc(&most, bytes) == cudaSuccess);
    int *last = (int *)(most + bytes) - 32;
    fill<<<1, 32>>>(last);
    REQUIRE(fetch(last + 31) == 32);
    REQUIRE(cudaMalloc(&more, free_bytes / 5) == cudaErrorMemoryAllocation);
    REQUIRE(cudaFree(most) == cudaSuccess && cudaMalloc(&more, free_bytes / 5) == cudaSuccess);
    REQUIRE(peak_megabytes() < 256);
}

MISTAKE(a_case_ends_when_there_is_no_more, API_ERROR, "out of memory")
{
    void *memory;
    cudaMalloc(&memory, 1 << 30);
    REQUIRE(!"the case goes on");
}

DOUBTFUL_PROGRAM(looks_for_a_third_device, API_ERROR, "given device 2")
{
    REQUIRE(cudaSetDevice(2) == cudaErrorInvalidDevice);
}

MISTAKEN_PROGRAM(no_machine_has_a_negative_device, API_ERROR, "given device -1")
{
    REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
}

MISTAKEN_PROGRAM(a_wrong_call_is_an_error_even_if_checked, API_ERROR, "does not fit")
{
    if (cudaMemset(garbage(1), 0, 8) != cudaSuccess)
        cudaGetLastError();
}

DOUBTFUL_PROGRAM(leaks_are_one_warning, LEAK, "and 2 other buffers are never freed")
{
    garbage(1), pinned(), managed();
    backend_finish(true);
}

HARMLESS_PROGRAM(a_reset_leaves_no_leak)
{
    garbage(1), pinned(), managed();
    REQUIRE(cudaDeviceReset() == cudaSuccess);
    backend_finish(true);
}

// Past the 524,288 places that there are for buffers.
MISTAKEN_PROGRAM(addresses_are_used_again, USE_AFTER_FREE, "after it was freed")
{
    int *kept = zeros(32), *scratch = NULL;
    for (int i = 0; i < 530000; i++)
        REQUIRE(cudaMalloc(&scratch, 128) == cudaSuccess && cudaFree(scratch) == cudaSuccess);
    REQUIRE(peak_megabytes() < 64);
    int *newer = zeros(32);
    copy<<<1, 32>>>(kept, newer);
    fill<<<1, 32>>>(scratch);
}

MISTAKEN_PROGRAM(pinned_addresses_are_used_again, USE_AFTER_FREE, "has been freed")
{
    int *kept = pinned(), *scratch = NULL;
    for (int i = 0; i < 10000; i++)
        REQUIRE(cudaFreeHost(scratch = pinned()) == cudaSuccess);
    fill<<<1, 32>>>(kept);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess && kept[31] == 32);
    *(volatile int *)scratch = 1;
}
