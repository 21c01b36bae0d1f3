// Calls that look as if they wait for the device, and those that do.
#include "tests/simulator/scenarios/streams.cuh"

#include <atomic>
#include <condition_variable>
#include <mutex>

enum { BYTES = 32 * sizeof(int) };

static int *result_on_its_way(cudaStream_t in)
{
    int *host = pinned();
    fill<<<1, 32, 0, in>>>(host);
    return host;
}

static void do_nothing(void *)
{
}

MISTAKE(host_function_is_no_wait, RACE, "does not wait")
{
    cudaStream_t work = stream();
    int *host = result_on_its_way(work);
    cudaLaunchHostFunc(work, do_nothing, NULL);
    REQUIRE(host[3] == 4);
}

MISTAKE(callback_whose_flag_nobody_waits_for, RACE, "does not wait")
{
    static bool is_done;
    cudaStream_t work = stream();
    int *host = result_on_its_way(work);
    cudaStreamAddCallback(work, [](cudaStream_t, cudaError_t, void *) { is_done = true; }, NULL, 0);
    REQUIRE(host[3] == 4);
}

HARMLESS(host_spins_until_a_host_function_sets_a_flag)
{
    static std::atomic<int> rounds;
    cudaStream_t work = stream();
    for (int round = 1; round <= 12; round++) {
        int *host = result_on_its_way(work);
        cudaLaunchHostFunc(work, [](void *) { rounds++; }, NULL);
        while (rounds < round)
            ;
        REQUIRE(host[3] == 4);
    }
}

HARMLESS(host_function_takes_the_mutex_that_its_caller_holds)
{
    static std::mutex mutex;
    static std::condition_variable changed;
    static bool is_done;
    cudaStream_t work = stream();
    std::unique_lock<std::mutex> lock(mutex);
    int *host = result_on_its_way(work);
    auto tell = [](void *) {
        std::lock_guard<std::mutex> guard(mutex);
        is_done = true;
        changed.notify_one();
    };
    cudaLaunchHostFunc(work, tell, NULL);
    changed.wait(lock, [] { return is_done; });
    REQUIRE(host[3] == 4);
}

HARMLESS(host_functions_take_turns_with_the_work_of_their_stream)
{
    cudaStream_t work = stream();
    int *host = pinned();
    for (int round = 0; round < 5; round++) {
        fill<<<1, 32, 0, work>>>(host);
        cudaLaunchHostFunc(work, [](void *values) { ((int *)values)[3] += 10; }, host);
        copy<<<1, 32, 0, work>>>(host, host + 32);
    }
    cudaStreamSynchronize(work);
    REQUIRE(host[35] == 14);
}

HARMLESS(an_event_after_a_host_function_waits_for_it)
{
    int count = 0;
    cudaStream_t work = stream();
    cudaLaunchHostFunc(work, [](void *count) { ++*(int *)count; }, &count);
    cudaEventSynchronize(recorded(work));
    REQUIRE(count == 1);
}

extern "C" void backend_finish(bool completed);

DOUBTFUL_PROGRAM(program_ends_before_its_host_function, RACE, "may never run")
{
    cudaLaunchHostFunc(stream(), do_nothing, NULL);
    backend_finish(true);
}

static void use_after_copy(const int *from, cudaStream_t in, bool waits)
{
    int *a = garbage(32), *b = garbage(32);
    cudaMemcpy(a, from, BYTES, cudaMemcpyDefault);
    if (waits)
        cudaStreamSynchronize(0);
    copy<<<1, 32, 0, in>>>(a, b);
}

static const int PAGEABLE[32] = {1};

MISTAKE(non_blocking_stream_after_a_pageable_copy, RACE, "may return before the bytes")
{
    use_after_copy(PAGEABLE, stream(cudaStreamNonBlocking), false);
}

HARMLESS(what_does_come_after_a_copy)
{
    cudaStream_t loose = stream(cudaStreamNonBlocking);
    int *host = pinned();
    memcpy(host, PAGEABLE, BYTES);
    use_after_copy(PAGEABLE, loose, true);
    use_after_copy(PAGEABLE, stream(), false);
    use_after_copy(PAGEABLE, cudaStreamPerThread, false);
    use_after_copy(host, loose, false);
}

HARMLESS(a_pageable_copy_waits_for_what_came_before)
{
    int *host = result_on_its_way(0);
    cudaMemcpy(garbage(32), PAGEABLE, BYTES, cudaMemcpyDefault);
    REQUIRE(host[3] == 4);
}

DOUBTFUL_PROGRAM(another_device_after_a_pageable_copy, RACE, "may return before the bytes")
{
    stream();
    int *a = garbage(32);
    cudaMemcpy(a, PAGEABLE, BYTES, cudaMemcpyDefault);
    cudaSetDevice(1);
    cudaDeviceEnablePeerAccess(0, 0);
    copy<<<1, 32>>>(a, garbage(32));
}

