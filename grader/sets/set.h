// All that a problem set's grader.c knows of the grader: see docs/set-reference.md.
#pragma once

#include <stddef.h>

#include "grader/protocol/job.h"

struct random;   // datasets/random.h
struct pipeline; // grader/sets/pipeline.h

enum tier { TIER_COURSE, TIER_EDGE, TIER_SCALE };
enum { MAX_SIZES = 16, MAX_DIMENSIONS = 4 };

struct test_case {
    const char *name;
    enum tier tier;
    const char *description; // completes "fails at ...": "1 element", "1025 equal keys"
    size_t size[MAX_SIZES];  // its numbers, in the order in which [cases] first names them
    int variant;             // which values to make: its place, from 0, among the set's `variants`
    unsigned extra_calls;    // further calls in the same process
    bool judges_gpu_work;    // the course case on which no_gpu_work and requirements are judged

    const char *entry_point;              // the only one that it calls, or NULL
    bool is_users;                        // its input comes from --input
    const struct declared_case *declared; // the grader's own
};

enum element_type {
    ELEMENT_BOOL,
    ELEMENT_U8,
    ELEMENT_I32,
    ELEMENT_U32,
    ELEMENT_F32,
    ELEMENT_RGBA,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_U16,
    ELEMENT_I64,
    ELEMENT_U64,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F64,
    ELEMENT_TYPE_COUNT,
};

// An element is right if it is off by at most absolute + relative * |expected|.
struct tolerance {
    double absolute, relative;
};

struct argument {
    const char *name; // as in the skeleton
    enum argument_role role;
    enum element_type type;
    size_t count;
    size_t columns;  // set it for a matrix or picture, to have indices shown as row and column
    bool is_picture; // reports draw it
    bool on_host;    // set it for a host pointer, a reference or a return value
    unsigned misalignment; // set it for a pointer that many bytes past an aligned address
    uint64_t scalar;       // an integer, or the bits of a float or a double: see elements.h
    void *contents;        // inputs and preset outputs: starts as zeros, for make() to fill
    void *expected;        // outputs: starts as zeros, for reference() to fill
    const void *got;       // outputs: what the submission left there, for compare()

    struct tolerance tolerance;
    size_t shape[MAX_DIMENSIONS]; // as declared, ending with 0 if there is room
    bool is_pinned;               // as well as on the host
    size_t row_step; // above 1, the reference has only rows 0, row_step, 2 * row_step...
};

// One call of the entry points. The arguments are in the order of their parameters, each name once;
// a return value is an output after those of its function.
struct call {
    const struct test_case *test_case;
    unsigned index; // from 0 to the case's extra_calls
    unsigned argument_count;
    struct argument arguments[MAX_ARGUMENTS];
    struct job_launch launch;
};

// The argument that has this name. It must exist.
struct argument *call_argument(const struct call *call, const char *name);

// Gives an input whose shape is `custom` its length, once. Returns its contents, which are zeros.
void *argument_allocate(struct argument *input, size_t count);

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

// What a grader.c may define. Each may run on several threads at once, so keep no state.

// For a case with a `custom` input or a variant other than the first: fills those inputs, and may
// change the others, which have been drawn by now.
void grader_make(struct call *call, struct random *random);
// Names the mistake behind a mismatch that the shared comparison has found.
void grader_explain(const struct call *call, struct mismatch *mismatch);
// In place of that comparison. Returns true if the outputs are right; otherwise fills in
// `mismatch`, which starts as zeros.
bool grader_compare(const struct call *call, struct mismatch *mismatch);
// Why a student's own input breaks the contract, or NULL if it keeps to it.
const char *grader_refuse(const struct call *call);
// For `cs344 run`.
extern const struct pipeline grader_pipeline;

// The rest of this file is what the grader makes of a declaration. A set in order.txt may instead
// have an adapter.cpp, and a grader.c that defines `const struct problem_set <set>_set` itself.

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
    const char *case_name;   // likewise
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
    // The additions and multiplications of the case, for a second floor; or 0.
    double flops;
    bool is_for_tensor_cores;
};

// The labels of those rows.
#define MEMORY_FLOOR "memory floor"
#define ARITHMETIC_FLOOR "arithmetic floor"
#define BUS_FLOOR "bus floor"

struct problem_set {
    const char *name;
    const char *alias; // "ps4", or NULL
    const char *title;
    bool elective;
    const char *track; // its heading in `cs344 list`, or NULL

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

    // The grader's own. A declared set has none of the five above: see steps.h.
    const struct declaration *declaration;
    struct set_code *code;
    const char *operand;   // how a command names it
    const char *folder;    // of its skeleton and lesson
    const char *solutions; // the folder of solution.cu
};
