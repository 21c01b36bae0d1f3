// race: two accesses to the same bytes, one of them a write, of which neither happens before the
// other.
//
// Every access gets an epoch: one number that tells both when it was made and, through a record, by
// which thread. Memory has a shadow that keeps the epochs of the latest accesses to each word. All
// epochs come from one counter, so happens-before is mostly a comparison with one number: what a
// block did before its last barrier has an epoch below that barrier's, and what earlier launches
// did has one below this launch's.
//
//   shadow.c           the epochs in memory
//   accesses.c         the epoch of each access, and the log of reads that can wait
//   check.c            an access against the shadow
//   idioms.c           what makes a race harmless
//   transfers.c        each copy and memset against them
//   history.c          who made each epoch; happens-before from barriers, warp syncs and streams
//   release_acquire.c  happens-before from fences and atomics, in the graph of sync_graph.c
//   observations.c     the order of accesses to one flag or counter
//   locks.c            the fences of a lock that this order of its holders did not need
//   mbarriers.c        happens-before from barriers in shared memory, in that graph too
//   async_copies.c     copies to shared memory, which are in flight until a wait
//   children.c         happens-before between grids that kernels launch
//   wording.c          the finding, with its hint from hints.c or handoff_hints.c
#pragma once

#include "simulator/checkers/race/sync.h"

enum { EPOCH_STEP = WARP_SIZE, LANE_MASK = WARP_SIZE - 1, LAST_EPOCH = INT32_MAX - 4 * EPOCH_STEP };

// Accesses that are further apart than this are taken to be in order.
enum { REMEMBERED_ACCESSES = 1 << 22, REMEMBERED_OPERATIONS = 256, MAX_SYNC_NODES = 1 << 21 };

// What can make a race harmless.
enum benign_idiom {
    IDIOM_NONE,
    IDIOM_PRECEDES_ATOMIC, // see struct memory_operation
    IDIOM_CORRECTED,       // and the atomic makes up for an old value
    IDIOM_WAITS,           // see is_waiting_atomic()
    IDIOM_CLAMP,           // in a program, see struct memory_operation
    IDIOM_ONLY_TESTED,     // in a program, a read that only goes into == or !=
    IDIOM_SAME_VALUE, // a write of what another thread wrote too: whoever reads it may be one of
                      // them
};

struct access_record {
    uint32_t block;
    source_line line;
    uint8_t warp;
    bool writes : 1;
    bool is_atomic : 1; // or a volatile read of a flag
    bool is_volatile : 1, is_block_scope : 1;
    bool is_landing : 1;      // of an asynchronous copy, at the wait for it
    uint8_t idiom;            // enum benign_idiom
    uint32_t unchanged_lanes; // those that stored what was there
};

// What is wrong with a flag or a lock that should order two accesses.
enum flaw {
    FLAW_UNKNOWN,
    FLAW_NO_ACQUIRE, // a fence in the later thread is all that is missing
    FLAW_NO_RELEASE,
    FLAW_NO_BARRIER,
    FLAW_LOCK_NOT_ACQUIRED,
    FLAW_LOCK_NOT_RELEASED,
    FLAW_BLOCK_FENCE,
    FLAW_BLOCK_ATOMIC,
    FLAW_NOT_AWAITED, // the earlier is an asynchronous copy that is still in flight
};

struct conflict {
    epoch earlier, later;
    const struct region *region;
    uint32_t offset;
    const struct instruction *instruction; // the later access's, or NULL for a copy
    bool is_on_flags; // the launch stores one value all over this buffer in global memory
    enum flaw flaw;
    source_line flaw_line;
};

struct warp_order {
    epoch synced; // its latest sync of all lanes
    // After a sync of only some: for each lane, how far it knows each other lane's accesses.
    bool has_pairs;
    epoch (*pairs)[WARP_SIZE];

    struct fence fences[SCOPE_COUNT]; // its latest that reach so far
    struct knowledge known;
    uint32_t informed_lanes; // that `known` holds for
    struct epoch_range
        landed; // the latest copies that all its lanes have waited for at an mbarrier
    struct critical_section section;
    struct conflict under_lock; // in that section, with an earlier holder; none if `later` is 0
};

struct block_order {
    uint32_t index;
    epoch start, barrier;
    source_line barrier_line;
    uint32_t fenced; // a node for all the fences that came before its barriers, or 0
    struct knowledge known;
    bool has_waited; // any of its warps
    struct warp_order warps[MAX_BLOCK_WARPS];
    struct warp_copies *copies[MAX_BLOCK_WARPS]; // made when first needed
    ARRAY(struct mbarrier_order) mbarriers;
};

struct past_operation {
    epoch start;
    struct stream_operation operation;
    uint64_t launch;  // its serial number; 0 for another operation
    bool has_release; // a fence and an atomic, as in a lock that kernels in several streams share
    bool happens_before_current;
    uint32_t grid[3], block[3];
};

struct family_tree {
    ARRAY(struct lineage) lineage; // by depth
    uint32_t depth;                // of the running grid
    bool is_in_child;
    struct past_operation *children; // a ring
    uint64_t child_count;
};

struct race_checker {
    struct reporter *reporter;
    epoch now;
    uint32_t generation;           // of the epochs; it changes when the counter starts again
    struct access_record *records; // a ring, by epoch
    epoch ring_start;

