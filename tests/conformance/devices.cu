// What a program can ask about its devices and set for them, and what cudaDeviceReset leaves. The
// answers are those that do not depend on the card, or on how many there are.
#include "tests/conformance/steps.cuh"

#include "utils/cuda_profiler_api.h"
#include <stdlib.h>
#include <unistd.h>

// Steps that need a process in which nothing has happened, and spoil it.
#define ALONE(name, ...) \
    STEPS(name, __VA_ARGS__; attempt_end_with_text(attempts, note.text); _exit(0))

static __device__ int initialised = 7, zeroed[2], *pointing = &initialised;
static __constant__ int constant = 9;
static __managed__ int managed = 3;

static __global__ void change_variables(void)
{
    *pointing += constant;
    zeroed[1]++;
    pointing = zeroed;
}

static __global__ void use_managed(int *out)
{
    *out = managed++;
}

static __global__ void use_shared(int *out)
{
    __shared__ int tile[1024];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[blockIdx.x];
}

static int absent_device(void)
{
    int count;
    MUST(cudaGetDeviceCount(&count));
    return count;
}

static long value_of(const int &symbol)
{
    int value = -1;
    MUST(cudaMemcpyFromSymbol(&value, symbol, sizeof value));
    return value;
}

static long limit(cudaLimit which)
{
    size_t value;
    return cudaDeviceGetLimit(&value, which) ? -1 : (long)value;
}

static long device_flags(void)
{
    unsigned flags;
    MUST(cudaGetDeviceFlags(&flags));
    return flags;
}

static long cache_preference(void)
{
    cudaFuncCache preference;
    MUST(cudaDeviceGetCacheConfig(&preference));
    return preference;
}

