// Pinned, registered and managed memory, and the pools behind cudaMallocAsync.
#include "tests/conformance/steps.cuh"

#include <stdint.h>
#include <stdlib.h>

#if CUDART_VERSION >= 12020
enum { MEBIBYTE = 1 << 20, PAGE = 2 * MEBIBYTE };

static __device__ int variable;
static __managed__ int managed_variable;

static const cudaMemLocation DEVICE = {cudaMemLocationTypeDevice, 0},
                             HOST = {cudaMemLocationTypeHost, 0},
                             ABSENT = {cudaMemLocationTypeDevice, 99};

// CUDA 13 gave the plain names to the calls that take a location.
#if CUDART_VERSION < 13000
#define cudaMemAdvise cudaMemAdvise_v2
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#endif

static char *managed_pages(void)
{
    char *pages;
    MUST(cudaMallocManaged(&pages, 4 * PAGE));
    return (char *)memset(pages, 0, 4 * PAGE);
}

static char *host_pages(void)
{
    return (char *)memset(aligned_alloc(PAGE, 2 * PAGE), 0, 2 * PAGE);
}

static int *from_pool(size_t bytes = 256, cudaStream_t stream = 0)
{
    int *values;
    MUST(cudaMallocAsync(&values, bytes, stream));
    return values;
}

static void describe(Steps &note, const void *pointer)
{
    cudaPointerAttributes is = {};
    note(cudaPointerGetAttributes(&is, pointer)), note((long)is.type), note((long)is.device);
    note(is.devicePointer != NULL), note(is.hostPointer == pointer);
}

static long host_flags(void *pointer)
{
    unsigned flags;
    return cudaHostGetFlags(&flags, pointer) ? -1 : (long)flags;
}

static void try_pointers(struct attempts *attempts)
{
    char *host = host_pages();
    void *pointer;
    STEPS("a host pointer", describe(note, host));
    STEPS("a null pointer", describe(note, NULL));
    STEPS("a device pointer", describe(note, device_zeros() + 1));
    STEPS("a pointer past a device buffer", describe(note, device_zeros() + 4 * MEBIBYTE));
    STEPS("a pinned pointer", describe(note, pinned_words(0) + 1));
    STEPS("a managed pointer", describe(note, managed_pages() + 1));
    STEPS("a pointer from a pool", describe(note, from_pool()));
    STEPS("a variable", MUST(cudaGetSymbolAddress(&pointer, variable)); describe(note, pointer));
    STEPS("a managed variable", describe(note, &managed_variable));
    TRY(cudaPointerGetAttributes(NULL, host));
    TRY(cudaGetSymbolAddress(NULL, variable));
    TRY(cudaMallocPitch(&pointer, NULL, 4, 4));
    ASK((pointer = host, cudaMalloc(&pointer, (size_t)1 << 50), pointer == NULL));
    for (unsigned flags : {0, 1, 2, 3, 4})
        TRY_AS(cudaMallocManaged(&pointer, 64, flags), "cudaMallocManaged with flags %u", flags);
}

