// What the files of the meter share.
#pragma once

#include <pthread.h>

#include "simulator/meter/meter.h"
#include "simulator/meter/plan.h"
#include "simulator/meter/shapes.h"

enum { COLD, WARM, CACHE_STATES }; // of L2, as a launch begins

// What the caches have made of a sample of an instruction's accesses.
struct outcomes {
    double l1_accesses, l1_waits; // the latter have had to wait for L2
    double l1_lines, l2_sectors;
    double crowded_l2_sectors; // if the multiprocessor held all the blocks that fit
    // Lines of which L1 has had neither sector of a pair, so that L2 may lack them too; and the
    // accesses that wait for any such.
    double fresh_lines, fresh_waits;
    double l2_lines, l2_waits[CACHE_STATES];
    double read_bytes[CACHE_STATES], written_bytes[CACHE_STATES]; // in DRAM
};

struct word_counts;

// One instruction's accesses to shared memory, or to any other, in a launch.
struct access_tally {
    uint64_t repeats; // of its shape, which are not in the sums yet
    uint64_t sample_rank, region_address;
    enum region_kind region_kind;
    struct shape shape;
    struct word_counts *words; // of an atomic's line, or NULL
    struct access_tally *sum;  // of all cores, once the launch has ended
    struct access_sums {
        struct profile_counts counts;
        uint64_t stride_votes;
        uint64_t cycles, needed_cycles;          // of shared memory and L1
        uint64_t lines, l2_lines;                // the second: those in L2's sample
        uint64_t written_quarters, atomic_turns; // the first: of sectors, as L2 is kept busy
        uint64_t host_sectors;
        bool is_unlisted; // constant memory, textures and arrays have rules of their own
        bool is_local;
        struct warp_sample sample;
        struct outcomes outcomes;
    } sums;
};

// The access that is shown is the costliest, and of those the first of the first block.
static inline uint64_t sample_rank(uint32_t cost, uint64_t block, uint32_t warp)
{
    return ((uint64_t)cost << 56) - block * MAX_BLOCK_WARPS - warp;
}

struct step_tally {
    int64_t runs, lanes; // less those of the instruction before, until the launch ends
    uint64_t jumps, splits;
};

struct function_tally {
    const struct plan *plan;
    const struct instruction *code, *code_end;
    uint64_t launch;
    source_line caller_line;
    struct step_tally *steps;
    struct access_tally *(*accesses)[2]; // by instruction, and then whether it is shared memory
};

// From the least significant: the block, the accesses that the warp has made, and the block's wave.
enum { WHEN_BLOCK, WHEN_TIME, WHEN_WAVE, WHEN_PARTS };

// One line of an access, for the caches.
struct touch {
    uint32_t when[WHEN_PARTS];
    uint8_t kind; // enum access_kind
    bool bypasses_l1, ends_access;
    struct line_use use;
    struct access_tally *tally;
};

typedef ARRAY(struct touch) touches;

// Atomics are counted by their sector, modulo this.
enum { ATOMIC_SECTORS = 1024, SECTORS_PER_SLICE = 16 };

enum { RECENT_LINES = 64 };

struct warp_tally {
    uint64_t path; // since the last barrier
    uint32_t time, l1_touches;
    uint64_t accesses, passes;
};

struct block_tally {
    bool is_open, is_sampled;
    uint64_t index, wave, work, path, l2_touches;
    struct recent_line {
        uint64_t line;
        uint32_t time;
        uint8_t sectors, kind;
    } recent[RECENT_LINES]; // which L1 would still hold
    struct warp_tally warps[MAX_BLOCK_WARPS];
};

// One core's counts. That of a serial run is the first.
struct recorder {
    struct meter *meter;
    uint64_t launch;
    ARRAY(struct function_tally *) functions; // by their numbers
    struct function_tally *latest;            // of those, or NULL
    ARRAY(struct function_tally *) used;      // in this launch
    ARRAY(struct block_tally *) resident;     // by slot
    ARRAY(struct word_counts *) words;
    touches l1, l2, spare;
    uint64_t warp_paths, span, shared_span;
    bool is_resting, has_barriers, has_atomics;
    uint64_t atomic_turns[ATOMIC_SECTORS], float_turns[ATOMIC_SECTORS];
};

struct block_weight {
    float work, path;
};

struct cache {
    struct cache_set *sets;
    uint32_t set_count, capacity;
};

struct meter {
    struct events *events;
    const struct program *program;
    const struct card_model *card;
    pthread_mutex_t lock; // for the plans
    ARRAY(struct plan *) plans;
    ARRAY(struct recorder *) recorders;
    struct cache l1, l2;
    unsigned l2_shift; // one line in 2 to this power is followed through L2

    struct table repeats; // see meter.c

    // The running launch.
    struct repeat *repeat; // or NULL
    bool is_resting;       // since it is taken to be as long as the last like it
    const struct launch *launch;
    struct launch_model model;
    uint64_t blocks, wave_blocks, sampled_multiprocessor;
    uint64_t l1_touches, l2_touches; // the most that are kept, of a warp and of a block
    struct block_weight *weights;    // NULL if there are too many blocks
};

// counting.c
void recorder_listen(struct recorder *recorder, struct events *events);
void recorder_close_blocks(struct recorder *recorder);
struct function_tally *open_tally(struct recorder *recorder, const struct function *function);

static inline struct function_tally *tally_of(struct recorder *recorder,
                                              const struct function *function)
{
    return function->number < recorder->functions.count &&
                   recorder->functions.items[function->number]->launch == recorder->launch
               ? recorder->functions.items[function->number]
               : open_tally(recorder, function);
}

static inline struct function_tally *tally_at(struct recorder *recorder, const struct site *site)
{
    struct function_tally *latest = recorder->latest;
    return latest && site->instruction >= latest->code && site->instruction < latest->code_end
               ? latest
               : (recorder->latest = tally_of(recorder, site_function(site)));
}

static inline struct access_tally *access_tally(struct function_tally *tally, uint32_t index,
                                                bool is_shared)
{
    struct access_tally **access = &tally->accesses[index][is_shared];
    return *access ? *access : (*access = allocate_aligned(sizeof **access));
}

// accesses.c
void settle_repeats(struct access_tally *tally, bool is_shared);
void recorder_listen_to_accesses(struct recorder *recorder, struct events *events);

// sums.c. The first `part` is `sum` itself.
void recorder_add(struct recorder *sum, struct recorder *part);

// words.c: the most atomics that one word takes from one line
struct word_counts *words_of_line(struct recorder *recorder, source_line line);
void words_count(struct word_counts *words, const struct access *access);
void words_add(struct recorder *sum, const struct recorder *part);
uint64_t words_busiest(const struct word_counts *words);

// caches.c
void caches_fit_memory(struct meter *meter);
void caches_note_transfer(struct meter *meter, const struct transfer *transfer);
void caches_replay(struct meter *meter, struct recorder *sum);

// The multiples of the golden ratio spread more evenly than random numbers do.
static inline bool is_in_l2_sample(const struct meter *meter, uint64_t line)
{
    return (line * UINT64_C(0x9E3779B97F4A7C15)) >> 32 >> (32 - meter->l2_shift) == 0;
}

// demands.c. Reports the costs too.
struct demands {
    struct demand cold, warm;
    struct demand crowded; // if so many such launches ran side by side that they filled the card
};
struct demands find_demands(struct meter *meter, const struct recorder *sum);

// division.c
void division_begin(struct meter *meter);
void division_end(struct meter *meter, const struct recorder *sum);