static void try_resets(struct attempts *attempts)
{
    int value = 0;
    void *pointer;
    ALONE("a reset comes first, and twice", note(cudaDeviceReset()), note(cudaDeviceReset()));
    ALONE("variables after a reset", {
        int *second;
        for (int round = 0; round < 2; round++) {
            change_variables<<<1, 1>>>();
            MUST(cudaGetSymbolAddress((void **)&second, zeroed));
            note(value_of(initialised)), note(fetch(second + 1)), note(value_of(constant));
            MUST(cudaMemcpyToSymbol(constant, &value, sizeof value));
            note(cudaDeviceReset());
        }
    });
    ALONE("a managed variable after a reset", {
        int *out = device_zeros();
        use_managed<<<1, 1>>>(out);
        note(fetch(out)), note(cudaDeviceReset());
        use_managed<<<1, 1>>>(out = device_zeros());
        note(fetch(out));
    });
    ALONE("device memory after a reset", {
        int *old = device_zeros();
        cudaPointerAttributes attributes;
        note(cudaDeviceReset()), note(cudaFree(old));
        note(cudaMemcpy(&value, old, sizeof value, cudaMemcpyDeviceToHost));
        note(cudaMemset(old, 0, 4)), note(cudaFree(old));
        note(cudaPointerGetAttributes(&attributes, old)), note((long)attributes.type);
    });
    ALONE("pinned memory after a reset", {
        int *old = pinned_words(0);
        note(cudaDeviceReset()), note(cudaFreeHost(old));
    });
    ALONE("managed memory after a reset", {
        MUST(cudaMallocManaged(&pointer, 64));
        note(cudaDeviceReset()), note(cudaFree(pointer));
    });
    ALONE("registered memory after a reset", {
        MUST(cudaHostRegister(pointer = malloc(64), 64, 0));
        note(cudaDeviceReset()), note(cudaHostUnregister(pointer));
        note(cudaHostRegister(pointer, 64, 0));
    });
    ALONE("pool memory after a reset", {
        MUST(cudaMallocAsync(&pointer, 64, 0));
        note(cudaDeviceReset()), note(cudaMemset(pointer, 0, 4)), note(cudaFree(pointer));
    });
    ALONE("settings after a reset", {
        MUST(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
        MUST(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
        MUST(cudaSetDeviceFlags(cudaDeviceScheduleYield));
        note(cudaDeviceReset());
        note(limit(cudaLimitStackSize)), note(cache_preference()), note(device_flags());
    });
    ALONE("the last error after a reset", {
        cudaFree(&value);
        note(cudaDeviceReset()), note(cudaGetLastError());
    });
}

static void try_faults(struct attempts *attempts)
{
    ALONE("memory calls after a fault", {
        int *device = device_zeros(), *pinned = pinned_words(0), *other;
        size_t bytes;
        append_digit<<<1, 1>>>(NULL, 1);
        note(cudaDeviceSynchronize()), note(cudaMalloc(&other, 4)), note(cudaMallocHost(&other, 4));
        note(cudaFree(device)), note(cudaFreeHost(pinned)), note(cudaFree(NULL));
        note(cudaMemGetInfo(&bytes, &bytes)), note(cudaMallocAsync(&other, 4, 0));
    });
    ALONE("the last error after a fault", {
        append_digit<<<1, 1>>>(NULL, 1);
        note(cudaDeviceSynchronize()), note(cudaGetLastError()), note(cudaPeekAtLastError());
        note(cudaDeviceSynchronize()), note(cudaPeekAtLastError()), note(cudaGetLastError());
    });
    ALONE("queries after a fault", {
        int number;
        cudaDeviceProp properties;
        append_digit<<<1, 1>>>(NULL, 1);
        note(cudaDeviceSynchronize()), note(cudaGetLastError()), note(cudaGetLastError());
        note(cudaGetDeviceCount(&number)), note(cudaGetDevice(&number)), note(cudaSetDevice(0));
        note(cudaGetDeviceProperties(&properties, 0));
    });
}

static void try_settings(struct attempts *attempts)
{
    ALONE("flags before the first use", {
        note(device_flags()), note(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
        note(device_flags()), note(cudaFree(NULL)), note(device_flags());
    });
    ALONE("flags after the first use", {
        MUST(cudaFree(NULL));
        for (unsigned flags : {0x8, 0x1, 0x3, 0x10, 0x80, 0x100, 0x0})
            note(cudaSetDeviceFlags(flags)), note(device_flags());
        note(cudaInitDevice(0, cudaDeviceScheduleYield, 0)), note(device_flags());
        note(cudaInitDevice(0, cudaDeviceScheduleSpin, cudaInitDeviceFlagsAreValid));
        note(device_flags());
    });
    ALONE("limits", {
        for (int which = cudaLimitStackSize; which <= cudaLimitMaxL2FetchGranularity; which++)
            if (which != cudaLimitPrintfFifoSize && which != cudaLimitDevRuntimeSyncDepth)
                note(limit((cudaLimit)which));
        note(cudaDeviceSetLimit(cudaLimitStackSize, 5000)), note(limit(cudaLimitStackSize));
        note(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30)), note(limit(cudaLimitStackSize));
        for (cudaLimit which : {cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize})
            note(cudaDeviceSetLimit(which, 32 << 20)), note(limit(which));
        note(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
        note(limit(cudaLimitDevRuntimePendingLaunchCount));
        note(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
        note(limit(cudaLimitMaxL2FetchGranularity));
    });
    size_t bytes;
    cudaSharedMemConfig banks;
    TRY(cudaDeviceSetLimit((cudaLimit)99, 1));
    TRY(cudaDeviceGetLimit(&bytes, (cudaLimit)99));
    TRY(cudaDeviceGetLimit(NULL, cudaLimitStackSize));
    TRY(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 1000));
    TRY(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
    TRY(cudaGetDeviceFlags(NULL));
    TRY(cudaInitDevice(absent_device(), 0, 0));
    ASK(cache_preference());
    ASK((cudaDeviceSetCacheConfig(cudaFuncCachePreferShared), cache_preference()));
    TRY(cudaDeviceSetCacheConfig((cudaFuncCache)9));
    TRY(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    ASK((cudaDeviceGetSharedMemConfig(&banks), banks));
    TRY(cudaProfilerStart());
    TRY(cudaProfilerStop());
}

static void try_queries(struct attempts *attempts)
{
    int number = -1, absent = absent_device();
    char bus[32];
    size_t bytes;
    cudaDeviceProp properties = {};
    TRY(cudaGetDeviceCount(NULL));
    TRY(cudaGetDevice(NULL));
    TRY(cudaSetDevice(absent));
    ASK((cudaSetDevice(absent), cudaGetDevice(&number), number));
    TRY(cudaGetDeviceProperties(&properties, absent));
    TRY(cudaGetDeviceProperties(&properties, -1));
    TRY(cudaGetDeviceProperties(NULL, 0));
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, absent));
    TRY(cudaDeviceGetAttribute(NULL, cudaDevAttrWarpSize, 0));
    TRY(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)0, 0));
    TRY(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, 0));
    STEPS("attributes that have no answer", {
        for (int which = 1; which <= cudaDevAttrMemSyncDomainCount; which++)
            if (cudaDeviceGetAttribute(&number, (cudaDeviceAttr)which, 0))
                note((long)which);
    });
    ASK((properties = {}, properties.major = 1, cudaChooseDevice(&number, &properties), number));
    TRY(cudaChooseDevice(&number, NULL));
    TRY(cudaSetValidDevices(&absent, 1));
    TRY(cudaSetValidDevices(NULL, 0));
    STEPS("a device by its place on the bus", {
        note(cudaDeviceGetPCIBusId(bus, sizeof bus, 0)), note((long)strlen(bus));
        note(cudaDeviceGetByPCIBusId(&number, bus)), note((long)number);
        note(cudaDeviceGetByPCIBusId(&number, "00ff:fe:1f.0"));
        note(cudaDeviceGetByPCIBusId(&number, "nowhere"));
        note(cudaDeviceGetPCIBusId(bus, 4, 0)), note(cudaDeviceGetPCIBusId(bus, sizeof bus, absent));
    });
    STEPS("free and total memory", {
        size_t before, during, after;
        void *memory;
        MUST(cudaGetDeviceProperties(&properties, 0));
        note(cudaMemGetInfo(&before, &bytes)), note(bytes == properties.totalGlobalMem);
        MUST(cudaMalloc(&memory, 64 << 20));
        note(cudaMemGetInfo(&during, NULL)), note((long)(before - during) >> 20);
        MUST(cudaFree(memory));
        note(cudaMemGetInfo(&after, &bytes)), note((long)(before - after) >> 20);
        MUST(cudaMallocHost(&memory, 16 << 20));
        note(cudaMemGetInfo(&after, &bytes)), note((long)(before - after) >> 23);
        note(cudaMemGetInfo(NULL, NULL));
    });
}

