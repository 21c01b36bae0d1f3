// What a worker tells cs344 while it runs. The worker holds the submission, so cs344 validates
// every record: counts, enumerations and the ends of strings.
#pragma once

#include "grader/protocol/job.h"

// In the order of root causes: a kind ranks before the kinds that it can bring about.
enum finding_kind {
    FINDING_COMPILE_ERROR,
    FINDING_LAUNCH_FAILURE,
    FINDING_API_ERROR,
    FINDING_MEMSET_VALUE,
    FINDING_BARRIER_DIVERGENCE,
    FINDING_RACE,
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_USE_AFTER_FREE,
    FINDING_HOST_POINTER,
    FINDING_DEVICE_POINTER,
    FINDING_WRONG_FREE,
    FINDING_UNINITIALIZED_READ,
    FINDING_TIMEOUT,
    FINDING_CRASH,
    FINDING_INPUT_MODIFIED,
    FINDING_NO_GPU_WORK,
    FINDING_LIBRARY_USE,
    FINDING_MISMATCH,
    FINDING_REQUIREMENT,
    FINDING_LEAK,
    FINDING_UNSUPPORTED,
    FINDING_KIND_COUNT,
};

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_ERROR_IF_WRONG, // a warning, unless the output of this case is wrong
};

enum { MAX_HOST_FRAMES = 24, MAX_PLACES = 4, MAX_CALLERS = 4 };

struct thread_id {
    uint64_t launch; // among all launches, from 1; 0 for no thread
    uint64_t block;  // x varies fastest, in both
    uint32_t index;
};

// A place in the submission: a line of device code, or a host call stack. Of a stack, cs344 shows
// the innermost frame that lies in one of the student's files.
struct place {
    char file[MAX_PATH_BYTES]; // device code: the path as the compiler saw it; otherwise empty
    uint32_t line;
    uint32_t frame_count;
    uint64_t
        frames[MAX_HOST_FRAMES]; // addresses within instructions, as the worker's file has them
    char note[200];              // what happens here; a place without a note is not shown
    // Device code in a helper: the lines that call it, innermost first. Each is "LINE PATH\n", with
    // an empty path for the same file as before.
    char callers[MAX_PATH_BYTES];
    bool callers_are_choices; // each calls it directly, and which one did is not known
    struct thread_id thread;  // that is here, if one is known
};

// One of the launches of a kernel.
struct launch_record {
    uint64_t number; // from 1; 0 for none
    uint64_t kernel_id;
    char kernel[200];
};

// The optimiser splits an array whose indices are all constants into a variable for each element
// that is used. The symbol of each has this and an index after the array's, for each dimension.
#define SPLIT_MARK "_$_"

// cs344 knows the source, so it fills in these marks in a message, a hint and the notes:
//   {line:N}      "line 21", for places[N]
//   {buffer:N}    the variable that the allocation at places[N] is stored in, such as d_sums
//   {argument:N}  the student's own name for argument N of the call
//
// Findings of one kind whose first `cause_places` places are the same lines, in any order, have one
// cause. The message does not count, since it names threads and indices. With no such places, the
// buffer is the cause: one that is never cleared is one mistake, wherever each case first reads it.
struct finding_record {
    enum finding_kind kind;
    enum severity severity;
    bool ends_case;    // the worker stops here, so its exit and missing output are no news
    bool needs_review; // the optimiser could be behind it: it stands if an unoptimised build agrees
    bool is_telling;   // it shows the cause better than the same finding without this does
    bool is_effect;    // a bad value that was reported earlier could be behind it
    bool unless_returned;  // it is void if the branch at places[1] leads to a `return`
    bool is_about_local;   // a local array of a kernel, of which a -G build knows more
    bool is_within_launch; // a race between two threads of one launch
    bool indices_collide;  // one in which they store different values by the same line
    uint32_t cause_places;
    uint32_t place_count;
    struct place places[MAX_PLACES];
    char buffer[200]; // tells one buffer from another, in any case and any build; may be empty
    char message[600];
    char hint[400];
    bool is_in_host_loop; // a timeout whose places the host has lately been at, time and again
    struct launch_record launch; // that was running
    struct access_probe probe;   // of the access at the first place, if its index is worth showing
    uint64_t contested_address;  // of a race
    uint32_t later_place;        // the one of its first two places that came second
    bool has_origin;             // its first place has read an undefined element, of this index
    uint32_t origin_index;
    uint64_t garbage_address; // where the undefined value has ended up, or 0
    // Where the element that the message names lies in the variable whose symbol is `buffer`.
    int64_t element_offset;
    uint32_t element_bytes; // 0 if there is no such element
};

// One for each kernel that a case launched, sent when the case ends.
struct kernel_record {
    char name[600]; // demangled, and cut short if need be
    struct place first_launch;
    uint64_t launches;
    uint64_t bytes_read; // from global memory; UINT64_MAX on a GPU, where nobody counts
    // The simulator only.
    uint32_t widest_grid, widest_block; // the largest gridDim.x and blockDim.x
    char ignored_index[16]; // such as "blockIdx.y": it varied in a launch, and is never read
};

#define IGNORED_INDEX_HINT                                                                      \
    "%s never uses %s, so threads that differ only in that all do the same. Check which index " \
    "and which axis it takes."

// The latest store of a kernel into an argument, sent when the case ends.
struct writer_record {
    uint32_t argument;
    struct place store, launch;
};

struct totals_record {
    uint64_t warp_instructions; // the simulator only
    uint64_t launches;
    // Shares from 0 to 1 of the input that most was done with; negative if not measured.
    double input_read_by_kernels; // itself, or copies of it
    double input_copied_to_host;
};

// How far a simulated program has come. It is sent several times a second while kernels run, and
// after each launch from the host that has led to a finding.
struct progress_record {
    uint64_t warp_instructions;
    uint64_t launches;            // from the host, the running one included
    uint64_t blocks_done, blocks; // of the running launch
    bool launch_has_ended;        // so all findings up to here came in this launch or before it
    char kernel[200];
};

// Where a shared library lies among the addresses of host frames.
struct module_record {
    uint64_t start, bytes;
    char path[MAX_PATH_BYTES];
};

struct timing_record {
    double median_microseconds, low_microseconds, high_microseconds;
};

enum record_type {
    RECORD_FINDING,   // struct finding_record
    RECORD_CALL_DONE, // no body: the next call has returned, and its results are in RESULTS_FD
    RECORD_KERNEL,    // struct kernel_record
    RECORD_TOTALS,    // struct totals_record
    RECORD_TIMING,    // struct timing_record
    RECORD_TROUBLE,   // text: why this machine could not run the case, through no fault of the file
    RECORD_NO_MEMORY, // no body: the device cannot hold the buffers of this case
    RECORD_TRACE,     // struct finding_record: its message is one line of the trace
    RECORD_PROFILE,   // struct profile_record, of profile.h
    RECORD_PROGRESS,  // struct progress_record
    // struct finding_record, after an interrupt: its first place, with a note that says who is
    // there
    RECORD_POSITION,
    RECORD_MODULE,      // struct module_record, before the first finding that may lie in it
    RECORD_LAST_LAUNCH, // struct launch_record, at the end, unless a kernel's failure forestalled
                        // it
    RECORD_SNAPSHOT,    // text: see snapshot.h
    RECORD_PTX,         // text: a module, before the first snapshot that lies in it
    RECORD_WRITER,      // struct writer_record
    RECORD_OPERATION,   // struct operation_record, of profile.h
    RECORD_RUN,         // struct run_record, of the same
};

struct record_header {
    enum record_type type;
    uint32_t body_bytes;
};
