// Measures launches for the model: what they would ask of each part of a real card, and which
// instruction asks. It listens to events as a checker does, on every core that runs blocks.
//
//   prices.c, plan.c   what ptxas would make of the code
//   counting.c         how often each instruction runs
//   accesses.c         what it touches, with shapes.c and words.c
//   sums.c             the counts of all cores together
//   caches.c           which of that is found in L1 and L2
//   latency.c          how long a warp would take alone
//   demands.c          all of these, as demands
//   division.c         how the blocks fall on the multiprocessors
#pragma once

#include "grader/protocol/profile.h"
#include "simulator/events.h"

// What one instruction has done in a launch, reported as that ends.
struct cost {
    source_line line;
    enum activity activity;
    struct profile_counts counts;
    uint64_t stride_votes;
    struct demand demand;
    const struct warp_sample *sample; // or NULL
};

// It is reported after the costs.
struct measured_launch {
    const struct launch *launch;
    struct launch_model model;
    struct estimate estimate; // from an empty L2
    double warm_microseconds; // with what earlier work has left there
    double full_card_microseconds;
    uint64_t span, shared_span;
};

struct meter;

struct meter *meter_start(struct events *events, const struct program *program,
                          const struct card_model *card);

// Before a core runs blocks of a launch.
void meter_join_core(struct meter *meter, unsigned core, struct events *events);

// Boyer and Moore's majority vote: `count` more for `choice`.
static inline void vote(uint64_t *leader, uint64_t *lead, uint64_t choice, uint64_t count)
{
    if (*leader == choice) {
        *lead += count;
    } else if (*lead >= count) {
        *lead -= count;
    } else {
        *lead = count - *lead;
        *leader = choice;
    }
}
