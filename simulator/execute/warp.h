// What the files of the interpreter share.
//
// A warp's lanes are split into groups, each at one instruction of one call. One group runs at a
// time, an instruction for all its lanes at once.
#pragma once

#include "simulator/execute/machine.h"

#define POISON_BITS (UINT64_C(0x0101010101010101) * POISON_BYTE)

// One call of a function, by some lanes of a warp.
struct frame {
    struct function *function;
    uint8_t *registers, *pool;
    struct frame *caller; // also the next spare frame
    const struct instruction *call;
    source_line caller_line; // the innermost of the student's lines among the calls
    uint32_t lanes;          // that have yet to return
    uint32_t depth;
    uint32_t stack_offset;
    uint32_t window_bits; // see stack.c
    uint64_t windows;
};

enum group_state {
    GROUP_READY,
    GROUP_ASLEEP, // it seems to wait for other lanes of its warp, which get their turn first
    GROUP_AT_BARRIER,
    GROUP_AT_COLLECTIVE,
    GROUP_AT_MATRIX,
};

struct group {
    struct frame *frame;
    const struct instruction
        *next; // while it waits or an event is reported: the instruction at hand
    uint32_t lanes;
    uint16_t state;   // enum group_state
    uint16_t barrier; // the one that it waits at
};

// See deadlock.c.
struct watched_warp {
    uint64_t serial;    // of the watch in which it last ran
    uint64_t state;     // a hash, from the end of an earlier turn
    uint32_t lanes_run; // since then
    uint32_t turns;
    bool repeats;
};

// See specials.c.
struct warp_clock {
    uint64_t waited;
    uintptr_t readers[2];          // the latest two places that read it
    uint64_t reads, waited_before; // since, and until, any other place did
    uint64_t streak;               // of reads by the first of them
};

struct warp {
    struct warp_id id;
    struct machine *machine;
    struct block *block;

    struct group running;
    uint8_t *storage[2]; // the running group's, by enum storage
    uint32_t group_count;
    struct group groups[WARP_SIZE]; // all but the running one

    uint32_t loop_turns; // backward branches taken
    uint32_t idle_turns; // polling loops gone round since it last changed memory

    struct region stack; // the local memory of each lane, one after the other
    uint32_t stack_stride;

    uint32_t choosing;       // lanes between a branch that garbage decided and its end
    struct choices *choices; // made when first needed

    struct matrix_operands *matrix_operands; // made when first needed
    uint32_t failing_lanes;                  // see mbarriers.c

    struct warp_clock clock;
    struct watched_warp watched;
};

struct barrier {
    uint32_t arrived, waiting, expected; // threads; 0 expects all that are live
    uint32_t warps;
    struct site first;
    // For __syncthreads_count() and its kin, over the predicates:
    uint32_t true_count, false_count;
    bool has_undefined;
    struct origin origin;
};

struct block {
    struct block_id id;
    uint32_t coordinates[3];
    uint32_t warp_count, live_threads;
    uint32_t ready_warps, busy_barriers; // a bit for each
    uint32_t failed_tests;               // see mbarriers.c
    struct barrier barriers[BARRIERS_PER_BLOCK];
    struct skipped_barriers leavers; // branches past all barriers, since the last one
    uint64_t shared_launch;          // the launch that `shared` was made for
    uint32_t shared_count;
    struct region *shared; // [0] is none
    struct warp warps[MAX_BLOCK_WARPS];
};

enum turn_end {
    TURN_BLOCKED, // all its lanes wait or have exited
    TURN_OVER,
    TURN_IDLE, // it is waiting for another warp to change memory
};

// interpreter.c
enum turn_end warp_run(struct warp *warp);

// groups.c
void warp_add_group(struct warp *warp, struct group group);
// Makes the earliest ready group the running one. `*meeting` is where it would join the next.
bool warp_choose_group(struct warp *warp, const struct instruction **meeting);
void warp_exit_lanes(struct warp *warp);
// That of a lane, which is given as a bit; NULL if it has exited.
const struct group *warp_group_of(const struct warp *warp, uint32_t lane);
uint32_t warp_ready_lanes(const struct warp *warp); // but for the running ones

// launch.c
_Noreturn void machine_abandon(struct machine *machine, enum launch_outcome outcome);
// For a step whose effect depends on the order of blocks. In a speculative run it does not return.
void machine_need_serial_run(struct machine *machine);
_Noreturn void machine_stop(struct machine *machine); // the process too
_Noreturn void warp_halt(struct warp *warp, const struct instruction *instruction, uint32_t lanes,
                         enum halt_kind kind, const char *text);