    struct past_operation operations[REMEMBERED_OPERATIONS]; // a ring
    uint32_t operation_count;
    epoch operation_start; // or that of its running child
    epoch family_start;    // the operation's own
    struct family_tree tree;
    epoch ordered_below; // everything in global memory below this happens before the current
                         // operation
    bool may_be_concurrent;
    bool trusts_phases; // no block of this launch has met at two barriers: see decode/phases.c
    bool logs_reads;    // see struct shadow
    const struct launch *launch;
    bool has_global_atomic, has_async_copies; // in this launch so far

    struct block_order *blocks[MAX_RESIDENT_BLOCKS];
    // All epochs since `warp_run` are this warp's, and all since `block_run` its block's.
    const struct warp_id *warp_id;
    struct block_order *block;
    struct warp_order *warp;
    epoch warp_run, block_run;

    struct sync_graph graph;
    uint64_t last_conflict; // its two lines, to skip repeats quickly
};

enum row { ROW_WRITE, ROW_READ, ROW_OLDER_READ, ROW_ATOMIC, ROW_OLDER_ATOMIC, ROW_COUNT };

// A read of shared memory that the rows do not show yet.
struct logged_read;

struct shadow {
    epoch *rows[ROW_COUNT]; // those for atomics are made when first needed
    int row_count;
    size_t cells;
    unsigned shift; // a cell is a word, until something smaller is accessed; then a byte
    uint32_t generation;
    uint64_t launch;
    bool has_block_atomics; // ever
    bool is_only_read;      // in that launch, so there is nothing to race with
    enum { STORED_NOTHING, STORED_ONE_VALUE, STORED_SEVERAL } stored; // in that launch
    uint64_t stored_value;

    // Of shared memory. While nothing has been written since the block's barrier, reads race with
    // nothing, and matter only if a write comes before the next.
    epoch last_write, log_floor;
    uint32_t logged_count;
    struct logged_read *log;
    epoch *in_flight; // for each word: the start of a copy that has yet to land there, or 0
};

// shadow.c
struct shadow *shadow_of(struct region *region);
void shadow_prepare(const struct race_checker *checker, struct shadow *shadow, bool needs_bytes,
                    bool needs_atomics);

// accesses.c: gives the rows the reads that were put off
void shadow_replay_log(struct race_checker *checker, const struct region *region);

// async_copies.c
void copies_listen(struct race_checker *checker);
void copies_note_start(struct race_checker *checker, const struct access *access,
                       struct shadow *shadow, epoch own);
void copies_check_access(struct race_checker *checker, const struct access *access);
// For a warp of the current block, with a time for each of its lanes.
void copies_land(struct race_checker *checker, uint32_t warp, const epoch *started_before);

// mbarriers.c
void mbarriers_listen(struct race_checker *checker);
// All epochs from `first` on are landings, which the barriers that wait for copies now pass on.
void mbarriers_note_landings(struct race_checker *checker, epoch first);

// idioms.c
uint32_t unchanged_lanes(const struct access *access); // of a store
void idioms_note_store(const struct race_checker *checker, const struct access *access,
                       struct shadow *shadow, epoch floor, struct access_record *record);
// Whether the read gets what it needs, whichever of the two comes first.
bool read_is_harmless(const struct access_record *read, const struct access_record *write,
                      unsigned writing_lane);

// A set's case has its output to tell whether a race did harm, and a program has only these.
static inline enum benign_idiom idiom_of_read(const struct race_checker *checker,
                                              const struct memory_operation *load)
{
    if (load->is_corrected)
        return IDIOM_CORRECTED;
    if (load->precedes_atomic)
        return IDIOM_PRECEDES_ATOMIC;
    return load->is_only_tested && is_program(checker->reporter) ? IDIOM_ONLY_TESTED : IDIOM_NONE;
}

// history.c
void history_switch_warp(struct race_checker *checker, const struct warp_id *warp);
// Whether the access of epoch `old` happens before the one that `lane` of the current warp makes
// now.
enum order happens_before(struct race_checker *checker, epoch old, unsigned lane);
const struct past_operation *history_operation_of(struct race_checker *checker, epoch old);
bool may_have_acquired_from(const struct race_checker *checker, const struct past_operation *past);
void history_forget(struct race_checker *checker);
void history_listen(struct race_checker *checker);

static inline struct access_record *history_record(const struct race_checker *checker, epoch old)
{
    return &checker
                ->records[(uint32_t)(old - checker->ring_start) / EPOCH_STEP % REMEMBERED_ACCESSES];
}

static inline void history_use_warp(struct race_checker *checker, const struct warp_id *warp)
{
    if (warp != checker->warp_id)
        history_switch_warp(checker, warp);
}

// The caller fills in its record.
static inline epoch history_next(struct race_checker *checker)
{
    checker->now += EPOCH_STEP;
    return checker->now - EPOCH_STEP;
}

// For what one instruction adds. The counter starts again well before it would overflow.
static inline void history_make_room(struct race_checker *checker)
{
    if (checker->now > LAST_EPOCH || checker->graph.nodes.count > MAX_SYNC_NODES)
        history_forget(checker);
}

// children.c
void family_tree_listen(struct race_checker *checker);
void family_tree_begin(struct race_checker *checker);
void family_tree_forget(struct family_tree *tree);
struct past_operation *family_tree_running(const struct family_tree *tree); // NULL outside a child
// The operation, or the child within it.
const struct past_operation *history_grid_of(struct race_checker *checker, epoch old);
// For an epoch of this operation, from before the running child.
bool family_tree_orders(struct race_checker *checker, epoch old);
bool family_tree_is_ancestors(const struct family_tree *tree, epoch old);

// wording.c
void report_race(struct race_checker *checker, const struct conflict *conflict);
