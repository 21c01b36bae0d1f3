// The card that the simulator plays: a small one, of a compute capability that the program chooses.
// What a program is told about it, and every limit that it is held to, comes from here.
#pragma once

#include "simulator/capabilities.h"

#define CARD_NAME "CS344 Lab simulator"

enum {
    MAX_DEVICES = 2, // a whole program gets this many of the card, and a problem set's case one
    CLOCK_KILOHERTZ = 1500000,
    FIRST_PCI_BUS = 1,

    WARP_SIZE = 32,
    MULTIPROCESSORS = 16,
    REGISTERS_PER_MULTIPROCESSOR = 64 * 1024,
    SCHEDULERS_PER_MULTIPROCESSOR = 4,  // each has its share of them, for its own warps
    REGISTER_ALIGNMENT = 8,             // a thread gets a multiple of this
    USUAL_REGISTERS_PER_THREAD = 32,    // of a kernel that ptxas has not been asked about
    MAX_STACK_BYTES = 512 << 10,        // of a thread
    SHARED_BYTES_PER_BLOCK = 48 * 1024, // unless a kernel asks for more
    BARRIERS_PER_BLOCK = 16,
};

// A large card, the H100. What a whole program asks of it and not of ours runs, with a warning.
enum {
    LARGE_MULTIPROCESSORS = 132,
    MAX_RESIDENT_BLOCKS = LARGE_MULTIPROCESSORS * 32,
};

// The shape of a launch.
enum {
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_WIDTH = INT32_MAX,
    MAX_GRID_HEIGHT = 65535, // and depth
};

// How many a multiprocessor has room for, in whole warps, if each needs so many.
static inline uint32_t threads_with_registers(uint32_t registers)
{
    uint32_t granted =
        (registers + REGISTER_ALIGNMENT - 1) / REGISTER_ALIGNMENT * REGISTER_ALIGNMENT;
    uint32_t warps_each = REGISTERS_PER_MULTIPROCESSOR / SCHEDULERS_PER_MULTIPROCESSOR /
                          (WARP_SIZE * (granted ? granted : REGISTER_ALIGNMENT));
    return warps_each * SCHEDULERS_PER_MULTIPROCESSOR * WARP_SIZE;
}

// How many blocks a multiprocessor holds at once. `registers` is 0 if ptxas has not been asked.
static inline uint32_t resident_blocks(const struct card *card, uint64_t threads,
                                       uint32_t registers, uint64_t shared_bytes)
{
    uint32_t room = threads_with_registers(registers ? registers : USUAL_REGISTERS_PER_THREAD);
    uint64_t warps = threads ? (threads + WARP_SIZE - 1) / WARP_SIZE : 1;
    uint64_t blocks = (room < card->threads ? room : card->threads) / WARP_SIZE / warps;
    uint64_t units = (shared_bytes + card->reserved_shared_bytes + card->shared_alignment - 1) /
                     card->shared_alignment;
    if (units && card->shared_bytes / card->shared_alignment / units < blocks)
        blocks = card->shared_bytes / card->shared_alignment / units;
    return blocks < card->blocks ? (uint32_t)blocks : card->blocks;
}

// Memory.
enum {
    MEMORY_CLOCK_KILOHERTZ = 4000000,
    MEMORY_BUS_BITS = 128,
    L2_CACHE_BYTES = 1 << 20,
    CONSTANT_BYTES = 64 * 1024,
    COPY_ENGINES = 2,
    ALLOCATION_ALIGNMENT = 512, // also of the rows from cudaMallocPitch
    MAX_PITCH = INT32_MAX,
};

// Textures and surfaces. Sizes count texels.
enum {
    TEXTURE_ALIGNMENT = 512,
    TEXTURE_PITCH_ALIGNMENT = 32,
    MAX_TEXTURE_WIDTH = 131072,
    MAX_TEXTURE_HEIGHT = 65536,
    MAX_TEXTURE_3D_SIDE = 16384,
    MAX_TEXTURE_SIDE =
        32768, // if layered, a cube, mipmapped or gathered from, and of a 1-D surface
    MAX_TEXTURE_LAYERS = 2048,
    MAX_CUBEMAP_LAYERS = 2046,
    MAX_LINEAR_TEXTURE_WIDTH = 1 << 28,
    MAX_PITCHED_TEXTURE_HEIGHT = 65000,
    MAX_TEXTURE_PITCH = 2097120,
};