// For a machine that runs some of a launch's blocks, each by itself and to its end.
void machine_enter_launch(struct machine *machine, struct launch *launch);
void machine_run_alone(struct machine *machine, uint64_t index);
void machine_leave_launch(struct machine *machine);
uint64_t machine_root_address(const struct machine *machine, const struct function *function,
                              unsigned root);

// deadline.c
void machine_set_deadline(struct machine *machine);
void machine_charge(struct machine *machine, uint64_t cost);
void machine_pass_deadline(struct machine *machine);
struct positions machine_positions(const struct machine *machine, const struct launch *launch);
void machine_report_interrupt(struct machine *machine, const struct launch *launch);

// deadlock.c
void deadlock_tick(struct machine *machine);
void deadlock_stop_watching(struct machine *machine);
// While the watch is on: after a group has run, and after all blocks have.
void deadlock_watch_warp(struct warp *warp, bool ends_turn);
void deadlock_check(struct machine *machine, uint64_t blocks_outside);

// frames.c
struct frame *warp_push_frame(struct warp *warp, struct function *function, struct frame *caller,
                              uint32_t lanes);
void frame_release_lanes(struct machine *machine, struct frame *frame, uint32_t lanes);
void execute_call(struct warp *warp, const struct instruction *instruction);
void execute_return(struct warp *warp);

// stack.c
// The variable that a local address was meant for. It has no label if there is none.
struct stack_place {
    const struct label *label;
    uint32_t start, bytes; // in a lane's stack
    int64_t offset;        // of the address, which may lie outside
};
struct stack_place find_in_frames(const struct frame *innermost, uint32_t address);

static inline struct stack_place find_on_stack(const struct warp *warp, uint32_t address)
{
    return find_in_frames(warp->running.frame, address);
}

// Where a generic address lies in a lane's stack; UINT64_MAX if it is in no local variable.
uint64_t position_on_stack(const struct warp *warp, uint64_t address);
void frame_place_windows(struct frame *frame);
bool frame_has_windows(const struct frame *frame); // false if the addresses have run out
uint32_t frame_variable_address(const struct frame *frame, uint32_t index);

// builtins.c
void execute_builtin(struct warp *warp, const struct instruction *instruction, const char *name,
                     uint32_t lanes);

// specials.c
void execute_special(struct warp *warp, const struct instruction *instruction);
void execute_sleep(struct warp *warp, const struct instruction *instruction);
void execute_parameter(struct warp *warp, const struct instruction *instruction);

// access.c
void execute_access(struct warp *warp, const struct instruction *instruction);
// The region that a generic address lies in or near, or NULL.
struct region *warp_find_region(const struct warp *warp, uint64_t address);

// load_store.c, atomics.c and mbarriers.c, for an access that has been located and reported
bool is_all_defined(const struct access *access);
void perform_load(struct warp *warp, const struct access *access);
void perform_store(struct warp *warp, const struct access *access);
void perform_atomic(struct warp *warp, const struct access *access);
void perform_mbarrier(struct warp *warp, const struct access *access);
uint64_t atomic_combine(const struct memory_operation *memory, uint64_t old, uint64_t operand,
                        uint64_t replacement);
uint64_t atomic_add_floats(struct machine *machine, const struct memory_operation *memory,
                           bool is_shared, uint64_t old, uint64_t operand);
uint64_t access_undefined_bits(const struct access *access, uint32_t offset, unsigned bytes);
// Where the undefined bits that an access reads at `offset` come from: from before, or from here.
struct origin access_origin(const struct access *access, uint32_t offset, uint64_t undefined_bits);

// textures.c and surfaces.c
void execute_texture(struct warp *warp, const struct instruction *instruction);
void execute_surface(struct warp *warp, const struct instruction *instruction);
// The object that the first lane of `site` names. `site` keeps the lanes that name the same.
const struct texture *find_texture(struct warp *warp, struct site *site);

// faults.c, for an access of one lane. Each returns only if the kernel may go on without it.
void report_fault(struct warp *warp, const struct access *access, uint64_t address);
void report_stack_fault(struct warp *warp, const struct access *access, uint32_t address);

// barriers.c
void execute_barrier(struct warp *warp, const struct instruction *instruction);
void block_release_barriers(struct block *block); // those that no longer wait for anyone
_Noreturn void block_report_deadlock(struct block *block);

// skipped_barriers.c
void warp_note_leavers(struct warp *warp, const struct instruction *branch, uint32_t lanes);
void block_note_skips(struct block *block, source_line barrier);
void machine_take_skips(struct machine *machine, const struct machine *other);
void machine_report_skips(struct machine *machine);

