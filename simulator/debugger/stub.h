// The debugger's part in the simulator: see grader/protocol/debug.h. It listens to events as a
// checker does, and stops the program by not returning until it has been told to go on.
//
//   stub.c         the moments of a run
//   messages.c     the debugger's orders and questions
//   triggers.c     whether to stop at one
//   threads.c      where a thread is, and what it can see
//   evaluate.c     the stack machine
//   checkpoints.c  the copies of the process from which replays start
#pragma once

#include "grader/protocol/debug.h"
#include "simulator/checkers/checkers.h"
#include "simulator/execute/warp.h"

// An access that a trigger may want, from its event until its mark.
struct noted_access {
    uint32_t trigger, lanes;
    const struct region *region;
    bool writes, is_atomic;
    uint32_t bytes, offsets[WARP_SIZE];
    uint8_t old[WARP_SIZE][MAX_ACCESS_BYTES], old_defined[WARP_SIZE][MAX_ACCESS_BYTES];
};

struct stub {
    struct machine *machine;
    int socket, replay_socket;
    bool is_replay, wants_pause;
    uint64_t time;
    uint64_t blocks_begun; // of the running launch
    ARRAY(struct module *) modules;

    struct run_order *order;
    const struct trigger *triggers;
    bool has_access_trigger;
    ARRAY(struct noted_access) accesses;
    ARRAY(struct hit) hits;

    uint64_t next_checkpoint; // in warp instructions
    long page_faults;         // at the latest
};

void stub_start(struct reporter *reporter, struct machine *machine);

// messages.c. Each ends the process if the debugger has gone.
void stub_tell(const struct stub *stub, enum message_type type, const void *body, size_t bytes);
enum message_type stub_take_message(struct stub *stub);
// Answers questions until there is an order to run.
void stub_serve(struct stub *stub);
// The same, but an order that comes before `answer` was already on its way, and does not count.
void stub_serve_after(struct stub *stub, enum message_type answer);

// triggers.c
void triggers_note_access(struct stub *stub, const struct access *access);
// Whether triggers_test() may have anything to do at a mark. Most moments take no more than this.
static inline bool triggers_may_hit(const struct stub *stub, const struct mark *mark)
{
    bool may_hit = stub->accesses.count > 0;
    for (uint32_t i = 0; mark->kind == MARK_STATEMENT && i < stub->order->trigger_count; i++)
        may_hit |= stub->triggers[i].kind == TRIGGER_STEP ||
                   (uint32_t)stub->triggers[i].address == mark->offset;
    return may_hit;
}

// Fills in the hit, and the access if there is one. Returns whether the run should stop.
bool triggers_test(struct stub *stub, const struct site *site, struct stop *stop);

// threads.c

// Some lanes of a warp that are in one call.
struct viewpoint {
    const struct warp *warp; // NULL if there is no such thread: then only global memory is seen
    const struct group *group;
    uint32_t lanes;
};

struct viewpoint viewpoint_of(const struct stub *stub, struct thread_id thread);
bool thread_has_ended(const struct stub *stub, struct thread_id thread);
void thread_describe(const struct stub *stub, struct thread_id thread, struct thread_state *state);
code_address address_of(const struct function *function, const struct instruction *instruction);

// The buffer that an address lies in or near.
struct memory_place {
    const struct region *region; // or NULL
    const struct label *label;
    uint64_t start, bytes; // as the thread knows it
    uint64_t offset;       // of its start, in the region
};

struct memory_place memory_find(const struct stub *stub, const struct warp *warp, unsigned lane,
                                uint64_t address);
// Returns how many of the bytes could be read.
uint64_t memory_read(const struct stub *stub, const struct warp *warp, unsigned lane,
                     uint64_t address, uint64_t bytes, uint8_t *data, uint8_t *defined);

static inline struct slot *frame_slots(const struct frame *frame)
{
    return (struct slot *)(frame->registers + frame->function->marked->slots_offset);
}

// evaluate.c
struct lane_values {
    uint64_t bits[WARP_SIZE];
    uint32_t undefined, unreadable, divided_by_zero; // lanes
    uint32_t lost;                                   // some of the undefined ones
    uint32_t wanted_bytes;                           // where one is unreadable
};

static inline uint32_t true_lanes(const struct lane_values *values)
{
    uint32_t lanes = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        lanes |= LANE_BITS[lane] & (0 - (uint32_t)(values->bits[lane] != 0));
    return lanes;
}

// The result is valid until the next call.
const struct lane_values *evaluate(const struct stub *stub, const struct code *code,
                                   struct viewpoint viewpoint);
void fold_constants(struct code *code);

// checkpoints.c. In each replay of the checkpoint, this returns again.
void checkpoint_make(struct stub *stub, bool begins_launch);