static void try_host_memory(struct attempts *attempts)
{
    void *pointer, *mapped;
    STEPS("the flags of pinned memory", {
        for (unsigned flags : {0, 1, 2, 4, 7})
            note(cudaHostAlloc(&pointer, 64, flags)), note(host_flags((char *)pointer + 1));
        note(host_flags(host_pages())), note(host_flags(device_zeros()));
        note(host_flags(managed_pages()));
    });
    TRY(cudaHostAlloc(&pointer, 64, 0x100));
    TRY(cudaHostGetDevicePointer(&mapped, pinned_words(0), 1));
    TRY(cudaHostGetDevicePointer(NULL, pinned_words(0), 0));
    TRY(cudaHostGetDevicePointer(&mapped, managed_pages(), 0));
    TRY(cudaHostGetDevicePointer(&mapped, device_zeros(), 0));
    TRY(cudaFreeHost(managed_pages()));
    TRY(cudaFreeHost(pinned_words(0) + 1));
    STEPS("mapped memory", {
        int *pinned = pinned_words(2);
        note(cudaHostGetDevicePointer(&mapped, pinned + 1, 0)), note(mapped == pinned + 1);
        append_digit<<<1, 1>>>((int *)mapped, 5);
        note(cudaDeviceSynchronize()), note((long)pinned[1]);
    });
    STEPS("registered memory", {
        int *host = (int *)host_pages() + 3;
        note(cudaHostRegister(host, 100, cudaHostRegisterMapped)), note(host_flags(host));
        describe(note, host + 1);
        note(cudaHostGetDevicePointer(&mapped, host + 1, 0));
        append_digit<<<1, 1>>>((int *)mapped, 5);
        note(cudaDeviceSynchronize()), note((long)host[1]), note(cudaFreeHost(host));
        note(cudaHostUnregister(host + 1)), note(cudaHostUnregister(host));
        note(cudaHostUnregister(host)), note(cudaHostGetDevicePointer(&mapped, host, 0));
    });
    STEPS("registered ranges that meet", {
        char *host = host_pages();
        note(cudaHostRegister(host + 200, 100, 0)), note(cudaHostRegister(host + 200, 100, 0));
        note(cudaHostRegister(host + 250, 100, 0)), note(cudaHostRegister(host + 150, 100, 0));
        note(cudaHostRegister(host + 300, 100, 0)), note(cudaHostRegister(host + 100, 100, 0));
    });
    STEPS("a copy that leaves a registered range", {
        char *host = host_pages();
        MUST(cudaHostRegister(host + 64, 64, 0));
        note(cudaMemcpy(device_zeros(), host + 64, 128, cudaMemcpyHostToDevice));
        note(cudaMemcpy(device_zeros(), host, 256, cudaMemcpyHostToDevice));
    });
    TRY(cudaHostRegister(NULL, 64, 0));
    TRY(cudaHostRegister(host_pages(), 0, 0));
    TRY(cudaHostRegister(host_pages(), 64, 0x100));
    TRY(cudaHostRegister(pinned_words(0), 64, 0));
    TRY(cudaHostRegister(managed_pages(), 64, 0));
    TRY(cudaHostRegister(device_zeros(), 64, 0));
    TRY(cudaHostUnregister(pinned_words(0)));
    TRY(cudaHostUnregister(NULL));
}

static void describe_range(Steps &note, const char *start, size_t bytes)
{
    for (int which = cudaMemRangeAttributeReadMostly;
         which <= cudaMemRangeAttributeLastPrefetchLocationId; which++) {
        int value = 77;
        MUST(cudaMemRangeGetAttribute(&value, 4, (cudaMemRangeAttribute)which, start, bytes));
        note((long)value);
    }
}

