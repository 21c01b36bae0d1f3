// CUDA arrays: memory that only textures, surfaces and copies can reach.
#include "simulator/runtime/arrays.h"

#include "simulator/runtime/host_bounds.h"

static const char HANDLE_SORT[] = "array";

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

bool read_texel_format(struct simulator *simulator, const char *call,
                       const struct cudaChannelFormatDesc *channels, struct texel_format *format)
{
    if (channels->f > cudaChannelFormatKindNone) {
        refuse_unsupported(simulator, "video, compressed and normalised channel formats");
        return false;
    }
    int bits = channels->x;
    unsigned count = 1 + (channels->y != 0) + (channels->z != 0) + (channels->w != 0);
    bool is_regular = channels->y == (count > 1 ? bits : 0) &&
                      channels->z == (count > 2 ? bits : 0) &&
                      channels->w == (count > 3 ? bits : 0);
    bool has_size =
        bits == 32 || bits == 16 || (bits == 8 && channels->f != cudaChannelFormatKindFloat);
    if (is_regular && has_size && count != 3 && channels->f != cudaChannelFormatKindNone) {
        *format = (struct texel_format){(enum channel_kind)channels->f, count, bits / 8};
        return true;
    }

    // cudaCreateChannelDesc<uchar3>() compiles, and describes no channels at all.
    if (count == 3 || channels->f == cudaChannelFormatKindNone)
        refuse(
            simulator, cudaErrorInvalidChannelDescriptor,
            "widen each pixel to four channels, such as uchar4, or make a texture of each channel.",
            "%s is given %s, but a texel has 1, 2 or 4 channels", call,
            count == 3 ? "3 channels" : "an empty format, as for uchar3 or float3");
    else
        refuse(simulator, cudaErrorInvalidChannelDescriptor,
               "the sizes are in bits: 8, 16 or 32, the same for each channel. "
               "cudaCreateChannelDesc<T>() fills them in.",
               "%s is given channels of %d, %d, %d and %d bits", call, channels->x, channels->y,
               channels->z, channels->w);
    return false;
}

const struct cudaArray *find_array(struct simulator *simulator, const char *call,
                                   cudaArray_const_t handle)
{
    const struct cudaArray *array =
        table_get(&simulator->handles, (uintptr_t)handle, HANDLE_SORT, sizeof HANDLE_SORT);
    if (array && !array->region->freed)
        return array;
    refuse(simulator, cudaErrorInvalidResourceHandle,
           "an array comes from cudaMallocArray, and lasts until cudaFreeArray.", "%s is given %s",
           call, array ? "an array that has been freed" : "something that is not an array");
    return NULL;
}

// A sort of array, and how large it may be.
struct shape {
    const char *what, *call; // as in struct texture
    enum geometry geometry;
    size_t max_width, max_height, max_depth;
};

static struct shape shape_of(const struct cudaArray *array)
{
    const size_t side = MAX_TEXTURE_SIDE, layers = MAX_TEXTURE_LAYERS;
    bool is_layered = array->flags & cudaArrayLayered;
    if (array->flags & cudaArrayCubemap)
        return is_layered
                   ? (struct shape){"a layered cube map",
                                    "CubemapLayered",
                                    GEOMETRY_CUBE,
                                    side,
                                    side,
                                    layers}
                   : (struct shape){"a cube map", "Cubemap", GEOMETRY_CUBE, side, side, CUBE_FACES};
    if (is_layered)
        return array->height
                   ? (struct shape){"a 2-D layered array",
                                    "2DLayered",
                                    GEOMETRY_PLANE,
                                    side,
                                    side,
                                    layers}
                   : (struct shape){
                         "a 1-D layered array", "1DLayered", GEOMETRY_LINE, side, 0, layers};
    if (array->depth) {
        // A volume of half the width and height may be twice as deep.
        const size_t most = MAX_TEXTURE_3D_SIDE;
        bool is_slim = larger(array->width, array->height) <= most / 2;
        return (struct shape){"a 3-D array", "3D", GEOMETRY_VOLUME,
                              most,          most, is_slim ? 2 * most : most};
    }
    bool is_small = array->is_level || array->flags & cudaArrayTextureGather ||
                    (!array->height && array->flags & cudaArraySurfaceLoadStore);
    size_t width = is_small ? side : MAX_TEXTURE_WIDTH,
           height = is_small ? side : MAX_TEXTURE_HEIGHT;
    return array->height ? (struct shape){"a 2-D array", "2D", GEOMETRY_PLANE, width, height, 0}
                         : (struct shape){"a 1-D array", "1D", GEOMETRY_PLANE, width, 0, 0};
}

void describe_levels(const struct cudaArray *const *levels, unsigned count, struct texture *texture)
{
    const struct cudaArray *array = levels[0];
    struct shape shape = shape_of(array);
    uint32_t slices = (uint32_t)array_slices(array);
    uint32_t faces = shape.geometry == GEOMETRY_CUBE ? CUBE_FACES : 1;
    texture->what = shape.what;
    texture->call = shape.call;
    texture->sampler =
        (struct sampler){array->format, shape.geometry,
                         .size = {(uint32_t)array->width, (uint32_t)array_rows(array),
                                  is_volume(array) ? slices : 1},
                         .layers = is_volume(array) ? 1 : slices / faces, .levels = count};
    for (unsigned i = 0; i < count; i++)
        texture->levels[i] = (struct texture_level){levels[i]->region->address, levels[i]->pitch,
                                                    levels[i]->pitch * array_rows(levels[i])};
}

