// Runs one step of a set's C in lib/cs344/run_set. If the set's code is to blame for a failure, the
// error has EXIT_FAILED.
#pragma once

#include "grader/runner/process.h"
#include "grader/sets/hooks.h"

struct isolation {
    const char *module;
    const struct supervision *supervision;
    enum step step;
    struct call *call;
    struct random *random; // for STEP_MAKE
    uint64_t work;         // the case's budget, with which its time grows
};

bool isolation_run(const struct isolation *isolation, struct step_outcome *outcome, GError **error);

// See hooks_steps().
bool isolation_list_steps(const char *module, const struct supervision *supervision,
                          unsigned *steps, GError **error);