static void try_advice(struct attempts *attempts)
{
    char *pages = managed_pages();
    int values[3] = {};
    STEPS("managed memory with no advice", describe_range(note, pages, PAGE));
    for (cudaMemLocation where : {DEVICE, HOST}) {
        STEPS(where.type == HOST.type ? "advice for the host" : "advice for a device", {
            char *advised = managed_pages();
            note(cudaMemPrefetchAsync(advised, 2 * PAGE, where, 0, 0));
            for (int advice : {1, 3, 5})
                note(cudaMemAdvise(advised, 2 * PAGE, (cudaMemoryAdvise)advice, where));
            describe_range(note, advised + PAGE, PAGE);
            describe_range(note, advised + PAGE, 2 * PAGE);
            for (int advice : {2, 4, 6})
                note(cudaMemAdvise(advised, 2 * PAGE, (cudaMemoryAdvise)advice, where));
            describe_range(note, advised, PAGE);
        });
    }
    STEPS("who will access a range", {
        MUST(cudaMemAdvise(pages, 8, cudaMemAdviseSetAccessedBy, DEVICE));
        MUST(cudaMemAdvise(pages, 8, cudaMemAdviseSetAccessedBy, HOST));
        note(cudaMemRangeGetAttribute(values, 12, cudaMemRangeAttributeAccessedBy, pages, 16));
        for (int value : values)
            note((long)value);
    });
    TRY(cudaMemRangeGetAttribute(values, 8, cudaMemRangeAttributeReadMostly, pages, 8));
    TRY(cudaMemRangeGetAttribute(values, 4, (cudaMemRangeAttribute)99, pages, 8));
    TRY(cudaMemRangeGetAttribute(values, 4, cudaMemRangeAttributeReadMostly, device_zeros(), 8));
    TRY(cudaMemAdvise(pages, 8, cudaMemAdviseSetReadMostly, ABSENT));
    TRY(cudaMemAdvise(pages, 8, cudaMemAdviseSetPreferredLocation, ABSENT));
    TRY(cudaMemAdvise(pages, 8, cudaMemAdviseUnsetPreferredLocation, ABSENT));
    TRY(cudaMemAdvise(pages, 8, cudaMemAdviseSetAccessedBy, ABSENT));
    TRY(cudaMemAdvise(pages, 8, (cudaMemoryAdvise)99, DEVICE));
    TRY(cudaMemAdvise(pages, 0, cudaMemAdviseSetReadMostly, DEVICE));
    TRY(cudaMemAdvise(pages, 4 * PAGE + 1, cudaMemAdviseSetReadMostly, DEVICE));
    TRY(cudaMemAdvise(device_zeros(), 8, cudaMemAdviseSetReadMostly, DEVICE));
    TRY(cudaMemPrefetchAsync(pages, 8, ABSENT, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 8, {cudaMemLocationTypeDevice, -1}, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 8, {cudaMemLocationTypeInvalid, 0}, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 8, {cudaMemLocationTypeHost, -1}, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 8, {cudaMemLocationTypeHostNumaCurrent, 0}, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 8, DEVICE, 1, 0));
    TRY(cudaMemPrefetchAsync(pages, 0, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 4 * PAGE + 1, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(pages, 64 * MEBIBYTE, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(NULL, 8, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(device_zeros(), 8, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(pinned_words(0), 8, DEVICE, 0, 0));
    TRY(cudaMemPrefetchAsync(&managed_variable, 4, DEVICE, 0, 0));
    STEPS("a prefetch in a capture", {
        cudaStream_t stream = new_stream();
        cudaGraph_t graph = NULL;
        MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        note(cudaMemPrefetchAsync(pages, 8, DEVICE, 0, stream));
        note(cudaStreamEndCapture(stream, &graph)), note(node_count(graph));
    });
    TRY(cudaStreamAttachMemAsync(new_stream(), pages, 0, cudaMemAttachSingle));
    TRY(cudaStreamAttachMemAsync(0, pages, 0, cudaMemAttachSingle));
    TRY(cudaStreamAttachMemAsync(0, pages, 4 * PAGE, cudaMemAttachHost));
    TRY(cudaStreamAttachMemAsync(0, pages, 8, cudaMemAttachGlobal));
    TRY(cudaStreamAttachMemAsync(0, pages + 8, 0, cudaMemAttachGlobal));
    TRY(cudaStreamAttachMemAsync(0, pages, 0, 0));
    TRY(cudaStreamAttachMemAsync(0, device_zeros(), 0, cudaMemAttachGlobal));
}

static void try_batches(struct attempts *attempts)
{
#if CUDART_VERSION >= 13000
    cudaStream_t stream = new_stream();
    size_t bytes[] = {8, 4}, starts[] = {0, 1};
    int *device = device_zeros(), *pinned = pinned_words(5);
    void *to[] = {device, device + 4}, *from[] = {pinned, pinned + 9};
    cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderStream};
    STEPS("a batch of copies", {
        note(cudaMemcpyBatchAsync(to, from, bytes, 2, &order, starts, 1, stream));
        note(fetch(device + 1)), note(fetch(device + 4)), note(fetch(device + 5));
    });
    TRY(cudaMemcpyBatchAsync(to, from, bytes, 2, &order, starts, 1, 0));
    TRY(cudaMemcpyBatchAsync(to, from, bytes, 2, &order, starts + 1, 1, stream));
#endif
}

static cudaError_t create_pool(cudaMemPool_t *pool, cudaMemLocation where, size_t most = 0)
{
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, where};
    properties.maxSize = most;
    return cudaMemPoolCreate(pool, &properties);
}

static void describe_pool(Steps &note, cudaMemPool_t pool)
{
    for (int which = cudaMemPoolAttrReservedMemCurrent; which <= cudaMemPoolAttrUsedMemHigh; which++) {
        uint64_t bytes;
        MUST(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)which, &bytes));
        note((long)bytes);
    }
}

static void try_pool_sizes(struct attempts *attempts)
{
    cudaMemPool_t pool;
    void *small, *large;
    uint64_t all = UINT64_MAX, zero = 0;
    STEPS("what a pool holds", {
        note(create_pool(&pool, DEVICE)), describe_pool(note, pool);
        note(cudaMallocFromPoolAsync(&small, 1000, pool, 0)), describe_pool(note, pool);
        note(cudaMallocFromPoolAsync(&large, 40 * MEBIBYTE, pool, 0)), describe_pool(note, pool);
        note(cudaFreeAsync(large, 0)), note(cudaFreeAsync(small, 0)), describe_pool(note, pool);
        note(cudaStreamSynchronize(0)), describe_pool(note, pool);
    });
    STEPS("a pool that keeps its memory", {
        MUST(create_pool(&pool, DEVICE));
        note(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
        MUST(cudaMallocFromPoolAsync(&small, 1024, pool, 0));
        note(cudaFreeAsync(small, 0)), note(cudaDeviceSynchronize()), describe_pool(note, pool);
        note(cudaMemPoolTrimTo(pool, 0)), describe_pool(note, pool);
        for (cudaMemPoolAttr mark : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemHigh})
            note(cudaMemPoolSetAttribute(pool, mark, &zero));
        describe_pool(note, pool);
        note(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &all));
        note(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
    });
    STEPS("a pool with a largest size", {
        note(create_pool(&pool, DEVICE, 64 * MEBIBYTE));
        note(cudaMallocFromPoolAsync(&large, 40 * MEBIBYTE, pool, 0));
        note(cudaMallocFromPoolAsync(&small, 40 * MEBIBYTE, pool, 0));
    });
}

