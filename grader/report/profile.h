// A profile for people to read, and as JSON. docs/profile.md describes both.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "grader/diagnosis/advice.h"
#include "grader/grading/result.h"

enum { SHOWN_ADVICE = 3 };

// `profiled` is one of the result's cases, and has a profile. Unless `shows_all`, lines that do
// next to nothing are left out.
void profile_print(FILE *stream, const struct result *result, const struct case_result *profiled,
                   bool shows_all);

json_t *profile_to_json(const struct profile *profile);

// What a run is held against: the one before it, solution.cu, tuned.cu or the floor.
struct yardstick {
    const char *label;
    struct profile_summary summary;
};

// All that is shown of a profile, of a set's file or of a whole program.
struct profile_report {
    const struct diagnosis *diagnosis;
    const char *title;   // the set's name, or "profile"
    const char *subject; // the case's description, or "a whole program"
    const struct profile *profile;
    const GArray *advice; // from profile_advise()
    const struct yardstick *yardsticks;
    unsigned yardstick_count;
};
