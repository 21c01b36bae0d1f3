// The limits of kernels and of the device, and which calls wait. Nothing here depends on the size
// of the card.
#include "tests/conformance/steps.cuh"

#include <initializer_list>

static __global__ void use_shared(int *first)
{
    extern __shared__ int values[];
    if (first)
        *first = values[0];
}

static __global__ void __launch_bounds__(128) bounded()
{
}

static __global__ void use_heap_and_printf(bool does, void **memory)
{
    if (does)
        printf("%p", *memory = malloc(4));
}

static __global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

static cudaError_t set_shared_limit(int bytes)
{
    return cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

static cudaError_t launch_with(size_t shared_bytes)
{
    use_shared<<<1, 1, shared_bytes>>>(NULL);
    return cudaGetLastError();
}

static long fits(size_t shared_bytes)
{
    int blocks;
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 32, shared_bytes));
    return blocks > 0;
}

static void try_kernels(struct attempts *attempts)
{
    int blocks;
    cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(NULL, bounded));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(NULL, bounded, 32, 0));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 0, 0));
    TRY(cudaFuncSetAttribute(bounded, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    STEPS("launch bounds", {
        note(cudaFuncGetAttributes(&attributes, bounded));
        note(attributes.maxThreadsPerBlock);
        bounded<<<1, 129>>>();
        note(cudaGetLastError());
    });
    for (int limit : {-1, 1024, 0, 60000}) {
        if (!attempt_begin(attempts, "shared memory with a limit of %d", limit))
            continue;
        Steps note;
        note(set_shared_limit(limit));
        MUST(cudaFuncGetAttributes(&attributes, use_shared));
        size_t most = attributes.maxDynamicSharedSizeBytes;
        note((long)most);
        note(launch_with(most));
        note(launch_with(most + 1));
        note(fits(most));
        note(fits(most + 1));
        attempt_end_with_text(attempts, note.text);
    }
}

static long granted(cudaLimit limit, size_t value)
{
    MUST(cudaDeviceSetLimit(limit, value));
    MUST(cudaDeviceGetLimit(&value, limit));
    return (long)value;
}

static void try_device(struct attempts *attempts)
{
    STEPS("what is granted", {
        for (size_t wish : {1, 5000000}) {
            note(granted(cudaLimitMallocHeapSize, wish));
            note(granted(cudaLimitPrintfFifoSize, wish));
        }
        note(granted(cudaLimitDevRuntimePendingLaunchCount, 1));
    });
    STEPS("limits after a launch", {
        bounded<<<1, 1>>>();
        note(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
        note(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
        use_heap_and_printf<<<1, 1>>>(false, NULL);
        note(cudaDeviceSynchronize());
        note(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
        note(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
        note(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    });
}

// Whether a call waits for a long kernel that comes before it.
template <typename Call> static long waits_for(cudaStream_t stream, Call call)
{
    cudaEvent_t end = new_event();
    MUST(cudaDeviceSynchronize());
    spin<<<1, 1, 0, stream>>>(100000000);
    MUST(cudaEventRecord(end, stream));
    MUST(call(stream));
    return cudaEventQuery(end) == cudaSuccess;
}

// For a kernel in the legacy stream, in a blocking one and in a non-blocking one.
#define WAITS(before, call)                                   \
    STEPS(#call, {                                            \
        for (cudaStream_t each : streams) {                   \
            before;                                           \
            note(waits_for(each, [&](cudaStream_t stream) { return call; })); \
        }                                                     \
    })

static void try_waits(struct attempts *attempts)
{
    const cudaStream_t streams[] = {0, new_stream(), new_stream(cudaStreamNonBlocking)};
    const cudaMemcpyKind any = cudaMemcpyDefault;
    int *device = device_zeros(), *other = device_zeros(), *pinned = pinned_words(0), *managed;
    int pageable = 0, *allocated, *pooled;
    MUST(cudaMallocManaged(&managed, sizeof *managed));
    *managed = 0;
    WAITS(, cudaMemcpy(device, &pageable, 4, any));
    WAITS(, cudaMemcpy(device, pinned, 4, any));
    WAITS(, cudaMemcpy(device, managed, 4, any));
    WAITS(, cudaMemcpy(device, other, 4, any));
    WAITS(, cudaMemcpy(pinned, device, 4, any));
    WAITS(, cudaMemcpyAsync(device, &pageable, 4, any, stream));
    WAITS(, cudaMemcpyAsync(&pageable, device, 4, any, stream));
    WAITS(, cudaMemcpyAsync(pinned, &pageable, 4, any, stream));
    WAITS(, cudaMemcpyAsync(pinned, device, 4, any, stream));
    WAITS(, cudaMemcpyAsync(managed, pinned, 4, any, stream));
    WAITS(, cudaMemset(device, 0, 4));
    WAITS(, cudaMemset(pinned, 0, 4));
    WAITS(, cudaMemset(managed, 0, 4));
    WAITS(, cudaMemsetAsync(pinned, 0, 4, stream));
    WAITS(, cudaMalloc(&allocated, 4));
    WAITS(allocated = device_zeros(), cudaFree(allocated));
    WAITS(MUST(cudaMallocAsync(&pooled, 4, each)), cudaFree(pooled));
    WAITS(allocated = pinned_words(0), cudaFreeHost(allocated));
    WAITS(, cudaStreamSynchronize(0));
    WAITS(, cudaStreamSynchronize(cudaStreamPerThread));
    WAITS(, cudaLaunchHostFunc(stream, [](void *) {}, NULL));
    STEPS("asking too early", {
        cudaEvent_t start = new_event(), end = new_event();
        float time = -1;
        MUST(cudaEventRecord(start));
        spin<<<1, 1>>>(100000000);
        MUST(cudaEventRecord(end));
        note(cudaEventElapsedTime(&time, start, end));
        note(cudaStreamQuery(0));
        note(cudaGetLastError());
        note((long)time);
    });
}

void run_limits(struct ledger *ledger)
{
    run_attempts(ledger, try_kernels);
    run_attempts(ledger, try_device);
    run_attempts(ledger, try_waits);
}
