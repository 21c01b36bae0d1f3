// The interpreter, as the runtime sees it.
#pragma once

#include "datasets/random.h"
#include "simulator/events.h"
#include <setjmp.h>
#include <stdio.h>

enum { SCRATCH_VALUES = 10 };

// See deadlock.c.
struct watch {
    bool is_on;
    bool has_changed; // something has happened that shows that the kernel is not stuck
    uint64_t serial;
    uint64_t blocks_ended; // at the latest tick
    struct poll poll;
    struct site loop;
};

// One for each branch: see skipped_barriers.c.
struct skipped_barriers {
    uint32_t count;
    struct skipped_barrier items[8];
};

struct caller;
struct core;
struct speculation;

// What a machine keeps for each function that it has run.
struct function_state {
    uint8_t *pool;
    struct frame *spare_frames;
};

struct machine {
    struct program *program;
    struct events *events;
    struct random random;
    // Makes one thread's call of a function of the runtime, and says whether there is one.
    bool (*call_runtime)(void *runtime, const char *name, const struct caller *caller);
    void *runtime;
    struct speculation *speculation; // or NULL to run every launch serially
    struct core *core;               // in the machines that speculation runs; otherwise NULL
    bool takes_plain_paths;          // see struct job
    bool takes_all_as_defined;       // shared memory and registers: see struct job

    uint32_t changing_lanes; // whose atomics have changed memory since the debugger cleared this

    uint64_t instructions; // warp instructions, over all launches
    uint64_t overhead;     // what launches and blocks cost besides, in the same unit
    uint64_t budget;       // for both together
    uint64_t waited;       // cycles that kernels have spent watching the clock, besides
    uint64_t next_tick;    // of `instructions`
    uint64_t host_launches, last_launch; // see struct job
    bool is_program;                     // see struct job
    bool must_stop;                      // after this launch, the process cannot go on
    _Atomic bool is_interrupted;
    uint64_t blocks_ended;
    uint64_t launch_count, identity_count, step_count;

    // What a program's kernels print waits here until the host has waited for the device.
    FILE *output;
    char *printed;
    size_t printed_length;
    uint64_t printed_bytes;
    uint64_t bytes_shown_early;  // since the host last waited, because there were so many
    const struct place *printer; // the latest launch that has

    // The running launch.
    struct launch *launch;
    uint64_t stack_limit;                       // cudaLimitStackSize
    uint64_t launch_start;                      // `instructions` when it began
    uint16_t shared_slots[SHARED_WINDOW_COUNT]; // for each window, its place in a block's `shared`
    uint32_t thread_indices[MAX_BLOCK_WARPS][3][WARP_SIZE];
    uint32_t window;         // how many of `blocks` it uses
    uint64_t longest_wait;   // of its warps, for `waited`
    uint64_t deadline;       // of `instructions`
    bool in_overtime;        // past the budget, and watching which loop is the endless one
    struct site widest_loop; // the backward branch that has jumped furthest
    struct watch watch;
    struct skipped_barriers skipped;
    jmp_buf abandon;
    enum launch_outcome {
        LAUNCH_COMPLETED,
        LAUNCH_BAD_ADDRESS,
        LAUNCH_MISALIGNED,
        LAUNCH_ASSERTION,
        LAUNCH_FAILED,
    } outcome;

    struct block *blocks[MAX_RESIDENT_BLOCKS]; // kept from launch to launch
    ARRAY(struct function_state) functions;    // by their numbers
    struct value scratch[SCRATCH_VALUES];
};

void machine_start(struct machine *machine, struct program *program, struct events *events);

// Runs a grid to its end, with the parameters that lie in the program's region for them. Any
// other outcome than completion has been reported as an event.
enum launch_outcome machine_run(struct machine *machine, struct launch *launch);

// After a launch from the host and all its children. Until then the latest grid counts as running.
void machine_end_host_launch(struct machine *machine);

void machine_flush_output(struct machine *machine);

// Reports where the running kernel is, when the process is out of time. Safe in a signal handler.
void machine_report_clock(struct machine *machine);

// Has a running kernel report its positions and stop, and says whether there is one. Safe in a
// signal handler.
bool machine_interrupt(struct machine *machine);