// collectives.c. Returns the running lanes that must wait for others.
uint32_t execute_collective(struct warp *warp, const struct instruction *instruction);
void warp_complete_collectives(struct warp *warp);

// matrices.c
void execute_matrix_input(struct warp *warp, const struct instruction *instruction);
void execute_matrix_output(struct warp *warp, const struct instruction *instruction);
// Returns false if the running lanes must wait for others.
bool execute_matrix(struct warp *warp, const struct instruction *instruction);
// When some lanes can no longer come. Does not return if others wait for them at a matrix.
void warp_abandon_matrix(struct warp *warp);

// undefined.c
void compute_with_undefined(struct warp *warp, const struct instruction *instruction);
void value_set_undefined(struct value *value, unsigned lane, uint64_t bits, struct origin origin);
void value_unset(struct value *value, enum width width,
                 struct origin origin); // poison, in all lanes
void report_undefined_store(struct warp *warp, const struct access *access, unsigned lane,
                            struct origin origin);
void report_undefined_use(struct warp *warp, const struct instruction *instruction, enum use use,
                          const struct value *value);

// choices.c
void branch_on_undefined(struct warp *warp, const struct instruction *branch,
                         const struct value *condition);
// Before a group with choosing lanes runs. Returns where it must stop, at `meeting` at the latest.
const struct instruction *follow_choices(struct warp *warp, const struct instruction *meeting);
// Returns the lanes that still have to make the access.
uint32_t access_at_undefined(struct warp *warp, const struct instruction *access,
                             const struct value *address);

// values.c
// These leave the other lanes as they are. Blending copies the data alone.
void value_blend(struct value *restrict to, const struct value *restrict from, enum width width,
                 uint32_t lanes);
void value_assign(struct value *to, const struct value *from, enum width width, uint32_t lanes);
void value_fill(struct value *to, uint64_t bits, enum width width, uint32_t lanes);
void value_set_lane(struct value *value, enum width width, unsigned lane, uint64_t bits);
extern const uint32_t LANE_BITS[WARP_SIZE];

static inline uint32_t lanes_that_hold(const uint32_t *values, uint32_t wanted)
{
    uint32_t lanes = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        lanes |= LANE_BITS[i] & (0 - (uint32_t)(values[i] == wanted));
    return lanes;
}

static inline struct value *warp_value(const struct warp *warp, struct operand operand)
{
    return (struct value *)(warp->storage[operand.storage] + operand.offset);
}

static inline struct value *frame_value(const struct frame *frame, struct operand operand)
{
    uint8_t *storage = operand.storage == STORAGE_FRAME ? frame->registers : frame->pool;
    return (struct value *)(storage + operand.offset);
}

// The lanes of a result that may be written: see STORAGE_POOL.
static inline uint32_t writable_lanes(const struct warp *warp, struct operand result)
{
    return result.storage == STORAGE_POOL ? ALL_LANES : warp->running.lanes;
}

static inline uint64_t value_undefined_bits(const struct value *value, unsigned lane)
{
    return value->undefined >> lane & 1 ? value->detail->bits[lane] : 0;
}

// A variable that was never set gets its line from the first instruction that uses it.
static inline struct origin value_origin(const struct value *value, unsigned lane, source_line user)
{
    struct origin origin = value->detail->origins[lane];
    if (!origin.line && origin.label->kind == REGION_REGISTER)
        origin.line = user;
    return origin;
}

// Undefined values with one identity differ by a defined amount, whatever the garbage is.
static inline uint64_t value_identity(struct machine *machine, const struct value *value,
                                      unsigned lane)
{
    uint64_t *identity = &value->detail->identities[lane];
    return *identity ? *identity : (*identity = ++machine->identity_count);
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t sign_extend(uint64_t bits, unsigned bytes)
{
    unsigned spare = 64 - 8 * bytes;
    return (uint64_t)((int64_t)(bits << spare) >> spare);
}

static inline struct site group_site(const struct warp *warp, const struct group *group,
                                     const struct instruction *instruction)
{
    source_line line = instruction->line ? instruction->line : group->frame->caller_line;
    return (struct site){&warp->id, group->lanes, line, instruction};
}

static inline struct site running_site(const struct warp *warp,
                                       const struct instruction *instruction)
{
    return group_site(warp, &warp->running, instruction);
}

// Where a lane's copy of a frame variable lies in the warp's stack region.
static inline uint32_t stack_position(const struct warp *warp, const struct frame *frame,
                                      unsigned lane, uint32_t offset)
{
    return lane * warp->stack_stride + frame->stack_offset + offset;
}
