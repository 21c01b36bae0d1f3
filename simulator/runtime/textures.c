// cudaCreateTextureObject. As on a GPU, it checks a texture's format and alignment, but not that it
// fits its memory: that shows when a kernel reads it.
#include "simulator/runtime/arrays.h"

#include <string.h>

#include "simulator/runtime/host_bounds.h"

static const char CALL[] = "cudaCreateTextureObject";

static cudaError_t use_view(struct simulator *simulator, struct texture *texture,
                            const struct cudaResourceViewDesc *view)
{
    // The formats come in threes, with 1, 2 and 4 channels.
    static const struct texel_format formats[] = {{CHANNEL_UNSIGNED, 1, 1}, {CHANNEL_SIGNED, 1, 1},
                                                  {CHANNEL_UNSIGNED, 1, 2}, {CHANNEL_SIGNED, 1, 2},
                                                  {CHANNEL_UNSIGNED, 1, 4}, {CHANNEL_SIGNED, 1, 4},
                                                  {CHANNEL_FLOAT, 1, 2},    {CHANNEL_FLOAT, 1, 4}};
    if (view->format > cudaResViewFormatFloat4)
        return refuse_unsupported(simulator, "compressed texture formats");
    struct texel_format format = {0};
    if (view->format != cudaResViewFormatNone) {
        format = formats[(view->format - 1) / 3];
        format.channels <<= (view->format - 1) % 3;
    }
    struct sampler *sampler = &texture->sampler;
    if (texel_bytes(format) != texel_bytes(sampler->format) || view->width != sampler->size[0] ||
        larger(view->height, 1) != sampler->size[1] ||
        view->firstMipmapLevel > smaller(view->lastMipmapLevel, sampler->levels - 1) ||
        view->firstLayer > smaller(view->lastLayer, sampler->layers - 1))
        return refuse(simulator, cudaErrorInvalidValue,
                      "a view has the size of its array and texels of as many bytes, and its "
                      "levels and layers are among the array's.",
                      "%s is given a view that does not match the array", CALL);
    sampler->format = format;
    sampler->layers =
        (uint32_t)smaller(view->lastLayer, sampler->layers - 1) + 1 - view->firstLayer;
    sampler->levels =
        (uint32_t)smaller(view->lastMipmapLevel, sampler->levels - 1) + 1 - view->firstMipmapLevel;
    for (unsigned axis = 0; axis < 3; axis++)
        sampler->size[axis] = size_at_level(sampler->size[axis], view->firstMipmapLevel);
    uint64_t skipped =
        (uint64_t)view->firstLayer * (sampler->geometry == GEOMETRY_CUBE ? CUBE_FACES : 1);
    for (unsigned i = 0; i < sampler->levels; i++) {
        texture->levels[i] = texture->levels[view->firstMipmapLevel + i];
        texture->levels[i].address += skipped * texture->levels[i].slice_pitch;
    }
    return cudaSuccess;
}

static cudaError_t use_array(struct simulator *simulator, struct texture *texture,
                             cudaArray_t handle)
{
    const struct cudaArray *array = find_array(simulator, CALL, handle);
    if (!array)
        return simulator->last_error;
    describe_levels(&array, 1, texture);
    return cudaSuccess;
}

static cudaError_t use_mipmap(struct simulator *simulator, struct texture *texture,
                              cudaMipmappedArray_t handle)
{
    const struct cudaMipmappedArray *mipmap = find_mipmap(simulator, CALL, handle);
    if (!mipmap)
        return simulator->last_error;
    describe_levels((const struct cudaArray *const *)mipmap->levels, mipmap->level_count, texture);
    texture->sampler.normalized = true; // whatever the description says
    return cudaSuccess;
}

static cudaError_t use_memory(struct simulator *simulator, struct texture *texture,
                              const void *memory, const struct cudaChannelFormatDesc *channels)
{
    texture->levels[0].address = (uintptr_t)memory;
    texture->sampler.size[2] = texture->sampler.layers = texture->sampler.levels = 1;
    if (!read_texel_format(simulator, CALL, channels, &texture->sampler.format))
        return simulator->last_error;
    if (!memory || (uintptr_t)memory % TEXTURE_ALIGNMENT)
        return refuse(
            simulator, cudaErrorInvalidValue,
            "pass the pointer that cudaMalloc or cudaMallocPitch gave you, with nothing added.",
            "%s is given %s", CALL,
            memory ? "memory that does not start at a multiple of 512 bytes" : "a null pointer");
    return cudaSuccess;
}

static cudaError_t use_pitched(struct simulator *simulator, struct texture *texture,
                               const struct cudaResourceDesc *resource)
{
    size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
    texture->levels[0].pitch = resource->res.pitch2D.pitchInBytes;
    texture->sampler.geometry = GEOMETRY_PLANE;
    texture->what = "pitched memory";
    texture->call = "2D";
    if (use_memory(simulator, texture, resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc))
        return simulator->last_error;
    if (texture->levels[0].pitch % TEXTURE_PITCH_ALIGNMENT)
        return refuse(
            simulator, cudaErrorInvalidValue,
            "allocate the rows with cudaMallocPitch, and pass the pitch that it gives you.",
            "%s is given a pitch of %zu bytes, which is not a multiple of %d", CALL,
            resource->res.pitch2D.pitchInBytes, TEXTURE_PITCH_ALIGNMENT);
    if (width > MAX_TEXTURE_WIDTH || height > MAX_TEXTURE_HEIGHT)
        return refuse(simulator, cudaErrorInvalidValue,
                      "the width and the height count texels, not bytes.",
                      "%s is given a texture %zu wide and %zu high; the limits are %d and %d", CALL,
                      width, height, MAX_TEXTURE_WIDTH, MAX_TEXTURE_HEIGHT);
    texture->sampler.size[0] = (uint32_t)width;
    texture->sampler.size[1] = (uint32_t)height;
    return cudaSuccess;
}

