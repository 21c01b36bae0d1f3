// Memory pools: making them, choosing one for a device, and their settings and accounts.
#include "simulator/runtime/runtime.h"

// What a pool takes from its device at a time.
enum { RESERVATION_BYTES = 32 << 20 };

static struct memory_pool *new_pool(struct simulator *simulator, int device, uint64_t capacity)
{
    struct memory_pool *pool = allocate(1, sizeof *pool);
    *pool = (struct memory_pool){.handle = handle_create(&simulator->devices.pools, pool),
                                 .device = device,
                                 .reuses = {true, true, true},
                                 .capacity = round_up(capacity, RESERVATION_BYTES)};
    pool->may_read[device] = pool->may_write[device] = true;
    return pool;
}

static void set_level(struct pool_level *level, uint64_t bytes)
{
    *level = (struct pool_level){bytes, larger(level->most_bytes, bytes)};
}

void pool_take(struct memory_pool *pool, uint64_t bytes)
{
    set_level(&pool->used, pool->used.bytes + bytes);
    set_level(&pool->reserved,
              larger(pool->reserved.bytes, round_up(pool->used.bytes, RESERVATION_BYTES)));
}

static void trim(struct memory_pool *pool, uint64_t kept_bytes)
{
    if (kept_bytes < pool->reserved.bytes)
        pool->reserved.bytes = round_up(larger(kept_bytes, pool->used.bytes), RESERVATION_BYTES);
}

static void on_host_wait(void *state, const void *clock)
{
    (void)clock;
    const struct handles *pools = state;
    for (uint32_t i = 0; i < pools->slots.count; i++) {
        struct memory_pool *pool = pools->slots.items[i].object;
        if (pool)
            trim(pool, pool->release_threshold);
    }
}

void pools_start(struct simulator *simulator)
{
    for (int number = 0; number < MAX_DEVICES; number++) {
        struct device *device = &simulator->devices.each[number];
        device->current_pool = device->default_pool = new_pool(simulator, number, 0);
    }
    events_listen(&simulator->events, EVENT_HOST_WAIT, on_host_wait, &simulator->devices.pools);
}

struct memory_pool *find_pool(struct simulator *simulator, cudaMemPool_t handle, const char *call)
{
    struct memory_pool *pool = handle_find(&simulator->devices.pools, handle);
    if (!pool)
        refuse(simulator, cudaErrorInvalidValue,
               "use a pool between its cudaMemPoolCreate and its cudaMemPoolDestroy.",
               "%s is given a pool that does not exist", call);
    return pool;
}

static cudaError_t check_location(struct simulator *simulator, const char *call,
                                  const struct cudaMemLocation *location)
{
    if (!location || location->type == cudaMemLocationTypeInvalid)
        return refuse(simulator, cudaErrorInvalidValue,
                      "set its type to cudaMemLocationTypeDevice, and its id to the device.",
                      "%s is given no location", call);
    if (location->type != cudaMemLocationTypeDevice)
        return refuse_unsupported(simulator, "memory pools on the host");
    return check_device(call, location->id);
}

static cudaError_t check_kind(struct simulator *simulator, const char *call,
                              const struct cudaMemLocation *location,
                              enum cudaMemAllocationType type)
{
    if (type == cudaMemAllocationTypeInvalid)
        return refuse(simulator, cudaErrorInvalidValue, "set it to cudaMemAllocationTypePinned.",
                      "%s is given no type of allocation", call);
    if (type != cudaMemAllocationTypePinned)
        return refuse_unsupported(simulator, "pools of managed memory");
    if (location && location->type == cudaMemLocationTypeDevice)
        return check_device_as(cudaErrorInvalidValue, call, location->id);
    return check_location(simulator, call, location);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *handle, const struct cudaMemPoolProps *properties)
{
    ENTER_RUNTIME(simulator);
    if (!handle || !properties)
        return refuse_null(simulator, __func__);
    if (check_kind(simulator, __func__, &properties->location, properties->allocType))
        return simulator->last_error;
#if CUDART_VERSION >= 12020
    size_t limit = properties->maxSize;
#else
    size_t limit = 0;
#endif
    *handle = new_pool(simulator, properties->location.id, limit)->handle;
    return cudaSuccess;
}

// Only its handle goes, since what it has given out stays valid.
cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle)
{
    ENTER_RUNTIME(simulator);
    const struct memory_pool *pool = find_pool(simulator, handle, __func__);
    if (!pool)
        return simulator->last_error;
    struct device *device = &simulator->devices.each[pool->device];
    if (pool == device->default_pool)
        return refuse(simulator, cudaErrorInvalidValue, "destroy only the pools that you create.",
                      "%s is given a device's default pool", __func__);
    if (pool == device->current_pool)
        device->current_pool = device->default_pool;
    handle_destroy(&simulator->devices.pools, handle);
    return cudaSuccess;
}

