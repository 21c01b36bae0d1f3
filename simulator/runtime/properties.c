// What a program can ask about the card of card.h: one list answers both cudaDeviceGetAttribute and
// cudaGetDeviceProperties.
#include <stddef.h>

#include "simulator/runtime/runtime.h"

struct property {
    enum cudaDeviceAttr attribute;
    int value;
    size_t offset, bytes; // of its field in cudaDeviceProp, if it has one
};

#define FIELD(name) \
    offsetof(struct cudaDeviceProp, name), sizeof(((struct cudaDeviceProp *)NULL)->name)
#define NO_FIELD 0, 0
#if CUDART_VERSION < 13000
#define FIELD_BEFORE_13 FIELD
#else
#define FIELD_BEFORE_13(name) NO_FIELD
#endif

enum { HAS_FEATURE = 1, BY_CARD = -1 };

// Whatever is not listed is a feature that this card lacks.
static const struct property PROPERTIES[] = {
    {cudaDevAttrComputeCapabilityMajor, BY_CARD, FIELD(major)},
    {cudaDevAttrComputeCapabilityMinor, BY_CARD, FIELD(minor)},
    {cudaDevAttrClockRate, CLOCK_KILOHERTZ, FIELD_BEFORE_13(clockRate)},
    {cudaDevAttrSingleToDoublePrecisionPerfRatio, BY_CARD,
     FIELD_BEFORE_13(singleToDoublePrecisionPerfRatio)},

    {cudaDevAttrWarpSize, WARP_SIZE, FIELD(warpSize)},
    {cudaDevAttrMultiProcessorCount, BY_CARD, FIELD(multiProcessorCount)},
    {cudaDevAttrMaxThreadsPerMultiProcessor, BY_CARD, FIELD(maxThreadsPerMultiProcessor)},
    {cudaDevAttrMaxBlocksPerMultiprocessor, BY_CARD, FIELD(maxBlocksPerMultiProcessor)},
    {cudaDevAttrMaxRegistersPerMultiprocessor, REGISTERS_PER_MULTIPROCESSOR,
     FIELD(regsPerMultiprocessor)},
    {cudaDevAttrMaxRegistersPerBlock, REGISTERS_PER_MULTIPROCESSOR, FIELD(regsPerBlock)},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, BY_CARD, FIELD(sharedMemPerMultiprocessor)},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, BY_CARD, FIELD(sharedMemPerBlockOptin)},
    {cudaDevAttrReservedSharedMemoryPerBlock, BY_CARD, FIELD(reservedSharedMemPerBlock)},
    {cudaDevAttrMaxSharedMemoryPerBlock, SHARED_BYTES_PER_BLOCK, FIELD(sharedMemPerBlock)},

    {cudaDevAttrMaxThreadsPerBlock, MAX_BLOCK_THREADS, FIELD(maxThreadsPerBlock)},
    {cudaDevAttrMaxBlockDimX, MAX_BLOCK_THREADS, FIELD(maxThreadsDim[0])},
    {cudaDevAttrMaxBlockDimY, MAX_BLOCK_THREADS, FIELD(maxThreadsDim[1])},
    {cudaDevAttrMaxBlockDimZ, MAX_BLOCK_DEPTH, FIELD(maxThreadsDim[2])},
    {cudaDevAttrMaxGridDimX, MAX_GRID_WIDTH, FIELD(maxGridSize[0])},
    {cudaDevAttrMaxGridDimY, MAX_GRID_HEIGHT, FIELD(maxGridSize[1])},
    {cudaDevAttrMaxGridDimZ, MAX_GRID_HEIGHT, FIELD(maxGridSize[2])},

    {cudaDevAttrMemoryClockRate, MEMORY_CLOCK_KILOHERTZ, FIELD_BEFORE_13(memoryClockRate)},
    {cudaDevAttrGlobalMemoryBusWidth, MEMORY_BUS_BITS, FIELD(memoryBusWidth)},
    {cudaDevAttrL2CacheSize, L2_CACHE_BYTES, FIELD(l2CacheSize)},
    {cudaDevAttrTotalConstantMemory, CONSTANT_BYTES, FIELD(totalConstMem)},
    {cudaDevAttrAsyncEngineCount, COPY_ENGINES, FIELD(asyncEngineCount)},
    {cudaDevAttrMaxPitch, MAX_PITCH, FIELD(memPitch)},

    {cudaDevAttrTextureAlignment, TEXTURE_ALIGNMENT, FIELD(textureAlignment)},
    {cudaDevAttrTexturePitchAlignment, TEXTURE_PITCH_ALIGNMENT, FIELD(texturePitchAlignment)},
    {cudaDevAttrMaxTexture1DWidth, MAX_TEXTURE_WIDTH, FIELD(maxTexture1D)},
    {cudaDevAttrMaxTexture1DMipmappedWidth, MAX_TEXTURE_SIDE, FIELD(maxTexture1DMipmap)},
    {cudaDevAttrMaxTexture1DLinearWidth, MAX_LINEAR_TEXTURE_WIDTH,
     FIELD_BEFORE_13(maxTexture1DLinear)},
    {cudaDevAttrMaxTexture1DLayeredWidth, MAX_TEXTURE_SIDE, FIELD(maxTexture1DLayered[0])},
    {cudaDevAttrMaxTexture1DLayeredLayers, MAX_TEXTURE_LAYERS, FIELD(maxTexture1DLayered[1])},
    {cudaDevAttrMaxTexture2DWidth, MAX_TEXTURE_WIDTH, FIELD(maxTexture2D[0])},
    {cudaDevAttrMaxTexture2DHeight, MAX_TEXTURE_HEIGHT, FIELD(maxTexture2D[1])},
    {cudaDevAttrMaxTexture2DMipmappedWidth, MAX_TEXTURE_SIDE, FIELD(maxTexture2DMipmap[0])},
    {cudaDevAttrMaxTexture2DMipmappedHeight, MAX_TEXTURE_SIDE, FIELD(maxTexture2DMipmap[1])},
    {cudaDevAttrMaxTexture2DLinearWidth, MAX_TEXTURE_WIDTH, FIELD(maxTexture2DLinear[0])},
    {cudaDevAttrMaxTexture2DLinearHeight, MAX_PITCHED_TEXTURE_HEIGHT, FIELD(maxTexture2DLinear[1])},
    {cudaDevAttrMaxTexture2DLinearPitch, MAX_TEXTURE_PITCH, FIELD(maxTexture2DLinear[2])},
    {cudaDevAttrMaxTexture2DGatherWidth, MAX_TEXTURE_SIDE, FIELD(maxTexture2DGather[0])},
    {cudaDevAttrMaxTexture2DGatherHeight, MAX_TEXTURE_SIDE, FIELD(maxTexture2DGather[1])},
    {cudaDevAttrMaxTexture2DLayeredWidth, MAX_TEXTURE_SIDE, FIELD(maxTexture2DLayered[0])},
    {cudaDevAttrMaxTexture2DLayeredHeight, MAX_TEXTURE_SIDE, FIELD(maxTexture2DLayered[1])},
    {cudaDevAttrMaxTexture2DLayeredLayers, MAX_TEXTURE_LAYERS, FIELD(maxTexture2DLayered[2])},
    {cudaDevAttrMaxTexture3DWidth, MAX_TEXTURE_3D_SIDE, FIELD(maxTexture3D[0])},
    {cudaDevAttrMaxTexture3DHeight, MAX_TEXTURE_3D_SIDE, FIELD(maxTexture3D[1])},
    {cudaDevAttrMaxTexture3DDepth, MAX_TEXTURE_3D_SIDE, FIELD(maxTexture3D[2])},
    {cudaDevAttrMaxTexture3DWidthAlt, MAX_TEXTURE_3D_SIDE / 2, FIELD(maxTexture3DAlt[0])},
    {cudaDevAttrMaxTexture3DHeightAlt, MAX_TEXTURE_3D_SIDE / 2, FIELD(maxTexture3DAlt[1])},
    {cudaDevAttrMaxTexture3DDepthAlt, MAX_TEXTURE_3D_SIDE * 2, FIELD(maxTexture3DAlt[2])},
    {cudaDevAttrMaxTextureCubemapWidth, MAX_TEXTURE_SIDE, FIELD(maxTextureCubemap)},
    {cudaDevAttrMaxTextureCubemapLayeredWidth, MAX_TEXTURE_SIDE,
     FIELD(maxTextureCubemapLayered[0])},
    {cudaDevAttrMaxTextureCubemapLayeredLayers, MAX_CUBEMAP_LAYERS,
     FIELD(maxTextureCubemapLayered[1])},

    {cudaDevAttrSurfaceAlignment, TEXTURE_ALIGNMENT, FIELD(surfaceAlignment)},
    {cudaDevAttrMaxSurface1DWidth, MAX_TEXTURE_SIDE, FIELD(maxSurface1D)},
    {cudaDevAttrMaxSurface1DLayeredWidth, MAX_TEXTURE_SIDE, FIELD(maxSurface1DLayered[0])},
    {cudaDevAttrMaxSurface1DLayeredLayers, MAX_TEXTURE_LAYERS, FIELD(maxSurface1DLayered[1])},
    {cudaDevAttrMaxSurface2DWidth, MAX_TEXTURE_WIDTH, FIELD(maxSurface2D[0])},
    {cudaDevAttrMaxSurface2DHeight, MAX_TEXTURE_HEIGHT, FIELD(maxSurface2D[1])},
    {cudaDevAttrMaxSurface2DLayeredWidth, MAX_TEXTURE_SIDE, FIELD(maxSurface2DLayered[0])},
    {cudaDevAttrMaxSurface2DLayeredHeight, MAX_TEXTURE_SIDE, FIELD(maxSurface2DLayered[1])},
    {cudaDevAttrMaxSurface2DLayeredLayers, MAX_TEXTURE_LAYERS, FIELD(maxSurface2DLayered[2])},
    {cudaDevAttrMaxSurface3DWidth, MAX_TEXTURE_3D_SIDE, FIELD(maxSurface3D[0])},
    {cudaDevAttrMaxSurface3DHeight, MAX_TEXTURE_3D_SIDE, FIELD(maxSurface3D[1])},
    {cudaDevAttrMaxSurface3DDepth, MAX_TEXTURE_3D_SIDE, FIELD(maxSurface3D[2])},
    {cudaDevAttrMaxSurfaceCubemapWidth, MAX_TEXTURE_SIDE, FIELD(maxSurfaceCubemap)},
    {cudaDevAttrMaxSurfaceCubemapLayeredWidth, MAX_TEXTURE_SIDE,
     FIELD(maxSurfaceCubemapLayered[0])},
    {cudaDevAttrMaxSurfaceCubemapLayeredLayers, MAX_CUBEMAP_LAYERS,
     FIELD(maxSurfaceCubemapLayered[1])},

    {cudaDevAttrGpuOverlap, HAS_FEATURE, FIELD_BEFORE_13(deviceOverlap)},
    {cudaDevAttrConcurrentKernels, HAS_FEATURE, FIELD(concurrentKernels)},
    {cudaDevAttrStreamPrioritiesSupported, HAS_FEATURE, FIELD(streamPrioritiesSupported)},
    {cudaDevAttrComputePreemptionSupported, HAS_FEATURE, FIELD(computePreemptionSupported)},
    {cudaDevAttrCooperativeLaunch, HAS_FEATURE, FIELD(cooperativeLaunch)},
    {cudaDevAttrGlobalL1CacheSupported, HAS_FEATURE, FIELD(globalL1CacheSupported)},
    {cudaDevAttrLocalL1CacheSupported, HAS_FEATURE, FIELD(localL1CacheSupported)},
    {cudaDevAttrUnifiedAddressing, HAS_FEATURE, FIELD(unifiedAddressing)},
    {cudaDevAttrCanMapHostMemory, HAS_FEATURE, FIELD(canMapHostMemory)},
    {cudaDevAttrHostRegisterSupported, HAS_FEATURE, FIELD(hostRegisterSupported)},
    {cudaDevAttrCanUseHostPointerForRegisteredMem, HAS_FEATURE,
     FIELD(canUseHostPointerForRegisteredMem)},
    {cudaDevAttrHostRegisterReadOnlySupported, HAS_FEATURE, FIELD(hostRegisterReadOnlySupported)},
    {cudaDevAttrMemSyncDomainCount, 1, NO_FIELD},
    {cudaDevAttrManagedMemory, HAS_FEATURE, FIELD(managedMemory)},
    {cudaDevAttrConcurrentManagedAccess, HAS_FEATURE, FIELD(concurrentManagedAccess)},
    {cudaDevAttrMemoryPoolsSupported, HAS_FEATURE, FIELD(memoryPoolsSupported)},
};

