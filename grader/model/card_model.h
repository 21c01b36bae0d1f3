// A real card, as the estimates know it: one file of grader/model/cards/. docs/cards.md says what
// each constant means.
#pragma once

#include <stdbool.h>

#define CARD_CONSTANTS(X)            \
    X(capability)                    \
    X(multiprocessors)               \
    X(gigahertz)                     \
    X(fp32_lanes)                    \
    X(integer_lanes)                 \
    X(fp64_lanes)                    \
    X(special_lanes)                 \
    X(tensor_multiply_adds)          \
    X(l1_kibibytes)                  \
    X(l2_mebibytes)                  \
    X(l2_read_gigabytes_per_second)  \
    X(l2_write_gigabytes_per_second) \
    X(l2_least_sectors)              \
    X(dram_gigabytes_per_second)     \
    X(dram_least_bytes)              \
    X(atomic_nanoseconds)            \
    X(float_atomic_nanoseconds)      \
    X(atomic_slices)                 \
    X(shared_cycles)                 \
    X(l1_cycles)                     \
    X(l2_cycles)                     \
    X(dram_cycles)                   \
    X(block_cycles)                  \
    X(block_nanoseconds)             \
    X(call_microseconds)             \
    X(start_microseconds)            \
    X(graph_start_microseconds)      \
    X(wait_microseconds)             \
    X(allocation_microseconds)       \
    X(pinned_gigabytes_per_second)   \
    X(pageable_gigabytes_per_second)

struct card_model {
    char name[32];   // for --card
    char title[160]; // "H100 SXM"
    bool validated;
#define DECLARE_CONSTANT(name) double name;
    CARD_CONSTANTS(DECLARE_CONSTANT)
#undef DECLARE_CONSTANT
};

#define USUAL_CARD_MODEL "h100"

// Ends with one that has no name.
extern const struct card_model CARD_MODELS[];

// NULL if there is none of that name.
const struct card_model *card_model_named(const char *name);

// 86 for 8.6
static inline unsigned card_model_capability(const struct card_model *card)
{
    return (unsigned)(card->capability * 10 + 0.5);
}

// What a launch takes beyond its kernel's own work, when the host makes it and waits for it.
static inline double launch_microseconds(const struct card_model *card)
{
    return card->call_microseconds + card->start_microseconds + card->wait_microseconds;
}
