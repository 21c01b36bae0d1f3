// A set's set.ini, read and checked. docs/set-reference.md describes the format.
//
// A declaration lasts as long as the process, and all its strings are interned.
#pragma once

#include "grader/declaration/expression.h"
#include "grader/declaration/requirements.h"
#include "grader/declaration/signature.h"

#define DECLARATION_FILE "set.ini"

enum { MAX_ENTRY_POINTS = 4, MAX_CASES = 200 };

struct declared_argument {
    struct parameter parameter; // the first that it is, under its name in [arguments]
    const char *name;           // in reports
    unsigned line;
    enum argument_role role;
    bool on_host, is_pinned, is_picture, is_finite, is_zeroed_in_course;
    const char *shape[MAX_DIMENSIONS + 1]; // ends with NULL; empty if grader.c chooses the length
    const char *distribution;              // NULL for a scalar that the case gives
    const char *twin;                      // the input that it is a copy of, or NULL
    const char *offset, *row_step;         // either may be NULL
    const char *tolerance[2];              // absolute and relative; either may be NULL
    bool has_own_tolerance;
};

struct shared_array {
    const struct parameter *parameter;
    size_t length;
};

struct declared_case {
    unsigned line;
    struct variables variables;
    const char *distributions[MAX_ARGUMENTS]; // in place of the arguments' own, or NULL
};

struct declared_launch {
    unsigned line;
    const char *grid[4], *block[4]; // each ends with NULL
    const char *shared_bytes, *repeats;
};

// Where a number comes from if a case does not give it.
struct default_value {
    const char *name, *expression;
    unsigned line;
};

// A setting with its line. Its text is NULL if it is absent.
struct setting {
    const char *text;
    unsigned line;
};

struct declaration {
    const char *path; // for messages
    unsigned entry_count, argument_count, shared_count, default_count;
    struct signature entries[MAX_ENTRY_POINTS];
    struct declared_argument arguments[MAX_ARGUMENTS];
    struct shared_array shared[MAX_ARGUMENTS];
    struct default_value defaults[MAX_SIZES];
    struct variables variables; // their names, in the order of a case's `size`
    struct declared_launch launch;
    struct setting budget, elements, reference;
    const char *flops;    // the expression of the first benchmark that has one, or NULL
    uint64_t device_room; // in bytes, or 0 for the usual
    unsigned tolerance_line;
    unsigned card;  // its compute capability, as in 86, or 0
    char **sources; // C files besides reference_calc.c and grader.c
    bool scores_each_entry, times_each_entry, takes_old_cuda;
    struct requirements requirements;
};

// Fills in all that a declaration says of a set. `name` is the folder's.
bool declaration_read(struct problem_set *set, const char *path, const char *name, GError **error);

// The argument's place in the call, or -1.
int declaration_find_argument(const struct declaration *declaration, const char *name);

// The entry point of that name, or NULL.
const struct signature *declaration_find_entry(const struct declaration *declaration,
                                               const char *name);

// Whether a case leaves anything to grader_make().
bool declaration_needs_maker(const struct declaration *declaration,
                             const struct test_case *test_case);