// What is wrong with an array's size and flags, or NULL.
static const char *broken_rule(const struct cudaArray *array)
{
    const unsigned known = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                           cudaArrayTextureGather | cudaArrayColorAttachment;
    if (array->flags & ~known)
        return "it does not know these flags";
    if (!array->width)
        return "the width cannot be 0";
    if (array->flags & cudaArrayCubemap &&
        (array->width != array->height || !array->depth || array->depth % CUBE_FACES))
        return "a cube map is square, and its depth counts its faces, 6 to a cube";
    if (array->flags & cudaArrayLayered && !array->depth)
        return "the depth of a layered array counts its layers, and cannot be 0";
    if (is_volume(array) && !array->height)
        return "only a layered array can have a depth and no height";
    if (array->flags & cudaArrayTextureGather && (!array->height || array->depth))
        return "cudaArrayTextureGather is for 2-D arrays";
    return NULL;
}

cudaError_t check_array(struct simulator *simulator, const char *call, const void *handle,
                        const struct cudaChannelFormatDesc *channels, struct cudaArray *array)
{
    if (!handle || !channels)
        return refuse(simulator, cudaErrorInvalidValue,
                      "pass the addresses: (&array, &format, ...).", "%s is given a null pointer",
                      call);
    if (array->flags & (cudaArraySparse | cudaArrayDeferredMapping))
        return refuse_unsupported(simulator, "arrays whose memory the driver API maps");
    array->channels = *channels;
    if (!read_texel_format(simulator, call, channels, &array->format))
        return simulator->last_error;

    struct shape shape = shape_of(array);
    const char *rule = broken_rule(array);
    if (!rule && array->width <= shape.max_width && array->height <= shape.max_height &&
        array->depth <= shape.max_depth)
        return cudaSuccess;
    struct words limit = words("the limit for %s is %zu x %zu x %zu", shape.what, shape.max_width,
                               shape.max_height, shape.max_depth);
    return refuse(simulator, cudaErrorInvalidValue,
                  "the width comes first, and every size counts texels, not bytes.",
                  "%s cannot make an array of %zu x %zu x %zu: %s", call, array->width,
                  array->height, array->depth, rule ? rule : limit.text);
}

cudaError_t make_array(struct simulator *simulator, const char *call, struct cudaArray array,
                       cudaArray_t *handle)
{
    // An access to a surface may be wider than a texel, and needs only its x to be aligned.
    unsigned unit = texel_bytes(array.format);
    array.pitch = round_up(array_row_bytes(&array),
                           array.flags & cudaArraySurfaceLoadStore ? MAX_TEXEL_BYTES : 1);
    struct label label = {
        REGION_DEVICE, .element_bytes = unit, .is_array = true, .is_level = array.is_level,
        .array_size = {(uint32_t)(array.pitch / larger(unit, 1)), (uint32_t)array_rows(&array),
                       (uint32_t)array_slices(&array)}};
    cudaError_t error =
        allocate_region(simulator, call, label,
                        array.pitch * array_rows(&array) * array_slices(&array), &array.region);
    if (error)
        return error;
    check_handle_place(simulator, call, handle);
    *handle = allocate(1, sizeof array);
    **handle = array;
    table_set(&simulator->handles, (uintptr_t)*handle, HANDLE_SORT, sizeof HANDLE_SORT, *handle);
    return cudaSuccess;
}

static cudaError_t allocate_array(const char *call, cudaArray_t *handle,
                                  const struct cudaChannelFormatDesc *channels,
                                  struct cudaExtent size, unsigned flags)
{
    ENTER_RUNTIME(simulator);
    struct cudaArray array = {
        .width = size.width, .height = size.height, .depth = size.depth, .flags = flags};
    cudaError_t error = check_array(simulator, call, handle, channels, &array);
    return error ? error : make_array(simulator, call, array, handle);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags)
{
    return allocate_array("cudaMallocArray", array, channels, (struct cudaExtent){width, height, 0},
                          flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent size, unsigned flags)
{
    return allocate_array("cudaMalloc3DArray", array, channels, size, flags);
}

cudaError_t free_array(const struct cudaArray *array)
{
    return cudaFree((void *)(uintptr_t)array->region->address);
}

cudaError_t cudaFreeArray(cudaArray_t handle)
{
    ENTER_RUNTIME(simulator);
    if (!handle)
        return cudaSuccess;
    const struct cudaArray *array = find_array(simulator, "cudaFreeArray", handle);
    if (!array)
        return simulator->last_error;
    return array->is_level ? cudaSuccess : free_array(array);
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *size,
                             unsigned *flags, cudaArray_t handle)
{
    ENTER_RUNTIME(simulator);
    const struct cudaArray *array = find_array(simulator, "cudaArrayGetInfo", handle);
    if (!array)
        return simulator->last_error;
    if (channels)
        *channels = array->channels;
    if (size)
        *size = (struct cudaExtent){array->width, array->height, array->depth};
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, cudaArray_const_t array)
{
    return cudaArrayGetInfo(channels, NULL, NULL, (cudaArray_t)array);
}