static void try_pools(struct attempts *attempts)
{
    cudaMemPool_t usual, pool, current;
    cudaMemLocation where = DEVICE;
    cudaMemAccessFlags access;
    int *number, setting = 0;
    MUST(cudaDeviceGetDefaultMemPool(&usual, 0));
    STEPS("the current pool", {
        MUST(create_pool(&pool, DEVICE));
        note(cudaDeviceGetMemPool(&current, 0)), note(current == usual);
        note(cudaDeviceSetMemPool(0, pool));
        note(cudaDeviceGetMemPool(&current, 0)), note(current == pool);
        number = from_pool(512), describe_pool(note, pool);
        note(cudaMemPoolDestroy(pool));
        note(cudaDeviceGetMemPool(&current, 0)), note(current == usual);
        note(cudaMemset(number, 0, 4)), append_digit<<<1, 1>>>(number, 8), note(fetch(number));
        note(cudaFreeAsync(number, 0));
    });
    STEPS("a pool's policies", {
        MUST(create_pool(&pool, DEVICE));
        note(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &setting));
        for (int which : {1, 2, 3})
            note(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)which, &setting)), note((long)setting);
        note(cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)99, &setting));
        note(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, NULL));
    });
    STEPS("who may use a pool", {
        note(cudaMemPoolGetAccess(&access, usual, &where)), note((long)access);
        for (cudaMemAccessDesc wish : {cudaMemAccessDesc{DEVICE, cudaMemAccessFlagsProtReadWrite},
                                       cudaMemAccessDesc{DEVICE, cudaMemAccessFlagsProtNone},
                                       cudaMemAccessDesc{ABSENT, cudaMemAccessFlagsProtReadWrite}})
            note(cudaMemPoolSetAccess(usual, &wish, 1));
    });
    TRY(cudaMemPoolDestroy(usual));
    TRY(cudaMemPoolDestroy(NULL));
    TRY(cudaMemPoolTrimTo(NULL, 0));
    TRY(cudaDeviceSetMemPool(0, NULL));
    TRY(cudaDeviceGetDefaultMemPool(&pool, 99));
    TRY(create_pool(&pool, ABSENT));
    TRY(create_pool(&pool, {cudaMemLocationTypeInvalid, 0}));
    TRY(cudaMallocFromPoolAsync((void **)&number, 4, NULL, 0));
    TRY(cudaMallocAsync((void **)NULL, 4, 0));
    TRY(cudaMallocAsync(&number, (size_t)1 << 50, 0));
    TRY(cudaFree(from_pool()));
    TRY(cudaFreeAsync(NULL, 0));
    TRY(cudaFreeAsync(from_pool() + 1, 0));
    TRY(cudaFreeAsync(&setting, 0));
    TRY(cudaFreeAsync(pinned_words(0), 0));
    TRY(cudaFreeAsync(managed_pages(), 0));
    TRY((number = from_pool(), cudaFreeAsync(number, 0), cudaFreeAsync(number, 0)));
    STEPS("pool memory passes from stream to stream", {
        cudaStream_t first = new_stream(cudaStreamNonBlocking), second = new_stream(cudaStreamNonBlocking);
        cudaEvent_t ready = new_event();
        int result = 0;
        MUST(cudaMemsetAsync(number = from_pool(4, first), 0, 4, first));
        MUST(cudaEventRecord(ready, first));
        MUST(cudaStreamWaitEvent(second, ready));
        append_digit<<<1, 1, 0, second>>>(number, 3);
        note(cudaMemcpyAsync(&result, number, 4, cudaMemcpyDefault, second));
        note(cudaFreeAsync(number, second)), note(cudaStreamSynchronize(second)), note((long)result);
    });
}

void run_memory(struct ledger *ledger)
{
    run_attempts(ledger, [](struct attempts *attempts) {
        try_pointers(attempts);
        try_host_memory(attempts);
        try_advice(attempts);
        try_pool_sizes(attempts);
        try_pools(attempts);
        try_batches(attempts);
    });
}
#else
void run_memory(struct ledger *)
{
}
#endif
