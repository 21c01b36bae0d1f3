// Order between streams.
#include "tests/simulator/scenarios/streams.cuh"

MISTAKE(two_streams, RACE, "with the read at")
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

MISTAKE(write_after_another_streams_read, RACE, "with the read at")
{
    Pair p;
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
    fill<<<1, 32, 0, p.first>>>(p.a);
}

HARMLESS(two_streams_on_different_halves)
{
    Pair p;
    fill<<<1, 16, 0, p.first>>>(p.a);
    fill<<<1, 16, 0, p.second>>>(p.a + 16);
}

HARMLESS(ordered_by_an_event)
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaStreamWaitEvent(p.second, recorded(p.first));
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

MISTAKE(event_recorded_too_early, RACE, "race on")
{
    Pair p;
    cudaEvent_t early = recorded(p.first);
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaStreamWaitEvent(p.second, early);
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

HARMLESS(ordered_by_the_host)
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaStreamSynchronize(p.first);
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

HARMLESS(ordered_by_the_default_stream)
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaStreamDestroy(p.first);
    copy<<<1, 32>>>(p.a, p.b);
    fill<<<1, 32, 0, p.second>>>(p.b);
}

MISTAKE(non_blocking_stream_ignores_the_default, RACE, "race on")
{
    Pair p;
    cudaStream_t free = stream(cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    fill<<<1, 32>>>(p.a);
    copy<<<1, 32, 0, free>>>(p.a, p.b);
}

MISTAKE(memset_in_another_stream, RACE, "race on")
{
    Pair p;
    cudaMemsetAsync(p.a, -1, 32 * sizeof(int), p.first);
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

MISTAKE(copy_in_another_stream, RACE, "race on")
{
    Pair p;
    fill<<<1, 32, 0, p.first>>>(p.a);
    cudaMemcpyAsync(p.b, p.a, 32 * sizeof(int), cudaMemcpyDeviceToDevice, p.second);
}

HARMLESS(allocation_in_stream_order)
{
    Pair p;
    int *scratch;
    cudaMallocAsync(&scratch, 32 * sizeof(int), p.first);
    fill<<<1, 32, 0, p.first>>>(scratch);
    copy<<<1, 32, 0, p.first>>>(scratch, p.b);
    cudaFreeAsync(scratch, p.first);
    REQUIRE(fetch(p.b + 31) == 32);
}

MISTAKE(destroyed_stream, API_ERROR, "a stream that does not exist")
{
    Pair p;
    cudaStreamDestroy(p.first);
    fill<<<1, 32, 0, p.first>>>(p.a);
}

// Each stream brings the same table along, as programs that measure overlap do.
HARMLESS(two_streams_copy_the_same_bytes)
{
    Pair p;
    int *table = counting(32), *c = zeros(32);
    cudaMemcpyAsync(p.a, table, 32 * sizeof(int), cudaMemcpyDeviceToDevice, p.first);
    copy<<<1, 32, 0, p.first>>>(p.a, p.b);
    cudaMemcpyAsync(p.a, table, 32 * sizeof(int), cudaMemcpyDeviceToDevice, p.second);
    copy<<<1, 32, 0, p.second>>>(p.a, c);
}

MISTAKE(two_streams_copy_different_bytes, RACE, "race on")
{
    Pair p;
    int *table = counting(64);
    cudaMemcpyAsync(p.a, table, 32 * sizeof(int), cudaMemcpyDeviceToDevice, p.first);
    cudaMemcpyAsync(p.a, table + 32, 32 * sizeof(int), cudaMemcpyDeviceToDevice, p.second);
}

__global__ void add_one(int *lock, int *total, bool locks)
{
    while (locks && atomicCAS(lock, 0, 1))
        ;
    __threadfence();
    ++*total; // <- fault
    __threadfence();
    if (locks)
        atomicExch(lock, 0);
}

HARMLESS(two_streams_share_a_lock)
{
    Pair p;
    add_one<<<2, 1, 0, p.first>>>(p.a, p.b, true);
    add_one<<<2, 1, 0, p.second>>>(p.a, p.b, true);
    REQUIRE(fetch(p.b) == 4);
}

MISTAKE(two_streams_with_fences_but_no_lock, RACE, "race on")
{
    Pair p;
    add_one<<<1, 1, 0, p.first>>>(p.a, p.b, false);
    add_one<<<1, 1, 0, p.second>>>(p.a, p.b, false);
}

MISTAKE(race_after_many_streams_have_come_and_gone, RACE, "race on")
{
    Pair p;
    for (int round = 0; round < 300; round++) {
        cudaStream_t passing = stream();
        fill<<<1, 32, 0, passing>>>(p.a);
        cudaStreamSynchronize(passing);
        cudaStreamDestroy(passing);
    }
    fill<<<1, 32, 0, p.first>>>(p.a);
    copy<<<1, 32, 0, p.second>>>(p.a, p.b);
}

HARMLESS(a_relay_through_more_streams_than_a_clock_has_components)
{
    Pair p;
    int *own = zeros(200 * 32);
    cudaStream_t streams[200];
    for (int i = 0; i < 200; i++)
        fill<<<1, 32, 0, streams[i] = stream()>>>(own + 32 * i);
    for (int i = 1; i < 200; i++) {
        cudaStreamWaitEvent(streams[i], recorded(streams[i - 1]));
        copy<<<1, 32, 0, streams[i]>>>(own + 32 * (i - 1), own + 32 * i);
    }
}

static float time_of_launches(int count, bool waits)
{
    int *values = zeros(32);
    cudaEvent_t start = recorded(0);
    for (int i = 0; i < count; i++)
        fill<<<1, 32>>>(values);
    cudaEvent_t stop = recorded(0);
    if (waits)
        cudaEventSynchronize(stop);
    float milliseconds = 0;
    if (!waits)
        REQUIRE(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorNotReady &&
                milliseconds == 0 && cudaGetLastError() == cudaSuccess);
    REQUIRE(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess);
    return milliseconds;
}

HARMLESS_PROGRAM(event_times_grow_with_the_work)
{
    float one = time_of_launches(1, true), many = time_of_launches(100, true);
    REQUIRE(time_of_launches(0, true) > 0);
    REQUIRE(one > 0.001f && one < 0.1f && many > 50 * one);
}

DOUBTFUL_PROGRAM(event_time_before_waiting, API_ERROR, "before the host has waited")
{
    time_of_launches(1, false);
}

static float time_of_round_trips(cudaStream_t first, cudaStream_t second)
{
    enum { COUNT = 1 << 21 };
    int *host = pinned(2 * COUNT), *device = zeros(2 * COUNT);
    cudaEvent_t start = recorded(0);
    cudaMemcpyAsync(device, host, COUNT * sizeof(int), cudaMemcpyDefault, first);
    cudaMemcpyAsync(host + COUNT, device + COUNT, COUNT * sizeof(int), cudaMemcpyDefault, second);
    cudaEvent_t stop = recorded(0);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    return milliseconds;
}

HARMLESS_PROGRAM(event_times_show_copies_overlapping)
{
    Pair p;
    float ratio = time_of_round_trips(p.first, p.first) / time_of_round_trips(p.first, p.second);
    REQUIRE(ratio > 1.8f && ratio < 2.1f);
}

MISTAKE(host_function_frees_its_buffer, API_ERROR, "may not call CUDA")
{
    cudaLaunchHostFunc(stream(), [](void *values) { cudaFree(values); }, zeros(32));
    cudaDeviceSynchronize();
    REQUIRE(cudaGetLastError() == cudaSuccess);
}

HARMLESS(callback_words_its_status)
{
    auto check = [](cudaStream_t, cudaError_t status, void *) {
        REQUIRE(*cudaGetErrorString(status) && cudaGetLastError() == cudaSuccess);
    };
    cudaStreamAddCallback(stream(), check, NULL, 0);
    cudaDeviceSynchronize();
}
