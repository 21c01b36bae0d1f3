// The last profile of each file under each set of conditions.
#pragma once

#include "grader/diagnosis/profile.h"

struct last_run {
    struct profile_summary summary;
    struct profile_summary *kernels; // see `last_kernels` in struct profile_report
    char *options;                   // nvcc's, in words, if they were others; or NULL
};

// Puts `profile` in the place of the last one of these files, and gives that. It is all zeros if
// there was none. `options` are nvcc's, printable.
struct last_run history_exchange(const char *conditions, const char *const *files,
                                 const char *options, const struct profile *profile);
void last_run_clear(struct last_run *last);
