// What cs344 hands to a worker: the inputs of one case, and never its expected values.
//
// Both programs come from one build, so the structures travel as they lie in memory.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "grader/model/card_model.h"
#include "grader/protocol/snapshot.h"

// The descriptors that a worker inherits.
enum {
    JOB_FD = 3,     // read-only memory: a struct job, then the contents of its buffers
    RESULTS_FD = 4, // writable memory for what the submission left in its buffers
    RECORDS_FD = 5, // a pipe that carries the records of record.h
};

enum { MAX_ARGUMENTS = 16, MAX_CALLS = 4, MAX_FOREIGN_ROOTS = 6, MAX_PATH_BYTES = 512 };

// Set for a whole program that has JOB_FD and RECORDS_FD. Without it, a program runs by itself.
#define SUPERVISED_VARIABLE "CS344_SUPERVISED"
// For a second run of a program: the folder that takes what it writes to files.
#define OVERLAY_VARIABLE "CS344_OVERLAY"
// For cs344-nvcc and what it builds: the card that event timers are for.
#define CARD_VARIABLE "CS344_CARD"
// What a program that runs by itself starts cs344-nvcc with, to have its records explained.
#define EXPLAIN_OPTION "--cs344-explain"

// The memory of each simulated device, for a whole program.
#define PROGRAM_DEVICE_BYTES (UINT64_C(4) << 30)

// On a cluster, a job may use fewer than the machine has.
static inline unsigned usable_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

// Every byte of fresh device memory and of an unwritten output.
enum { POISON_BYTE = 0xA5 };

enum argument_role {
    ROLE_SCALAR,
    ROLE_INPUT,         // read-only
    ROLE_MUTABLE_INPUT, // the submission may overwrite it
    ROLE_OUTPUT,        // arrives poisoned
    ROLE_PRESET_OUTPUT, // arrives with contents, usually zeros
    ROLE_SCRATCH,       // arrives poisoned, and is not looked at afterwards
};

struct job_argument {
    char name[32];
    enum argument_role role;
    bool on_host, is_pinned;
    uint32_t element_bytes;
    uint32_t misalignment; // the pointer lies this many bytes past a 256-byte boundary
    uint64_t scalar;
    uint64_t bytes;
    uint64_t contents_offset; // in JOB_FD, for inputs and preset outputs
    uint64_t result_offset;   // in RESULTS_FD, for outputs
};

// For an entry point that is a kernel or a __device__ function. Otherwise only `entry` counts.
struct job_launch {
    uint32_t entry; // where a case is for one entry point: which, from 1
    uint32_t grid[3], block[3], shared_bytes;
    uint32_t callers, results; // how many threads call the function, and keep what it returns
    uint32_t repeats;          // so many launches, each on its share of every buffer; 0 for one
};

struct job_call {
    struct job_launch launch;
    uint32_t argument_count;
    struct job_argument arguments[MAX_ARGUMENTS];
};

struct job {
    // A program with a main() of its own, and no expected output to judge it by. It has no calls.
    bool is_program;
    uint64_t seed;
    uint64_t instruction_budget; // simulated warp instructions for the whole run; 0 for no limit
    uint64_t last_launch;        // stop after this many launches from the host; 0 for no limit
    uint64_t device_bytes;       // how much device memory the submission may hold at once
    uint64_t device_room;        // how large the set makes the device, or 0; pinned memory is apart
    int device;                  // which GPU
    uint32_t timed_runs;         // on a GPU: how often to time the first call, or 0
    uint64_t bench_offset;       // on a GPU: where in JOB_FD a struct bench_job lies, or 0
    uint32_t host_seconds;       // CPU time that the submission may spend outside simulated kernels
    uint32_t cores;          // that may share a launch; 0 runs each serially, as a set's case does
    bool is_fast;            // races and undefined values are not looked for
    bool takes_plain_paths;  // for tests: each access is checked at once, lane by lane
    bool measure_gpu_work;   // fill in the shares of struct totals_record
    bool has_loose_streams;  // the source may make a stream that ignores the default stream
    bool profile;            // send RECORD_PROFILE
    bool prints_to_terminal; // through cs344, so a program's output comes line by line
    bool trace;              // send RECORD_TRACE
    bool is_debugged;        // see debug.h

    // What times are estimated for; the usual one if it has no name.
    struct card_model card;
    bool plays_card;    // the simulator claims to have its multiprocessors
    bool labels_timers; // on stderr, since no cs344 is there to say that they are estimates

    // The run takes a snapshot at each of these, and ends after the last.
    uint32_t probe_count;
    struct access_probe probes[MAX_PROBES];

    // Source files under these folders (the toolkit, system headers, utils/) are not the student's.
    char foreign_roots[MAX_FOREIGN_ROOTS][MAX_PATH_BYTES];

    // The calls run in order, in one process, each on buffers of its own.
    uint32_t call_count;
    struct job_call calls[MAX_CALLS];
};