static void try_kernel_queries(struct attempts *attempts)
{
#if CUDART_VERSION >= 12040
    size_t offset, bytes;
    const char *name = "";
    int blocks;
    cudaKernel_t handle;
    STEPS("a kernel's name and parameters", {
        note(cudaFuncGetName(&name, (const void *)append_digit)), note(!!strstr(name, "12append_digitPii"));
        for (size_t index = 0; index < 2; index++) {
            note(cudaFuncGetParamInfo((const void *)append_digit, index, &offset, &bytes));
            note((long)offset), note((long)bytes);
        }
        note(cudaFuncGetParamInfo((const void *)append_digit, 2, &offset, &bytes));
    });
    STEPS("a launch through a kernel's handle", {
        int *number = device_zeros(), digit = 6;
        void *arguments[] = {&number, &digit};
        note(cudaGetKernel(&handle, (const void *)append_digit));
        note(cudaLaunchKernel((const void *)handle, 1, 1, arguments, 0, 0)), note(fetch(number));
    });
    STEPS("the shared memory that is left for some blocks", {
        note(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, use_shared, 1, 64)), note((long)bytes);
        note(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, use_shared, 8, 64));
        MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 64, bytes));
        note(blocks >= 7);
        note(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, use_shared, 0, 64));
        note(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, use_shared, 100, 64));
    });
    TRY(cudaFuncSetCacheConfig(use_shared, cudaFuncCachePreferL1));
    TRY(cudaFuncSetCacheConfig((const void *)absent_device, cudaFuncCachePreferL1));
#endif
}

static void try_peers(struct attempts *attempts)
{
    int number = -1, absent = absent_device(), host = 5;
    int *from = device_zeros(), *to = device_zeros();
    ASK((cudaDeviceCanAccessPeer(&number, 0, 0), number));
    TRY(cudaDeviceCanAccessPeer(&number, 0, 0));
    TRY(cudaDeviceCanAccessPeer(&number, 0, absent));
    TRY(cudaDeviceEnablePeerAccess(0, 0));
    TRY(cudaDeviceEnablePeerAccess(absent, 0));
    TRY(cudaDeviceDisablePeerAccess(0));
    TRY(cudaDeviceDisablePeerAccess(absent));
    TRY(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    TRY(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, absent));
    STEPS("peer copies within one device", {
        append_digit<<<1, 1>>>(from, 4);
        note(cudaMemcpyPeer(to, 0, from, 0, 4)), note(fetch(to));
        note(cudaMemcpyPeerAsync(to + 1, 0, from, 0, 4, new_stream())), note(fetch(to + 1));
    });
    TRY(cudaMemcpyPeer(to, absent, from, 0, 4));
    TRY(cudaMemcpyPeer(to, 0, from, absent, 4));
    TRY(cudaMemcpyPeer(to, 0, from, absent, 0));
    TRY(cudaMemcpyPeer(to, 0, from, 0, 4096));
    TRY(cudaMemcpyPeer(to, 0, &host, 0, 4));
    TRY(cudaMemcpyPeer(to, 0, pinned_words(0), 0, 4));
    TRY(cudaMemcpyPeer(NULL, 0, from, 0, 4));
    cudaMemcpy3DPeerParms box = {};
    box.srcPtr = make_cudaPitchedPtr(from, 16, 16, 2);
    box.dstPtr = make_cudaPitchedPtr(to, 16, 16, 2);
    box.extent = make_cudaExtent(16, 2, 2);
    TRY(cudaMemcpy3DPeer(&box));
    TRY((box.dstDevice = absent, cudaMemcpy3DPeer(&box)));
}

void run_devices(struct ledger *ledger)
{
    run_attempts(ledger, [](struct attempts *attempts) {
        try_resets(attempts);
        try_faults(attempts);
        try_settings(attempts);
        try_queries(attempts);
        try_kernel_queries(attempts);
        try_peers(attempts);
    });
}
