// All that a problem set knows of the grader. problem_sets/<set>/grader.c defines one
// `const struct problem_set <set>_set`, and problem_sets/order.txt gives it its place.
#pragma once

#include <stddef.h>

#include "grader/protocol/job.h"

struct random;   // datasets/random.h
struct pipeline; // grader/sets/pipeline.h

enum tier { TIER_COURSE, TIER_EDGE, TIER_SCALE };

struct test_case {
    const char *name;
    enum tier tier;
    const char *description; // completes "fails at ...": "1 element", "1025 equal keys"
    size_t size[4];          // the set's own meaning: elements, or rows and columns, ...
    int variant;             // the set's own meaning: which values to generate
    unsigned extra_calls;    // further calls in the same process
    bool judges_gpu_work;    // the one course case on which no_gpu_work is judged
};

enum element_type { ELEMENT_BOOL, ELEMENT_U8, ELEMENT_I32, ELEMENT_U32, ELEMENT_F32, ELEMENT_RGBA };

struct argument {
    const char *name; // as in the skeleton
    enum argument_role role;
    enum element_type type;
    size_t count;
    size_t columns;  // set it for a matrix or picture, to have indices shown as row and column
    bool is_picture; // reports draw it
    bool on_host;    // set it for a host pointer, a reference or a return value
    unsigned misalignment; // set it for a pointer that many bytes past an aligned address
    uint64_t scalar;
    void *contents;  // inputs and preset outputs: starts as zeros, for make() to fill
    void *expected;  // outputs: starts as zeros, for reference() to fill
    const void *got; // outputs: what the submission left there, for compare()
};

// One call of the entry point. The arguments are in the order of its parameters; a return value is
// a host output after them.
struct call {
    const struct test_case *test_case;
    unsigned index; // from 0 to the case's extra_calls
    unsigned argument_count;
    struct argument arguments[MAX_ARGUMENTS];
};

void call_add_scalar(struct call *call, const char *name, uint64_t value);
struct argument *call_add_buffer(struct call *call, const char *name, enum argument_role role,
                                 enum element_type type, size_t count);

// For sets whose outputs the original course handed over zeroed. Its own case still does, and the
// others poison them.
static inline enum argument_role zeroed_in_course(const struct call *call)
{
    return call->test_case->tier == TIER_COURSE ? ROLE_PRESET_OUTPUT : ROLE_OUTPUT;
}

// To plot where an output is wrong, it is cut into at most this many stretches of equal length.
enum { MISMATCH_STRETCHES = 256 };

static inline size_t mismatch_stretch_length(size_t count)
{
    return (count + MISMATCH_STRETCHES - 1) / MISMATCH_STRETCHES;
}

// How an output is wrong. grader/sets/compare.h fills in most of it.
struct mismatch {
    const struct argument *output;
    size_t first_wrong;
    unsigned first_wrong_channel; // of an RGBA pixel: 0 for red to 3 for alpha
    size_t wrong_count;
    size_t unwritten_count; // of the wrong elements, those that still hold poison
    const char *pattern;    // a stable name for a known mistake, such as "inclusive_scan", or NULL
    bool is_symptom; // the pattern says how the output looks, and several mistakes give that look
    char explanation[300]; // that mistake in a sentence
    char hint[300];
    size_t wrong_by_stretch[MISMATCH_STRETCHES];
    bool explains_collisions; // its hint also suits two threads that store to one element
};

struct entry_point {
    const char *name;
    const char *signature;   // as the lesson declares it
    unsigned first_argument; // which argument of the call its first parameter is
    bool optional;
};

// A kernel of Thrust or CUB that does the exercise itself.
struct library_kernel {
    const char *name_part; // found in its demangled name
    bool at_any_size; // otherwise it is a helper unless it reads half as much as the input holds
};

// A library at its best: a file in reference/<set>/ that `cs344 bench` times next to library.cu.
struct baseline {
    const char *label;       // "CUB"
    const char *file;        // a submission, or a script that times itself if it ends in .py
    const char *entry_point; // the only one that it is a baseline for, or NULL
};

// A section of the table of `cs344 bench`. Those that time the same case must follow each other.
struct benchmark {
    const char *case_name;
    const char *entry_point; // set it to time one of several: see adapter_next_entry_point()
    // The floor is the time to read each input on the device and write each output. Set this if no
    // known method does with one such pass.
    unsigned passes;
    // What tuned.cu aims for: `speedup` times the speed of the row with the label `rival`.
    double speedup;
    const char *rival;
};

#define MEMORY_FLOOR "memory floor" // the label of that row

struct problem_set {
    const char *name;
    const char *alias; // "ps4", or NULL
    const char *title;
    bool elective;

    // Each list ends with an entry of zeros.
    const struct entry_point *entry_points;
    const struct library_kernel *library_kernels;
    const struct test_case *cases;
    const struct benchmark *benchmarks; // NULL to time just the first case
    const struct baseline *baselines;   // may be NULL

    // How many warp instructions the simulator allows this case, beyond an allowance that every
    // case has. Leave room for the plainest correct solution, several times over. It also orders
    // the cases from small to large.
    uint64_t (*work)(const struct test_case *test_case);

    // Adds the arguments and fills the inputs. These three may run on several threads at once.
    void (*make)(struct call *call, struct random *random);
    void (*reference)(struct call *call);
    // Returns true if the outputs are right; otherwise fills in `mismatch`, which starts as zeros.
    bool (*compare)(const struct call *call, struct mismatch *mismatch);

    const struct pipeline *pipeline; // for `cs344 run`, or NULL
};
