// What an exercise asks of the method, as [require] states it in a declaration or in a key file.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/key_file.h"

enum measure {
    MEASURE_PARALLEL,
    MEASURE_WORK,
    MEASURE_COALESCED,
    MEASURE_BANK_CONFLICTS,
    MEASURE_GLOBAL_LOADS,
    MEASURE_SHARED_STEPS,
    MEASURE_ATOMICS,
    MEASURE_LAUNCHES,
    MEASURE_HOST_COPIES,
    MEASURE_HOST_BYTES,
    MEASURE_TENSOR_CORES,
    MEASURE_LOADED_BYTES,
    MEASURE_STORED_BYTES,
    MEASURE_SCRATCH_BYTES,
    MEASURE_OVERLAP,
    MEASURE_COUNT,
};

struct requirement {
    enum measure measure;
    const char *entry_point; // the only one that it is for, or NULL
    double limit;            // NaN for the usual one of `parallel`
    bool is_advice;          // it is reported, and changes neither the verdict nor the score
    double points;
    const char *hint; // or NULL for the usual one
};

enum { MAX_REQUIREMENTS = 5 * MEASURE_COUNT }; // for the set, and for each entry point

struct requirements {
    unsigned count;
    struct requirement list[MAX_REQUIREMENTS];
};

const char *measure_name(enum measure measure);
bool measure_is_minimum(enum measure measure); // its limit is the least, not the most
bool measure_is_percentage(enum measure measure);

// Adds to, changes or removes what `requirements` holds.
void requirements_read(struct key_file *file, const struct problem_set *set,
                       struct requirements *requirements);

double requirements_points(const struct requirements *requirements);
