// A set's own C, once it is loaded, and the steps of a grading that it takes part in.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

#define REFERENCE_FUNCTION "cs344_reference" // the glue around reference_calc.c

// Any but `reference` may be NULL.
struct hooks {
    void (*make)(struct call *call, struct random *random);
    void (*reference)(struct call *call);
    bool (*compare)(const struct call *call, struct mismatch *mismatch);
    void (*explain)(const struct call *call, struct mismatch *mismatch);
    const char *(*refuse)(const struct call *call);
    const struct pipeline *pipeline;
};

enum step { STEP_MAKE, STEP_REFERENCE, STEP_COMPARE, STEP_REFUSE, STEP_COUNT };

struct step_outcome {
    bool is_right;
    struct mismatch mismatch;
    char refusal[300];
    double microseconds; // that the reference took
};

bool hooks_load(struct hooks *hooks, const char *module, GError **error);

// A bit for each step that runs any of them, and bit STEP_COUNT for a comparison of their own.
unsigned hooks_steps(const struct hooks *hooks);

void hooks_run(const struct hooks *hooks, enum step step, struct call *call, struct random *random,
               struct step_outcome *outcome);