static uint32_t value_of(const struct property *property, const struct program *program)
{
    const struct card *card = program->card;
    switch (property->attribute) {
    case cudaDevAttrMultiProcessorCount:
        return program->multiprocessors;
    case cudaDevAttrComputeCapabilityMajor:
        return card->capability / 10;
    case cudaDevAttrComputeCapabilityMinor:
        return card->capability % 10;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
        return card->singles_per_double;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        return card->threads;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
        return card->blocks;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return card->shared_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return most_shared_bytes(card);
    case cudaDevAttrReservedSharedMemoryPerBlock:
        return card->reserved_shared_bytes;
    default:
        return (uint32_t)property->value;
    }
}

// Each object of a program says what it was built for, and the latest card runs them all.
void cudaSimulatorChooseCard(unsigned capability, int is_certain)
{
    ENTER_RUNTIME(simulator);
    struct program *program = &simulator->program;
    const struct card *card = card_for(capability);
    if (card->capability <= program->card->capability)
        return;
    program->card = card;
    program->card_is_certain = is_certain && card->capability == capability;
}

static int attribute(const struct program *program, enum cudaDeviceAttr wanted, int device)
{
    if (wanted == cudaDevAttrPciBusId)
        return FIRST_PCI_BUS + device;
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++)
        if (PROPERTIES[i].attribute == wanted)
            return (int)value_of(&PROPERTIES[i], program);
    return 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr wanted, int device)
{
    ENTER_RUNTIME(simulator);
    if (check_device(__func__, device))
        return simulator->last_error;
    if (wanted < cudaDevAttrMaxThreadsPerBlock || wanted >= cudaDevAttrMax)
        return refuse(simulator, cudaErrorInvalidValue, "", "%s is given an unknown attribute",
                      __func__);
    return answer(__func__, value, attribute(&simulator->program, wanted, device));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    ENTER_RUNTIME(simulator);
    if (!properties)
        return refuse_null(simulator, "cudaGetDeviceProperties");
    if (check_device("cudaGetDeviceProperties", device))
        return simulator->last_error;
    *properties = (struct cudaDeviceProp){.name = CARD_NAME,
                                          .uuid = {{'C', 'S', '3', '4', '4', [15] = (char)device}},
                                          .totalGlobalMem = simulator->memory.capacity,
                                          .pciBusID = FIRST_PCI_BUS + device};
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        uint64_t value = value_of(&PROPERTIES[i], &simulator->program); // an int or a size_t
        memcpy((char *)properties + PROPERTIES[i].offset, &value, PROPERTIES[i].bytes);
    }
    return cudaSuccess;
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *texels,
                                                 const struct cudaChannelFormatDesc *format,
                                                 int device)
{
    ENTER_RUNTIME(simulator);
    if (!texels || !format)
        return refuse_null(simulator, __func__);
    *texels = MAX_LINEAR_TEXTURE_WIDTH;
    return check_device(__func__, device);
}
