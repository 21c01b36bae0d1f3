// Grading a file: the entry point for every command that does it.
#pragma once

#include "grader/compile/lab.h"
#include "grader/grading/rubric.h"
#include "grader/model/card_model.h"

// For each case. Memory and time also grow with its size; docs/commands.md has the formulas.
struct case_limits {
    double time_factor; // stretches the instruction budget and the limits on time
    uint64_t memory_bytes;
    uint64_t output_bytes;
};

// What the points for speed need to know of one file's estimated run.
struct speed_estimate {
    double microseconds;             // on the rule's basis; 0 if there is no estimate
    double input_read;               // by kernels, as a share
    double downloaded, copied_there; // bytes: to the host, and from the device to the device
};

// The points rise evenly from one ratio to solution.cu's speed to another.
struct speed_rule {
    double points, zero_at, full_at;
    const struct test_case *test_case; // or, on a GPU, NULL for the set's first benchmark
    const struct card_model *card;     // to estimate for; or NULL to time on a GPU
    enum speed_basis basis;
    struct speed_estimate solution; // where many files are graded, it is made beforehand
};

// The visibilities are in Gradescope's words.
struct gradescope_rule {
    double timeout_minutes;
    const char *visibility, *tests_visibility, *stdout_visibility;
};

struct grade_options {
    const struct problem_set *set;
    const char *file;
    enum backend_choice backend;
    int device;
    uint64_t seed;
    unsigned jobs;
    bool allow_library;

    const struct test_case *only_case; // or NULL for all
    // Or one call of the caller's own making, with a test_case of its own. Its outputs' `got` are
    // set, until the result is freed, if the submission returned. The last back end's count.
    struct call *only_call;

    // The simulator plays this card, and profiles each case for it. Or NULL.
    const struct card_model *profiled_card;
    bool trace;              // of the simulated cases
    bool measure_time;       // after a pass on a GPU, time the file and the set's library.cu
    bool keep_arrays;        // fill in `expected` and `got` of each wrong_output of up to 64 MiB
    bool keep_calls;         // fill in the `call` of each case that has a finding, or was asked for
    bool seeks_only_verdict; // stop at the first failure, and explain it no further

    double weights[PART_COUNT];
    struct requirements requirements;
    struct speed_rule speed; // grader/classroom/speed.h awards these
    struct rubric rubric;
    struct gradescope_rule gradescope;
    struct case_limits limits;
    bool seed_is_private;
    const char *const *sandbox; // see struct supervision
    const char *boundary;       // the folder outside which the file may include nothing, or NULL
    GMutex *gpu_lock;           // held while the GPU is in use, or NULL

    GCancellable *cancellable; // or NULL
    // In place of that: a time, as from g_get_monotonic_time(), at which the result is made of what
    // has been found so far. The course tier then runs first. 0 for none.
    int64_t deadline;
    // Called on the caller's thread before each long step and after each case, small cases first.
    // `so_far` has the cases and findings that are certain by then. May be NULL.
    void (*on_progress)(const char *step, const struct result *so_far, void *context);
    void *context;
};

struct grade_options grade_options_default(const struct problem_set *set, const char *file);

// Returns NULL if the file cannot be read (EXIT_USAGE), if the machine cannot grade it
// (EXIT_CANNOT_GRADE) or on G_IO_ERROR_CANCELLED. With a deadline, `error` must not be NULL.
struct result *grade_file(const struct lab *lab, const struct grade_options *options,
                          GError **error);

// The one that a case's `profile` is for.
const struct card_model *grade_card(const struct grade_options *options);
