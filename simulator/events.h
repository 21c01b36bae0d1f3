// What happens in the simulator, as checkers see it. The interpreter and the runtime only report
// events; each checker listens to those that it needs, and does all the judging and wording.
#pragma once

#include "simulator/grid.h"
#include "simulator/support/octets.h"

// Operations are strung into chains, in which each happens before the next. When more than this
// many are concurrent, some share a chain, which can hide a race between them but never invent
// one.
enum { CLOCK_COMPONENTS = 64 };

// For each chain, the serial number of its latest operation that is known to be complete.
struct vector_clock {
    uint32_t complete[CLOCK_COMPONENTS];
    double microseconds; // when they would all be, for the timers of events
};

// Anything that a stream does, or a node of a graph: a launch, a copy, a memset.
struct stream_operation {
    uint32_t serial, chain;
    const struct vector_clock *after; // what happens before it; valid during the event only
    bool may_be_concurrent;           // the program has more than one stream, or soon will
    bool ignores_default_stream;      // its stream is non-blocking
    bool is_in_per_thread_stream;
    bool is_staged; // a cudaMemcpy from ordinary host memory, which returns before the bytes arrive
    const char *name;
    const struct place *place; // of its call; for a node, where that was added or captured
    int device;
    uint32_t host_thread;
    uint32_t graph_launch; // numbers the launches of graphs; 0 outside one
    uint64_t stream;       // 0 for a default stream
    double start, end;     // estimates in microseconds, once it has ended
};

static inline bool is_complete_at(const struct stream_operation *operation,
                                  const struct vector_clock *clock)
{
    return clock->complete[operation->chain] >= operation->serial;
}

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };

enum access_pattern {
    PATTERN_SCATTERED,
    PATTERN_CONTIGUOUS, // all 32 lanes, each right after the one before
    PATTERN_UNIFORM,    // every active lane at the same place
};

// A block of two dimensions folds a warp into rows, which are seldom shorter than eight lanes.
enum octet_pattern {
    OCTETS_SCATTERED,  // or not all 32 lanes take part
    OCTETS_CONTIGUOUS, // within each octet
    OCTETS_UNIFORM,
};

// One instruction's lanes within one region, in bounds. It is reported before memory changes.
struct access {
    alignas(32) uint32_t offsets[WARP_SIZE]; // a lane that takes no part has the first one's
    struct site site;
    struct region *region;
    enum access_kind kind;
    enum access_pattern pattern;
    enum octet_pattern octets;
    uint32_t bytes;                          // for each lane
    uint32_t used_bytes;                     // if only some of those are asked for: a bit for each
    uint32_t local_start;                    // on a stack: where the variable begins
    const struct value *stored[MAX_RESULTS]; // the elements that a store writes
};

// A copy or a memset, reported before memory changes. A NULL region is ordinary host memory.
struct transfer {
    struct region *to, *from;
    uint64_t to_offset, from_offset, bytes;
    const void *host_source; // NULL for a memset, and when `from` is a region
    const char *call;
    const struct place *place;
};

// A memset is asked for, by the host or by a kernel.
struct memset_call {
    const struct region *region;
    int value;
    unsigned element_bytes; // 1, unless it is a node of a graph
    const char *call;
    const struct place *place;
};

// What cudaMallocPitch or cudaMalloc3D has made of a region.
struct pitched_rows {
    const struct region *region;
    uint64_t width, pitch; // in bytes
};

// A call that frees memory, reported before it does.
struct release {
    const struct region *region;
    const struct vector_clock *after; // what happens before it
    bool is_in_stream;
    const char *call;
    const struct place *place;
};

// The estimated time that a buffer has cost the host, as it is freed.
struct host_delay {
    const struct region *region;
    double start, end;
};

enum fault_kind { FAULT_BOUNDS, FAULT_ALIGNMENT, FAULT_FREED, FAULT_HOST, FAULT_NULL, FAULT_WILD };

