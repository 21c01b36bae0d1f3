// How long a launch takes, from what it asks of each part of a card. docs/profile.md explains it.
// The simulator times launches with it, and cs344 asks it what a change would save.
//
// Times are in microseconds.
#pragma once

#include "grader/model/card_model.h"

enum resource {
    // Each multiprocessor has its own.
    RESOURCE_ISSUE,
    RESOURCE_FP32,
    RESOURCE_INTEGER,
    RESOURCE_MULTIPLIER, // of integers
    RESOURCE_FP64,
    RESOURCE_SPECIAL,
    RESOURCE_TENSOR,
    RESOURCE_SHARED,
    RESOURCE_L1, // which is the same memory, so the two take turns
    // The card has one.
    RESOURCE_L2,
    RESOURCE_DRAM,
    RESOURCE_ATOMICS,
    RESOURCE_BUS,
    RESOURCE_COUNT,
};

// What some instructions ask for. Demands add up.
struct demand {
    double busy[RESOURCE_COUNT]; // for so long, if all multiprocessors had equal shares
    double latency;              // how long they take a warp that runs alone, summed over the warps
    double memory_latency;       // the part of that spent waiting for L2 and DRAM
};

// How a launch's work is divided.
struct division {
    double blocks, block_warps;
    double resident_blocks; // that fit a multiprocessor at once
    bool has_barriers;
    double fetching; // how long the first warps wait for the kernel's code and arguments
    // Each of these is 1 if all warps do the same.
    double slowest_warp;                // how many times as long a block takes as its mean warp
    double uneven_work, uneven_latency; // how much later the last multiprocessor ends
};

enum bound {
    BOUND_DRAM,
    BOUND_L2,
    BOUND_L1,
    BOUND_SHARED,
    BOUND_INSTRUCTIONS,
    BOUND_FP32,
    BOUND_FP64,
    BOUND_SPECIAL,
    BOUND_TENSOR,
    BOUND_ATOMICS,
    BOUND_LATENCY,
    BOUND_BLOCKS,
    BOUND_COPIES,
    BOUND_LAUNCHES,
    BOUND_ALLOCATIONS, // of a whole run only
    BOUND_COUNT,
};

struct estimate {
    double microseconds;        // on the card, without the launch's own overhead
    double bounds[BOUND_COUNT]; // the time that each would take if nothing else took any
};

struct estimate model_estimate(const struct card_model *card, const struct demand *demand,
                               const struct division *division);

// The time of each, among so many such launches side by side that they fill the card.
double model_on_full_card(const struct card_model *card, const struct demand *demand,
                          const struct division *division);

// sum += factor * part
void demand_add(struct demand *sum, const struct demand *part, double factor);
