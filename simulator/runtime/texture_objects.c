// What texture and surface objects share: handles, queries and their end. And surfaces, which are
// little more than that.
#include "simulator/runtime/arrays.h"

#include <stdlib.h>
#include <string.h>

#include "simulator/runtime/host_bounds.h"

uint64_t keep_texture_object(struct simulator *simulator, const struct texture_object *object)
{
    struct texture_object *kept = allocate(1, sizeof *kept);
    *kept = *object;
    ARRAY_PUSH(simulator->program.textures, &kept->texture);
    return simulator->program.textures.count;
}

// CUDA's manual asks for the flag, and older cards refuse the call without it. An H100 does not.
static void warn_of_missing_flag(struct simulator *simulator, const struct cudaArray *array)
{
    const struct label *label = array->region->label;
    if (!is_new_cause(&simulator->reporter, FINDING_API_ERROR, (uintptr_t)label->allocated_at,
                      cudaArraySurfaceLoadStore))
        return;
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    finding.severity = SEVERITY_WARNING;
    SET_TEXT(finding.message, "a surface is made of %s, which lacks cudaArraySurfaceLoadStore",
             buffer_words(&finding, label).text);
    SET_TEXT(finding.places[finding.place_count - 1].note, "it is allocated here");
    SET_TEXT(finding.hint, "pass that flag as the last argument when you allocate the array. CUDA "
                           "requires it, although some cards do without.");
    send_finding(&finding);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                    const struct cudaResourceDesc *resource)
{
    static const char call[] = "cudaCreateSurfaceObject";
    ENTER_RUNTIME(simulator);
    if (!handle || !resource)
        return refuse(simulator, cudaErrorInvalidValue, "", "%s is given a null pointer", call);
    if (resource->resType != cudaResourceTypeArray)
        return refuse(simulator, cudaErrorInvalidValue,
                      "make one with cudaMallocArray and the flag cudaArraySurfaceLoadStore, or "
                      "take one from a mipmap with cudaGetMipmappedArrayLevel.",
                      "%s is given a resource that is not cudaResourceTypeArray", call);
    const struct cudaArray *array = find_array(simulator, call, resource->res.array.array);
    if (!array)
        return simulator->last_error;
    if (!(array->flags & cudaArraySurfaceLoadStore))
        warn_of_missing_flag(simulator, array);

    struct texture_object object = {.texture.is_surface = true, .resource = *resource};
    struct sampler *sampler = &object.texture.sampler;
    describe_levels(&array, 1, &object.texture);
    // Unlike a texture, a surface of one dimension is a line, and a cube's faces are layers.
    if (!is_volume(array)) {
        sampler->geometry = array->height ? GEOMETRY_PLANE : GEOMETRY_LINE;
        sampler->layers = (uint32_t)array_slices(array);
    }
    check_handle_place(simulator, __func__, handle);
    *handle = keep_texture_object(simulator, &object);
    return cudaSuccess;
}

// Returns NULL, having refused the call.
static struct texture_object *find_object(struct simulator *simulator, const char *call,
                                          uint64_t handle)
{
    if (handle - 1 < simulator->program.textures.count)
        return (struct texture_object *)simulator->program.textures.items[handle - 1];
    refuse(simulator, cudaErrorInvalidValue,
           "pass what cudaCreateTextureObject or cudaCreateSurfaceObject gave you.",
           "%s is given something that is not a texture or surface object", call);
    return NULL;
}

static cudaError_t destroy(const char *call, uint64_t handle)
{
    ENTER_RUNTIME(simulator);
    if (!handle)
        return cudaSuccess;
    struct texture_object *object = find_object(simulator, call, handle);
    if (!object)
        return simulator->last_error;
    // Old code binds a reference anew for each launch, so nothing of its own may stay behind.
    static struct texture_object destroyed[] = {
        {.texture.is_destroyed = true}, {.texture = {.is_surface = true, .is_destroyed = true}}};
    simulator->program.textures.items[handle - 1] = &destroyed[object->texture.is_surface].texture;
    if (!object->texture.is_destroyed)
        free(object);
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle)
{
    return destroy("cudaDestroyTextureObject", handle);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle)
{
    return destroy("cudaDestroySurfaceObject", handle);
}

// Copies one field of struct texture_object.
static cudaError_t query(const char *call, uint64_t handle, void *to, size_t offset, size_t bytes)
{
    ENTER_RUNTIME(simulator);
    if (!to)
        return refuse(simulator, cudaErrorInvalidResourceHandle, "", "%s is given a null pointer",
                      call);
    const struct texture_object *object = find_object(simulator, call, handle);
    if (!object)
        return simulator->last_error;
    memcpy(to, (const char *)object + offset, bytes);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t handle)
{
    return query("cudaGetTextureObjectResourceDesc", handle, resource,
                 offsetof(struct texture_object, resource), sizeof *resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *description,
                                            cudaTextureObject_t handle)
{
    return query("cudaGetTextureObjectTextureDesc", handle, description,
                 offsetof(struct texture_object, description), sizeof *description);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *view,
                                                 cudaTextureObject_t handle)
{
    return query("cudaGetTextureObjectResourceViewDesc", handle, view,
                 offsetof(struct texture_object, view), sizeof *view);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t handle)
{
    return query("cudaGetSurfaceObjectResourceDesc", handle, resource,
                 offsetof(struct texture_object, resource), sizeof *resource);
}