struct fault {
    enum fault_kind kind;
    struct site site; // one lane
    enum access_kind access;
    uint64_t address;
    // For the first three kinds: what the address was meant for.
    const struct label *label;
    const struct place *freed_at;
    int64_t offset;
    uint64_t size;
    bool is_fatal; // otherwise a load gives zero, a store is dropped, and the kernel goes on
};

enum texture_fault_kind {
    TEXTURE_UNKNOWN,
    TEXTURE_DESTROYED,
    TEXTURE_OTHER_SORT,     // a surface object where a texture object is needed, or the reverse
    TEXTURE_OTHER_GEOMETRY, // only after this one does the kernel go on, with zeros
    SURFACE_MISALIGNED,
    SURFACE_OUTSIDE,
};

struct texture_fault {
    enum texture_fault_kind kind;
    struct site site;
    const struct texture *texture;
    int32_t at[3]; // in a surface: the byte, the row, and the slice or layer
};

enum use {
    USE_BRANCH,
    USE_ADDRESS,
    USE_MBARRIER,
    USE_STORE, // in global memory, where it is followed further
    // These are reported of a whole program only.
    USE_PRINT,
    USE_HOST_MEMORY, // it is stored where the host can read it, and where it is not followed
};

struct undefined_use {
    enum use use;
    struct site site; // one lane
    struct origin origin;
};

struct barrier_passed {
    const struct block_id *block;
    source_line line;
    bool is_whole_block;
    uint32_t arrived, released; // a bit for each warp
};

enum sync_error_kind {
    SYNC_TWO_BARRIERS, // threads of a block meet at different __syncthreads()
    SYNC_NOT_IN_MASK,  // a lane calls with a mask that leaves it out
    SYNC_DEADLOCK,     // every thread of the block waits, and none can go on; this is fatal
    // These are fatal too.
    SYNC_PART_OF_WARP,      // not all 32 lanes come to a matrix instruction
    SYNC_MBARRIER_DEADLOCK, // all threads that can run keep testing barriers, and none arrives
};

struct sync_error {
    enum sync_error_kind kind;
    struct site site, other; // `other.warp` is NULL if there is none
    uint32_t mask, other_mask;
    uint32_t expected, pending; // arrivals at an mbarrier
};

// What CUDA asks of the pointer to a wmma fragment. Less than half of it is a fault.
enum { FRAGMENT_ALIGNMENT = 32 };

// The lanes disagree about where a fragment lies, or its pointer has only half that alignment.
struct fragment_address {
    struct site site;
    uint32_t other_lanes; // whose pointer or stride is not the first lane's
};

enum mbarrier_step {
    MBARRIER_ATTACHED, // the current phase now waits for the lanes' copies
    MBARRIER_ARRIVED,
    MBARRIER_COMPLETED,
    MBARRIER_PASSED, // the lanes have found the phase before the current one complete
};

struct mbarrier_event {
    struct site site;
    uint64_t address;
    enum mbarrier_step step;
};

// Threads have branched past a barrier and exited, and the rest of their block has passed it.
struct skipped_barrier {
    const struct launch *launch;
    source_line barrier, branch;
    uint64_t block;
    uint32_t thread; // one of them
};

// Lanes have run every instruction from that of `site` up to `end`.
struct stretch {
    struct site site;
    const struct instruction *end;
    bool splits; // the last is a branch, at which they went both ways
};

enum halt_kind {
    HALT_BUDGET,
    HALT_CLOCK,
    HALT_ASSERTION,
    HALT_TRAP,
    HALT_STACK,
    HALT_BAD_CALL,
    HALT_BAD_FREE,
    HALT_PARENTS_MEMORY,   // `text` says which kind
    HALT_UNDEFINED_SYMBOL, // before the kernel starts
    HALT_LATER_CARD,       // `text` is the instruction that needs one
    HALT_UNSUPPORTED
};

// A kernel cannot go on.
struct halt {
    enum halt_kind kind;
    const struct launch *launch;
    struct site site; // when time is up: the running loop, or a NULL warp
    const char *text;
    uint64_t budget, launch_instructions;
};

