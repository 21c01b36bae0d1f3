// The estimates of a set's solution.cu and tuned.cu: from the cache, or else made on spare cores
// while the student's file runs.
#pragma once

#include "grader/grading/grade.h"

enum { REFERENCE_SOLUTION, REFERENCE_TUNED, REFERENCE_COUNT };

// It has a time, or a reason, or neither if the set lacks the file.
struct reference {
    const char *name;
    struct profile_summary summary;
    char *reason;
};

struct references;

// `options` are from estimate_options(), and must outlive the result. The set's code is prepared.
struct references *references_start(const struct lab *lab, const struct grade_options *options,
                                    const char *conditions);

// Makes the rest, and waits for all. `result` is the student's, and has a profile. The caller
// frees each `reason`.
void references_finish(struct references *references, const struct result *result,
                       struct reference found[REFERENCE_COUNT]);

// Stops any that are still being made.
void references_free(struct references *references);
