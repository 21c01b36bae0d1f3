// The values that made a bad index. A DEBUGGABLE build runs again, until the very thread of a
// finding makes the very same access; if it never does, nothing is shown.
#pragma once

#include "grader/diagnosis/diagnosis.h"
#include "grader/runner/records.h"

// What the second run may cost, in warp instructions.
enum { VALUES_BUDGET = 300000000 };

struct questions {
    const char *case_name; // of the run that they are about, or NULL
    unsigned count;
    struct access_probe probes[MAX_PROBES];
    struct finding *findings[MAX_PROBES];
};

// Takes the errors of one run that have not been asked about yet. `count` is 0 if there are none.
struct questions values_ask(const struct diagnosis *diagnosis);

// `records` are those of a run with the questions' probes.
void values_answer(const struct questions *questions, const struct source *source,
                   const struct records *records);