// Comes every few million instructions, over all launches.
struct tick {
    const struct launch *launch;
    uint64_t instructions;
};

enum lane_state { LANES_RUNNING, LANES_AT_BARRIER, LANES_AT_COLLECTIVE };

struct position {
    struct site site;
    enum lane_state state;
};

// Where the lanes of all resident warps are, block by block.
struct positions {
    const struct launch *launch;
    ARRAY(struct position) all;
};

// A volatile or atomic read that a loop repeats.
struct poll {
    struct site site;
    const struct label *label; // NULL if there is none
    uint32_t index;
    bool takes_lock; // by exchange, or by compare and swap
};

// Every resident warp waits, or goes round a loop in which nothing changes.
struct deadlock {
    struct positions positions;
    struct poll poll;
    struct site loop;
    uint64_t blocks_outside; // that have not started
};

// Host code has touched a region that it may not. A checker that knows why says what is to happen.
struct host_fault {
    struct region *region;
    int64_t offset;
    const struct place *place;
    bool *is_explained, *may_resume;
};

// A kernel calls cudaGraphSetConditional.
struct condition_set {
    uint64_t handle;
    uint32_t value;
};

// Host code reads or writes pinned or managed memory.
struct host_use {
    uintptr_t address;
    uint64_t bytes;
    bool writes;
    const struct place *place;
};

// After a speculative run, which reports no single access: a part of pinned or managed memory.
struct bytes_used {
    struct region *region;
    uint64_t offset, bytes;
    bool writes;
};

enum event {
    EVENT_ALLOCATION,       // struct region, with its first contents
    EVENT_PITCHED_ROWS,     // struct pitched_rows
    EVENT_RELEASE,          // struct release
    EVENT_HOST_INPUT,       // struct job_argument: an input that arrives in host memory
    EVENT_COLLECTION,       // struct region: an output, after the entry point has returned
    EVENT_OPERATION_BEGIN,  // struct stream_operation
    EVENT_OPERATION_END,    // struct stream_operation
    EVENT_HOST_RESUMES,     // nothing: a call of the runtime returns to host code
    EVENT_HOST_WAIT,        // struct vector_clock: what the host now knows to be complete
    EVENT_HOST_DELAY,       // struct host_delay
    EVENT_HOST_FUNCTION,    // struct place: of the oldest that has yet to run, or NULL
    EVENT_MEMSET,           // struct memset_call, before its transfers
    EVENT_TRANSFER,         // struct transfer
    EVENT_LAUNCH_BEGIN,     // struct launch
    EVENT_LAUNCH_END,       // struct launch
    EVENT_COST,             // struct cost, of meter/meter.h
    EVENT_LAUNCH_MEASURED,  // struct measured_launch, of the same
    EVENT_HOST_LAUNCH_END,  // struct tick: a launch from the host, and all that it launched
    EVENT_CHILD_QUEUED,     // struct site: one lane
    EVENT_CHILD_BEGIN,      // struct child, before its launch or its transfers
    EVENT_BLOCK_BEGIN,      // struct block_id
    EVENT_ACCESS,           // struct access, to any memory but shared and local
    EVENT_SHARED_ACCESS,    // struct access
    EVENT_LOCAL_ACCESS,     // struct access
    EVENT_BYTES_USED,       // struct bytes_used
    EVENT_CONFLICT,         // nothing: the race checker of a speculative run has its doubts
    EVENT_FENCE,            // struct site
    EVENT_WARP_SYNC,        // struct site: any _sync call, with all the lanes that took part
    EVENT_BARRIER,          // struct barrier_passed
    EVENT_BARRIER_SKIPPED,  // struct skipped_barrier, as the launch ends
    EVENT_MBARRIER,         // struct mbarrier_event, after its access
    EVENT_COPIES_COMMITTED, // struct site
    EVENT_COPIES_AWAITED,   // struct site
    EVENT_MATRIX_PRODUCT,   // struct site
    EVENT_ODD_FRAGMENT,     // struct fragment_address
    EVENT_STRETCH,          // struct stretch, before a barrier at its end is passed
    EVENT_MARK,             // struct site, under the debugger
    EVENT_CONDITION_SET,    // struct condition_set
    EVENT_FAULT,            // struct fault
    EVENT_TEXTURE_FAULT,    // struct texture_fault
    EVENT_TEXTURE_MADE,     // struct region: memory that a texture object now reads
    EVENT_UNDEFINED_USE,    // struct undefined_use
    EVENT_SYNC_ERROR,       // struct sync_error
    EVENT_HALT,             // struct halt
    EVENT_TICK,             // struct tick
    EVENT_INTERRUPT,        // struct positions
    EVENT_DEADLOCK,         // struct deadlock
    EVENT_HOST_FAULT,       // struct host_fault, from a signal handler
    EVENT_WATCHED_USE,      // struct host_use, of bytes that AddressSanitizer watches for a checker
    EVENT_SYSTEM_CALL,      // struct host_use, by a call such as read() or fwrite()
    EVENT_LATE_OUTPUT,      // struct place: of the last launch that printed, as the program ends
    EVENT_FINISH,           // bool: whether the submission ran to its end
    EVENT_COUNT,
};

