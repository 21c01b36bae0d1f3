// What a program can set for a device. Apart from the limits of the heap, the stack, printf's
// buffer and pending launches, it only tunes a real GPU, and is kept to be read back.
#include <inttypes.h>

#include "simulator/runtime/runtime.h"

enum { STACK_ALIGNMENT = 16, MAX_L2_FETCH_BYTES = 128 };

struct device_settings usual_settings(void)
{
    return (struct device_settings){.limits = {[cudaLimitStackSize] = 1024,
                                               [cudaLimitPrintfFifoSize] = 4 << 20,
                                               [cudaLimitMallocHeapSize] = 8 << 20,
                                               [cudaLimitDevRuntimeSyncDepth] = 2,
                                               [cudaLimitDevRuntimePendingLaunchCount] = 2048,
                                               [cudaLimitMaxL2FetchGranularity] = 64}};
}

static struct device_settings *current_settings(struct simulator *simulator)
{
    return &simulator->devices.each[this_thread()->device].settings;
}

uint64_t running_limit(const struct simulator *simulator, enum cudaLimit limit)
{
    return simulator->devices.each[simulator->streams.operation.device].settings.limits[limit];
}

void settle_limits(struct simulator *simulator, const struct kernel *kernel,
                   const struct place *launch)
{
    struct device_settings *settings =
        &simulator->devices.each[simulator->streams.operation.device].settings;
    if (kernel->uses_heap)
        settings->fixed_by[cudaLimitMallocHeapSize] = launch;
    if (kernel->uses_printf)
        settings->fixed_by[cudaLimitPrintfFifoSize] = launch;
    settings->limits[cudaLimitStackSize] =
        larger(settings->limits[cudaLimitStackSize],
               round_up(kernel->function->resources.frame_bytes, STACK_ALIGNMENT));
}

// A GPU may empty the buffer in good time, so this is a warning.
void check_printed_bytes(struct simulator *simulator, const struct place *launch)
{
    uint64_t limit = running_limit(simulator, cudaLimitPrintfFifoSize);
    const struct machine *machine = &simulator->machine;
    if (!machine->is_program || machine->bytes_shown_early + machine->printed_bytes <= limit)
        return;
    struct finding_record finding = new_finding(FINDING_API_ERROR);
    finding_add_place(&finding, launch, "the buffer fills up in this launch");
    SET_TEXT(finding.message,
             "kernels print more than the %" PRIu64
             " bytes of printf's buffer before the host waits, so a GPU may lose some of it",
             limit);
    SET_TEXT(finding.hint, "print less, or make the buffer larger before the first launch: "
                           "cudaDeviceSetLimit(cudaLimitPrintfFifoSize, bytes).");
    warn_once(simulator, &finding);
}

static cudaError_t set_flags(const char *call, int device, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    if (flags & ~cudaDeviceMask || __builtin_popcount(flags & cudaDeviceScheduleMask) > 1)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s is given unknown flags, or two ways to wait", call);
    simulator->devices.each[device].settings.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return set_flags(__func__, this_thread()->device, flags);
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    cudaError_t error = check_device(__func__, device);
    return error || !(flags & cudaInitDeviceFlagsAreValid)
               ? error
               : set_flags(__func__, device, device_flags);
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    ENTER_RUNTIME(simulator);
    return answer(__func__, (int *)flags,
                  (int)(current_settings(simulator)->flags | cudaDeviceMapHost));
}

static cudaError_t check_limit(struct simulator *simulator, const char *call, enum cudaLimit limit)
{
    if ((unsigned)limit < LIMIT_COUNT)
        return cudaSuccess;
    return refuse(simulator, cudaErrorInvalidValue, "", "%s is given an unknown limit", call);
}

// The driver takes a value as a wish.
static size_t granted(enum cudaLimit limit, size_t value)
{
    static const struct {
        size_t least, multiple;
    } rules[LIMIT_COUNT] = {
        [cudaLimitStackSize] = {0, STACK_ALIGNMENT},
        [cudaLimitPrintfFifoSize] = {512 << 10, 256},
        [cudaLimitMallocHeapSize] = {4 << 20, 64 << 10},
        [cudaLimitDevRuntimePendingLaunchCount] = {32, 1},
    };
    // Not below `value`, even if rounding it overflows.
    return larger(larger(value, rules[limit].least),
                  round_up(value, larger(rules[limit].multiple, 1)));
}

static cudaError_t refuse_late_limit(struct simulator *simulator, enum cudaLimit limit,
                                     const struct place *launch)
{
    bool is_heap = limit == cudaLimitMallocHeapSize;
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    finding_add_place(&finding, launch, "this kernel uses %s", is_heap ? "the heap" : "printf");
    SET_TEXT(finding.message,
             "cudaDeviceSetLimit cannot set the size of %s after a kernel that uses it",
             is_heap ? "the heap" : "printf's buffer");
    SET_TEXT(finding.hint, "set it once, before the first launch.");
    return refuse_with(simulator, cudaErrorInvalidValue, &finding);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    ENTER_RUNTIME(simulator);
    if (check_limit(simulator, __func__, limit))
        return simulator->last_error;
    size_t most = limit == cudaLimitMaxL2FetchGranularity ? MAX_L2_FETCH_BYTES : MAX_STACK_BYTES;
    if ((limit == cudaLimitStackSize || limit == cudaLimitMaxL2FetchGranularity) && value > most)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s asks for %zu bytes, and no GPU allows more than %zu", __func__, value,
                      most);
    struct device_settings *settings = current_settings(simulator);
    if (settings->fixed_by[limit])
        return refuse_late_limit(simulator, limit, settings->fixed_by[limit]);
    // An H200 waits before it changes the stack, and does not for the heap.
    if (limit != cudaLimitMallocHeapSize)
        wait_for_device(simulator, this_thread()->device);
    settings->limits[limit] = granted(limit, value);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    ENTER_RUNTIME(simulator);
    if (!value)
        return refuse_null(simulator, __func__);
    if (check_limit(simulator, __func__, limit))
        return simulator->last_error;
    *value = current_settings(simulator)->limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
    ENTER_RUNTIME(simulator);
    if ((unsigned)preference > cudaFuncCachePreferEqual)
        return refuse(simulator, cudaErrorInvalidValue, "", "%s is given an unknown preference",
                      __func__);
    current_settings(simulator)->cache_preference = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
    ENTER_RUNTIME(simulator);
    return answer(__func__, (int *)preference, (int)current_settings(simulator)->cache_preference);
}

// Since Maxwell, a bank has four bytes whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks)
{
    (void)banks;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    return answer(__func__, (int *)banks, cudaSharedMemBankSizeFourByte);
}

// There is no such cache, and no profiler to tell.
cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}
