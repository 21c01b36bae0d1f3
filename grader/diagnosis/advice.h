// What would be most worth changing, by the time that the model says it would save.
#pragma once

#include "grader/diagnosis/profile.h"

enum advice_kind {
    ADVICE_UNCOALESCED,
    ADVICE_REREAD,
    ADVICE_BANK_CONFLICTS,
    ADVICE_ATOMIC_CONTENTION,
    ADVICE_DIVERGENCE,
    ADVICE_FEW_THREADS,
    ADVICE_PARTIAL_WARPS,
    ADVICE_MANY_LAUNCHES,
    ADVICE_COPIES,
    ADVICE_ALLOCATIONS,
    ADVICE_OCCUPANCY,
    ADVICE_SPILLS,
    ADVICE_DOUBLES,
    ADVICE_TOO_MUCH_WORK,
    ADVICE_OVERLAP,
    ADVICE_KIND_COUNT,
};

struct advice {
    enum advice_kind kind;
    struct location location;
    double microseconds; // that the change could save
    double share;        // the same, of the whole run's time
    char *problem;
    const char *remedy;
    double kernel_share; // of its kernel's time, if that is more with others of its kind or on
                         // other cards
};

// struct advice: every change that is worth making, the best first. `solution` is that of a
// set's solution.cu on the same case, or NULL.
GArray *profile_advise(const struct profile *profile, const struct profile_summary *solution);

const char *advice_kind_name(enum advice_kind kind);

// A line for `grade` if the kernels could be several times faster; otherwise NULL. `command` shows
// the profile.
char *profile_slowness_note(const struct profile *profile, const char *command);
