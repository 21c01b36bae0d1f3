// The compute capabilities that the simulator can play. card.h has what they all share.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct card {
    unsigned capability;                    // 86 for 8.6
    uint32_t threads, blocks, shared_bytes; // of a multiprocessor
    uint32_t reserved_shared_bytes;         // the driver's, in each block
    uint32_t shared_alignment;              // a block gets a multiple of this
    uint32_t singles_per_double;            // the ratio of their speeds
};

enum { USUAL_CAPABILITY = 75, PORTABLE_CAPABILITY = 80, LARGE_CAPABILITY = 90 };

// What a program was built for.
struct card_choice {
    unsigned capability;    // or 0
    bool is_certain;        // it was the only one that was named
    unsigned estimated_for; // the capability that ptxas is to be asked about for all kernels, or 0
};

// The latest that is no later than `capability`, or else the earliest.
static inline const struct card *card_for(unsigned capability)
{
    static const struct card cards[] = {
        {75, 1024, 16, 64 << 10, 0, 256, 32},     {80, 2048, 32, 164 << 10, 1024, 128, 2},
        {86, 1536, 16, 100 << 10, 1024, 128, 64}, {89, 1536, 24, 100 << 10, 1024, 128, 64},
        {90, 2048, 32, 228 << 10, 1024, 128, 2},  {120, 1536, 24, 100 << 10, 1024, 128, 64},
    };
    size_t index = sizeof cards / sizeof *cards - 1;
    while (index > 0 && cards[index].capability > capability)
        index--;
    return &cards[index];
}

// For a kernel that has asked for it.
static inline uint32_t most_shared_bytes(const struct card *card)
{
    return card->shared_bytes - card->reserved_shared_bytes;
}