struct listener {
    void (*handle)(void *checker, const void *event);
    void *checker;
    bool is_optional; // it can do without the accesses of a speculative run
};

struct events {
    ARRAY(struct listener) listeners[EVENT_COUNT];
};

static inline void events_listen(struct events *events, enum event event,
                                 void (*handle)(void *checker, const void *event), void *checker)
{
    ARRAY_PUSH(events->listeners[event], (struct listener){handle, .checker = checker});
}

static inline void events_listen_if_serial(struct events *events, enum event event,
                                           void (*handle)(void *checker, const void *event),
                                           void *checker)
{
    ARRAY_PUSH(events->listeners[event], (struct listener){handle, checker, true});
}

// Ends all of one checker's listening.
static inline void events_dismiss(struct events *events, const void *checker)
{
    for (int event = 0; event < EVENT_COUNT; event++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < events->listeners[event].count; i++)
            if (events->listeners[event].items[i].checker != checker)
                events->listeners[event].items[kept++] = events->listeners[event].items[i];
        events->listeners[event].count = kept;
    }
}

static inline void events_report(const struct events *events, enum event event, const void *what)
{
    for (uint32_t i = 0; i < events->listeners[event].count; i++) {
        const struct listener *listener = &events->listeners[event].items[i];
        listener->handle(listener->checker, what);
    }
}

// Warps take their turns in a shuffled order, which hides a walk through an array from the
// processor. So a contiguous access asks for what blocks a little further on will need.
static inline void prefetch_ahead(const void *start)
{
    const uintptr_t distance = 4096;
    __builtin_prefetch((const void *)((uintptr_t)start + distance));
    __builtin_prefetch((const void *)((uintptr_t)start + distance + 64));
}

static inline uint64_t value_lane(const struct value *value, enum width width, unsigned lane)
{
    if (width == WIDTH_PREDICATE)
        return value->predicate >> lane & 1;
    return width == WIDTH_64 ? value->wide[lane] : value->narrow[lane];
}

// What an index counts. The optimiser reads arrays of words several at a time, while a vector of
// bytes is most likely a pixel.
static inline uint32_t element_size(const struct label *label,
                                    const struct instruction *instruction)
{
    if (label->element_bytes || !instruction)
        return label->element_bytes ? label->element_bytes : 4;
    const struct memory_operation *memory = &instruction->memory;
    if (memory->index_bytes)
        return memory->index_bytes;
    return memory->element_bytes == 1 ? memory->element_count : memory->element_bytes;
}

// The same for the two rows of a warp in a 2-D block, which the next blocks carry on.
static inline void prefetch_rows(const void *first, const void *second)
{
    const uintptr_t distance = 128;
    __builtin_prefetch((const void *)((uintptr_t)first + distance));
    __builtin_prefetch((const void *)((uintptr_t)second + distance));
}