static cudaError_t give_pool(const char *call, cudaMemPool_t *handle, int number, bool is_default)
{
    ENTER_RUNTIME(simulator);
    if (!handle)
        return refuse_null(simulator, call);
    if (check_device(call, number))
        return simulator->last_error;
    const struct device *device = &simulator->devices.each[number];
    *handle = (is_default ? device->default_pool : device->current_pool)->handle;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *handle, int device)
{
    return give_pool(__func__, handle, device, true);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *handle, int device)
{
    return give_pool(__func__, handle, device, false);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t handle)
{
    ENTER_RUNTIME(simulator);
    struct memory_pool *pool = find_pool(simulator, handle, __func__);
    if (!pool || check_device(__func__, device))
        return simulator->last_error;
    if (pool->device != device)
        return refuse(simulator, cudaErrorInvalidValue, "",
                      "%s is given device %d and a pool of device %d", __func__, device,
                      pool->device);
    simulator->devices.each[device].current_pool = pool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t kept_bytes)
{
    ENTER_RUNTIME(simulator);
    struct memory_pool *pool = find_pool(simulator, handle, __func__);
    if (!pool)
        return simulator->last_error;
    trim(pool, kept_bytes);
    return cudaSuccess;
}

struct field {
    void *place; // NULL if the call has been refused
    size_t bytes;
};

static struct field find_field(struct simulator *simulator, const char *call, cudaMemPool_t handle,
                               enum cudaMemPoolAttr which, const void *value)
{
    struct memory_pool *pool = find_pool(simulator, handle, call);
    if (!pool)
        return (struct field){0};
    if (!value || which < cudaMemPoolReuseFollowEventDependencies ||
        which > cudaMemPoolAttrUsedMemHigh) {
        refuse(simulator, cudaErrorInvalidValue, "",
               "%s is given a null pointer or an unknown attribute", call);
        return (struct field){0};
    }
    if (which < cudaMemPoolAttrReleaseThreshold)
        return (struct field){&pool->reuses[which - cudaMemPoolReuseFollowEventDependencies],
                              sizeof(int)};
    uint64_t *sizes[] = {&pool->release_threshold, &pool->reserved.bytes,
                         &pool->reserved.most_bytes, &pool->used.bytes, &pool->used.most_bytes};
    return (struct field){sizes[which - cudaMemPoolAttrReleaseThreshold], sizeof(uint64_t)};
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr which, void *value)
{
    ENTER_RUNTIME(simulator);
    struct field field = find_field(simulator, __func__, handle, which, value);
    if (!field.place)
        return simulator->last_error;
    memcpy(value, field.place, field.bytes);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr which, void *value)
{
    ENTER_RUNTIME(simulator);
    struct field field = find_field(simulator, __func__, handle, which, value);
    if (!field.place)
        return simulator->last_error;
    bool is_mark = which == cudaMemPoolAttrReservedMemHigh || which == cudaMemPoolAttrUsedMemHigh;
    if (which > cudaMemPoolAttrReleaseThreshold && (!is_mark || *(const uint64_t *)value))
        return refuse(simulator, cudaErrorInvalidValue, "a high-water mark can be set to 0.",
                      "%s cannot change what a pool holds", __func__);
    memcpy(field.place, value, field.bytes);
    struct memory_pool *pool = find_pool(simulator, handle, __func__);
    pool_take(pool, 0); // a mark starts again from what is held now
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const struct cudaMemAccessDesc *wishes,
                                 size_t count)
{
    ENTER_RUNTIME(simulator);
    struct memory_pool *pool = find_pool(simulator, handle, __func__);
    if (!pool)
        return simulator->last_error;
    for (size_t i = 0; i < count; i++) {
        if (check_location(simulator, __func__, wishes ? &wishes[i].location : NULL) || !wishes)
            return simulator->last_error;
        int device = wishes[i].location.id;
        if (device == pool->device && wishes[i].flags != cudaMemAccessFlagsProtReadWrite)
            return refuse(simulator, cudaErrorInvalidDevice, "",
                          "%s cannot close a pool to its own device", __func__);
        pool->may_read[device] = wishes[i].flags != cudaMemAccessFlagsProtNone;
        pool->may_write[device] = wishes[i].flags == cudaMemAccessFlagsProtReadWrite;
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t handle,
                                 struct cudaMemLocation *location)
{
    ENTER_RUNTIME(simulator);
    const struct memory_pool *pool = find_pool(simulator, handle, __func__);
    if (!flags || !location)
        return refuse_null(simulator, __func__);
    if (!pool || check_location(simulator, __func__, location))
        return simulator->last_error;
    *flags = pool->may_read[location->id] ? cudaMemAccessFlagsProtRead : cudaMemAccessFlagsProtNone;
    if (pool->may_write[location->id])
        *flags = cudaMemAccessFlagsProtReadWrite;
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type)
{
    ENTER_RUNTIME(simulator);
    return check_kind(simulator, __func__, location, type)
               ? simulator->last_error
               : give_pool(__func__, handle, location->id, true);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type)
{
    ENTER_RUNTIME(simulator);
    return check_kind(simulator, __func__, location, type)
               ? simulator->last_error
               : give_pool(__func__, handle, location->id, false);
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
                              cudaMemPool_t handle)
{
    ENTER_RUNTIME(simulator);
    return check_kind(simulator, __func__, location, type)
               ? simulator->last_error
               : cudaDeviceSetMemPool(location->id, handle);
}
#endif
