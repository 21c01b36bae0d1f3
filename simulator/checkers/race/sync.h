// The order that threads make by themselves, with fences, atomics and volatile flags. It follows
// the PTX memory model: a release is a fence and then a strong write, an acquire is a strong read
// and then a fence, and all four must have a scope that takes in both threads.
#pragma once

#include "simulator/checkers/checkers.h"

// A serial number, times 32, plus the lane. 0 is "never". Signed, since processors compare those
// faster.
typedef int32_t epoch;

struct epoch_range {
    epoch from, until;
};

enum scope { SCOPE_DEVICE, SCOPE_BLOCK, SCOPE_COUNT };

struct fence {
    epoch time;
    epoch barrier, synced; // the latest of its block and of its warp, then
    uint32_t lanes;        // that have ever fenced
    source_line line;
};

enum wait_kind {
    WAIT_TICKET, // an atomicAdd or its like, which tells the last block that it is the last
    WAIT_FLAG,
    WAIT_LOCK,
};

// A strong read that threads may have taken for leave to go on.
struct wait {
    epoch time; // 0 if there is none
    source_line line;
    uint64_t address;
    enum wait_kind kind;
    bool is_block_scope, is_only_tested;
};

// What a warp or a block knows of other threads' accesses, as nodes of the graph or 0.
struct knowledge {
    uint32_t acquired;
    uint32_t
        seen[SCOPE_COUNT]; // strong reads have found these: a fence of that scope acquires them
    struct wait wait;      // the latest
};

// A release: it covers accesses in one block, and all that its parents cover. A join of two has
// parents only.
struct sync_node {
    epoch time;
    uint32_t parents[2];
    uint32_t block, warp;
    epoch block_before, block_reads_before, warp_before;
    uint32_t lanes; // and these of the warp, before `lanes_before`
    epoch lanes_before;
    epoch atomic;                // the one that made it
    struct epoch_range landings; // of asynchronous copies, by any of the block's threads
    struct {
        uint32_t visit, next_found;
    } marks[2]; // each search's
};

enum { SEARCH_ROOTS = 4 };

// A search backwards in time from what one warp knows, which the next question resumes.
struct search {
    uint32_t visit, roots[SEARCH_ROOTS];
    ARRAY(uint32_t) frontier; // a heap
    uint32_t answer; // the node that covered the latest question, as it mostly does the next
    struct found_bucket *found; // the nodes that it has reached, by block
};

// A strong write that may be meant for another thread to see.
struct signal {
    epoch time, barrier; // and its block's latest barrier then
    uint64_t address;
    uint32_t lanes;
    struct fence fences[SCOPE_COUNT]; // of its warp
    bool gives_lock_back;
};

// From a swap that may have taken a lock, by one lane.
struct critical_section {
    uint64_t lock;
    epoch taken, given_back;          // `taken` is 0 outside one
    struct fence fences[SCOPE_COUNT]; // the first that reach so far
};

enum { REMEMBERED_SIGNALS = 1 << 12, REMEMBERED_SECTIONS = 16 };

struct sync_graph {
    ARRAY(struct sync_node) nodes; // [0] is none
    struct table at_address;       // what has been released there, to the device and in each block
    bool is_in_use;                // this launch has had a fence

    // The blocks that have come to a grid.sync() so far, and what they bring.
    uint32_t grid_arrivals, grid_pending;

    struct search searches[2]; // from what has been acquired, and from all that has been seen
    int64_t credit;            // steps that searching may still take

    struct table observations; // see observations.c
    epoch observed_from;       // earlier ones are forgotten

    struct signal signals[REMEMBERED_SIGNALS]; // a ring
    uint32_t signal_count;
    struct critical_section sections[REMEMBERED_SECTIONS]; // a ring, of those that fenced late
    uint32_t section_count;
};

enum order { UNORDERED, LACKS_ACQUIRE, ORDERED };

struct race_checker;
struct block_order;
struct access_record;
struct conflict;

static inline enum scope scope_of(const struct memory_operation *memory)
{
    return memory->block_scope ? SCOPE_BLOCK : SCOPE_DEVICE;
}

// CUB answers for its own fences.
static inline bool is_acquire(const struct memory_operation *memory)
{
    return memory->order == ORDER_ACQUIRE || memory->order == ORDER_ACQUIRE_RELEASE ||
           memory->is_in_cub;
}

// sync_graph.c
void sync_graph_reset(struct race_checker *checker);
uint32_t sync_graph_add(struct race_checker *checker, struct sync_node node);
uint32_t sync_graph_join(struct race_checker *checker, uint32_t a, uint32_t b);
enum order sync_graph_orders(struct race_checker *checker, epoch old, unsigned lane);

// release_acquire.c
struct fence fence_at(const struct race_checker *checker, const struct site *site);
struct sync_node node_of_fence(const struct block_order *block, uint32_t warp, struct fence fence);
void note_fence(struct race_checker *checker, const struct site *site);
// For a volatile or atomic access of epoch `own`, once it has been checked.
void note_strong_access(struct race_checker *checker, const struct access *access, epoch own);
void note_barrier(struct race_checker *checker, struct block_order *block,
                  const struct barrier_passed *barrier);

// The first strong write to `address` by the block of epoch `after`, between that and `before`. One
// by the same warp is preferred.
const struct signal *find_signal(const struct race_checker *checker, epoch after, uint64_t address,
                                 epoch before);

// locks.c
void locks_note_swap(struct race_checker *checker, const struct access *access, unsigned lane,
                     epoch own);
void locks_note_acquire(struct race_checker *checker, enum scope scope, source_line line);
void locks_note_write(struct race_checker *checker, const struct access *access, uint32_t lanes,
                      epoch own);
// For two accesses that are in order, the later one within a critical section.
void locks_check_pair(struct race_checker *checker, struct conflict conflict);

// observations.c
// Whether an access is an atomic that asks how things stand, and does not only count.
bool is_waiting_atomic(const struct access *access);
// Returns whether it is a read that the thread goes by.
bool observations_note(struct race_checker *checker, const struct access *access, epoch own);
bool gives_lock_back(const struct race_checker *checker, const struct access *access,
                     unsigned lane);
// Whether the current warp has looked at `address` since the access of epoch `old` to it.
bool has_observed(const struct race_checker *checker, uint64_t address, epoch old,
                  const struct access_record *own);