static cudaError_t use_linear(struct simulator *simulator, struct texture *texture,
                              const struct cudaResourceDesc *resource)
{
    if (use_memory(simulator, texture, resource->res.linear.devPtr, &resource->res.linear.desc))
        return simulator->last_error;
    texture->is_linear = true;
    texture->what = "linear memory";
    texture->call = "1Dfetch";
    size_t texels =
        resource->res.linear.sizeInBytes / larger(texel_bytes(texture->sampler.format), 1);
    texture->sampler.size[0] = (uint32_t)smaller(texels, INT32_MAX);
    texture->sampler.size[1] = 1;
    return cudaSuccess;
}

static cudaError_t use_resource(struct simulator *simulator, struct texture *texture,
                                const struct cudaResourceDesc *resource)
{
    switch (resource->resType) {
    case cudaResourceTypeArray:
        return use_array(simulator, texture, resource->res.array.array);
    case cudaResourceTypeMipmappedArray:
        return use_mipmap(simulator, texture, resource->res.mipmap.mipmap);
    case cudaResourceTypePitch2D:
        return use_pitched(simulator, texture, resource);
    case cudaResourceTypeLinear:
        return use_linear(simulator, texture, resource);
    default:
        return refuse(simulator, cudaErrorInvalidValue,
                      "set resType to cudaResourceTypePitch2D, cudaResourceTypeArray or "
                      "cudaResourceTypeLinear.",
                      "%s is given a resource of type %d", CALL, (int)resource->resType);
    }
}

static cudaError_t use_description(struct simulator *simulator, struct sampler *sampler,
                                   const struct cudaTextureDesc *description)
{
    bool holds_floats = sampler->format.kind == CHANNEL_FLOAT;
    sampler->filters = description->filterMode == cudaFilterModeLinear;
    sampler->normalized |= description->normalizedCoords || sampler->geometry == GEOMETRY_CUBE;
    sampler->is_seamless = description->seamlessCubemap;
    sampler->blends_levels =
        description->mipmapFilterMode == cudaFilterModeLinear && sampler->levels > 1;
    sampler->level_bias = description->mipmapLevelBias;
    sampler->min_level = description->minMipmapLevelClamp;
    sampler->max_level = description->maxMipmapLevelClamp;
    sampler->reads_unit = description->readMode == cudaReadModeNormalizedFloat;
    memcpy(sampler->border, description->borderColor, sizeof sampler->border);
    for (unsigned axis = 0; axis < 3; axis++)
        sampler->address_modes[axis] = (enum address_mode)(description->addressMode[axis] & 3);

    if (sampler->is_seamless && sampler->geometry != GEOMETRY_CUBE)
        return refuse(simulator, cudaErrorInvalidValue,
                      "start from `cudaTextureDesc description = {};`, which clears every field.",
                      "%s is told seamlessCubemap, but the texture is not a cube map", CALL);
    if (sampler->reads_unit && (holds_floats || sampler->format.channel_bytes == 4))
        return refuse(
            simulator, cudaErrorInvalidNormSetting, "use cudaReadModeElementType.",
            "%s is told cudaReadModeNormalizedFloat, which only integers of 8 or 16 bits allow",
            CALL);
    if ((sampler->filters || sampler->blends_levels) && !holds_floats && !sampler->reads_unit)
        return refuse(simulator, cudaErrorInvalidFilterSetting,
                      "set readMode to cudaReadModeNormalizedFloat and fetch floats, in which 255 "
                      "reads as 1.0.",
                      "%s is told to filter integers, but only floats can be blended", CALL);
    sampler->is_srgb = description->sRGB && sampler->reads_unit &&
                       sampler->format.kind == CHANNEL_UNSIGNED &&
                       sampler->format.channel_bytes == 1;
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *description,
                                    const struct cudaResourceViewDesc *view)
{
    ENTER_RUNTIME(simulator);
    if (!handle || !resource || !description)
        return refuse(simulator, cudaErrorInvalidValue, "only its last argument may be NULL.",
                      "%s is given a null pointer", CALL);
    struct texture_object object = {.resource = *resource, .description = *description};
    struct texture *texture = &object.texture;
    bool is_mipmap = resource->resType == cudaResourceTypeMipmappedArray;
    if (view)
        object.view = *view;
    if (use_resource(simulator, texture, resource) ||
        (view && (is_mipmap || resource->resType == cudaResourceTypeArray) &&
         use_view(simulator, texture, view)) ||
        use_description(simulator, &texture->sampler, description))
        return simulator->last_error;

    texture->sampler.filters &= !texture->is_linear;
    for (unsigned i = 0; i < texture->sampler.levels; i++) {
        const struct region *region =
            address_space_find(&simulator->memory, texture->levels[i].address);
        if (region && !region->freed)
            events_report(&simulator->events, EVENT_TEXTURE_MADE, region);
    }
    check_handle_place(simulator, __func__, handle);
    *handle = keep_texture_object(simulator, &object);
    return cudaSuccess;
}
