// Order between the device and host code that uses pinned or managed memory.
#include "tests/simulator/scenarios/streams.cuh"

#include <fstream>
#include <unistd.h>

extern "C" {
#include "grader/worker/program.h"
}

MISTAKE(host_reads_before_the_copy_is_done, RACE, "between the host and cudaMemcpyAsync")
{
    int *host = pinned();
    cudaMemcpyAsync(host, counting(32), 32 * sizeof(int), cudaMemcpyDeviceToHost);
    REQUIRE(host[3] == 3);
}

HARMLESS(host_uses_another_part_meanwhile)
{
    int *host = pinned();
    cudaMemcpyAsync(host, counting(32), 32 * sizeof(int), cudaMemcpyDeviceToHost);
    host[40] = 1;
    cudaEventSynchronize(recorded(0));
    REQUIRE(host[3] == 3);
}

HARMLESS(copy_to_ordinary_memory_waits)
{
    int host[32];
    cudaMemcpyAsync(host, counting(32), sizeof host, cudaMemcpyDeviceToHost, stream());
    REQUIRE(host[3] == 3);
}

MISTAKE(host_reads_managed_memory_too_early, RACE, "between the host and kernel fill")
{
    int *values;
    cudaMallocManaged(&values, 32 * sizeof(int));
    fill<<<1, 32>>>(values);
    REQUIRE(values[3] == 4);
}

HARMLESS(managed_and_mapped_memory)
{
    int *values, *host = pinned();
    cudaMallocManaged(&values, 32 * sizeof(int));
    values[3] = 9;
    copy<<<1, 32>>>(values, host);
    cudaDeviceSynchronize();
    REQUIRE(host[3] == 9);
}

MISTAKE(host_refills_the_source_of_a_copy, RACE, "between the host and cudaMemcpyAsync")
{
    int *host = managed();
    cudaMemcpyAsync(zeros(32), host, 32 * sizeof(int), cudaMemcpyDefault);
    host[3] = 1;
}

HARMLESS(host_reads_the_source_of_a_copy)
{
    int *host = managed();
    cudaMemcpyAsync(zeros(32), host, 32 * sizeof(int), cudaMemcpyDefault);
    REQUIRE(host[3] == 0);
    host[32] = 1;
}

HARMLESS(host_reads_what_a_kernel_reads_beside_what_it_writes)
{
    volatile int *values = managed();
    copy<<<1, 32>>>((int *)values, (int *)values + 32);
    REQUIRE(values[3] == 0 && values[3] == 0);
}

MISTAKE(host_changes_what_a_kernel_reads_beside_what_it_writes, RACE, "kernel copy")
{
    int *values = managed();
    copy<<<1, 32>>>(values, values + 32);
    values[3] = 1;
}

__global__ void fill_even(char *bytes)
{
    bytes[2 * threadIdx.x] = 1;
}

HARMLESS(host_and_kernel_use_alternate_bytes)
{
    char *bytes = (char *)managed();
    fill_even<<<1, 32>>>(bytes);
    bytes[7] = 1;
}

MISTAKE(host_races_after_a_harmless_use_and_a_call, RACE, "kernel fill_even")
{
    char *bytes = (char *)managed();
    fill_even<<<1, 32>>>(bytes);
    bytes[7] = 1;
    cudaGetLastError();
    bytes[8] = 1;
}

static void read_a_half(bool is_awaited)
{
    Pair p;
    int *host = pinned();
    fill<<<1, 32, 0, p.first>>>(host);
    fill<<<1, 32, 0, p.second>>>(host + 32);
    cudaStreamSynchronize(p.second);
    REQUIRE(host[is_awaited ? 35 : 3] == 4);
}

HARMLESS(host_reads_the_half_that_it_waited_for)
{
    read_a_half(true);
}

MISTAKE(host_reads_the_other_half, RACE, "kernel fill")
{
    read_a_half(false);
}

MISTAKE(host_reads_after_a_long_loop, RACE, "kernel fill")
{
    int *values = managed();
    for (int round = 0; round < 500; round++)
        fill<<<1, 32>>>(values);
    REQUIRE(values[3] == 4);
}

HARMLESS(copy_within_the_host_waits)
{
    int *from = pinned(), *to = pinned();
    from[0] = 5;
    cudaMemcpyAsync(to, from, sizeof(int), cudaMemcpyHostToHost, stream());
    REQUIRE(to[0] == 5);
}

__global__ void publish(int *value, int *flag, bool is_for_host)
{
    *value = 7;
    if (is_for_host)
        __threadfence_system();
    atomicExch(flag, 1);
}

static void poll(bool is_for_host)
{
    volatile int *value = managed(), *flag = managed();
    publish<<<1, 1>>>((int *)value, (int *)flag, is_for_host);
    while (!*flag)
        ;
    REQUIRE(*value == 7);
}

HARMLESS(host_polls_a_flag)
{
    poll(true);
}

MISTAKE(host_polls_a_flag_with_no_fence, RACE, "kernel publish")
{
    poll(false);
}

static void check_result(void *host)
{
    REQUIRE(((int *)host)[3] == 4);
}

HARMLESS(host_function_reads_its_streams_result)
{
    Pair p;
    int *host = pinned();
    fill<<<1, 32, 0, p.first>>>(host);
    cudaLaunchHostFunc(p.first, check_result, host);
    cudaStreamSynchronize(p.first);
}

MISTAKE(host_function_reads_another_streams_result, RACE, "kernel fill")
{
    Pair p;
    int *host = pinned();
    fill<<<1, 32, 0, p.first>>>(host);
    cudaLaunchHostFunc(p.second, check_result, host);
    cudaStreamSynchronize(p.second);
}

// Large enough that the C and C++ libraries pass it to the system without a buffer of their own.
enum { PART = 5000, PART_BYTES = PART * sizeof(int) };

HARMLESS(files_take_one_part_while_the_device_has_another)
{
    cs344_announce_host_io();
    int *host = managed(PART + 32);
    FILE *file = tmpfile();
    auto busy = [&] {
        fill<<<1, 32>>>(host + PART);
        return host;
    };
    REQUIRE(fwrite(busy(), sizeof(int), PART, file) == PART && fflush(file) == 0);
    REQUIRE(write(fileno(file), busy(), PART_BYTES) == PART_BYTES);
    rewind(file);
    REQUIRE(fread(busy(), sizeof(int), PART, file) == PART);
    REQUIRE(pread(fileno(file), busy(), PART_BYTES, 0) == PART_BYTES);
    std::fstream stream("/dev/fd/" + std::to_string(fileno(file)));
    REQUIRE(stream.write((char *)busy(), PART_BYTES));
    REQUIRE(stream.seekg(0).read((char *)busy(), PART_BYTES));
}

MISTAKE(result_is_saved_too_early, RACE, "kernel fill")
{
    cs344_announce_host_io();
    int *host = managed(PART);
    fill<<<1, 32>>>(host + 100);
    REQUIRE(fwrite(host, sizeof(int), PART, tmpfile()) == PART);
}

HARMLESS(unregistering_waits)
{
    static int registered[32];
    int *values = managed();
    cudaHostRegister(registered, sizeof registered, 0);
    fill<<<1, 32>>>(values);
    cudaHostUnregister(registered);
    REQUIRE(values[3] == 4);
}