MISTAKE(non_blocking_stream_after_a_memset, RACE, "returns at once")
{
    cudaStream_t loose = stream(cudaStreamNonBlocking);
    copy<<<1, 32, 0, loose>>>(zeros(32), garbage(32));
}

MISTAKE(non_blocking_stream_after_a_copy_within_the_device, RACE, "returns at once")
{
    cudaStream_t loose = stream(cudaStreamNonBlocking);
    use_after_copy(counting(32), loose, false);
}

MISTAKE(per_thread_stream_taken_for_the_legacy_one, RACE, "cudaStreamPerThread")
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    copy<<<1, 32, 0, cudaStreamPerThread>>>(p.a, p.b);
}

MISTAKE(waiting_for_the_per_thread_stream_covers_no_other, RACE, "between the host and kernel")
{
    int *host = result_on_its_way(0);
    cudaStreamSynchronize(cudaStreamPerThread);
    REQUIRE(host[3] == 4);
}

MISTAKE(query_whose_answer_is_ignored, RACE, "between the host and kernel")
{
    cudaStream_t work = stream();
    int *host = result_on_its_way(work);
    cudaEventQuery(recorded(work));
    REQUIRE(cudaStreamQuery(work) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
    REQUIRE(host[3] == 4);
}

HARMLESS(queries_in_a_loop)
{
    cudaStream_t work = stream();
    int *host = result_on_its_way(work);
    for (cudaEvent_t event = recorded(work); cudaEventQuery(event) == cudaErrorNotReady;)
        ;
    REQUIRE(host[3] == 4 && cudaStreamQuery(work) == cudaSuccess);
    host = result_on_its_way(work);
    while (cudaStreamQuery(work) != cudaSuccess)
        ;
    REQUIRE(host[3] == 4);
}

EXPECT(event_time_straight_after_the_recording, FINDING_API_ERROR, SEVERITY_WARNING, "may fail")
{
    cudaEvent_t start = recorded(0);
    fill<<<1, 32>>>(zeros(32));
    cudaDeviceSynchronize();
    float milliseconds;
    REQUIRE(cudaEventElapsedTime(&milliseconds, start, recorded(0)) == cudaSuccess);
}

HARMLESS(event_time_after_a_copy_to_the_host)
{
    int *values = zeros(32);
    cudaEvent_t start = recorded(0);
    fill<<<1, 32>>>(values);
    cudaEvent_t stop = recorded(0);
    fetch(values);
    float milliseconds;
    REQUIRE(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess);
}

static void free_in(bool is_same_stream)
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaFreeAsync(p.a, is_same_stream ? p.first : p.second);
}

MISTAKE(memory_from_cuda_malloc_is_freed_in_another_stream, RACE, "may free it before")
{
    free_in(false);
}

HARMLESS(memory_from_cuda_malloc_is_freed_in_its_stream)
{
    free_in(true);
}

// Two halves in one buffer. The first one is on its way to the device.
static void refill(int *host, size_t half, size_t index, bool waits)
{
    cudaStream_t work = stream();
    cudaMemcpyAsync(garbage(half), host, half * sizeof(int), cudaMemcpyDefault, work);
    host[half + 1] = host[0] + 1;
    if (waits)
        cudaStreamSynchronize(work);
    host[index] = 7;
    cudaDeviceSynchronize();
}

static int *registered(size_t count)
{
    int *values = (int *)calloc(count, sizeof(int));
    REQUIRE(cudaHostRegister(values, count * sizeof(int), 0) == cudaSuccess);
    return values;
}

MISTAKE(refill_after_a_harmless_write_nearby, RACE, "between the host and cudaMemcpyAsync")
{
    refill((int *)memset(pinned(), 0, 2 * BYTES), 32, 5, false);
}

MISTAKE(refill_of_a_small_registered_buffer, RACE, "between the host and cudaMemcpyAsync")
{
    refill(registered(64), 32, 5, false);
}

MISTAKE(refill_of_a_large_registered_buffer, RACE, "between the host and cudaMemcpyAsync")
{
    refill(registered(100000), 50000, 25000, false);
}

HARMLESS(refills_of_registered_buffers_in_good_time)
{
    int on_stack[6000] = {0};
    cudaHostRegister(on_stack, sizeof on_stack, 0);
    refill(on_stack, 3000, 1500, true);
    refill(registered(64), 32, 5, true);
    refill(registered(64), 32, 40, false);
    refill(registered(100000), 50000, 75000, false);
    cudaHostUnregister(on_stack);
}

MISTAKE(registered_result_is_read_too_early, RACE, "between the host and cudaMemcpyAsync")
{
    int *host = registered(50000);
    cudaMemcpyAsync(host, counting(50000), 50000 * sizeof(int), cudaMemcpyDefault, stream());
    REQUIRE(host[25000] == 25000);
}
