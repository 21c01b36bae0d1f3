// A check that is under way: what check.c and review.c share.
#pragma once

#include "grader/check/execution.h"
#include "grader/check/input.h"
#include "grader/compile/program.h"

struct checking {
    const struct lab *lab;
    const struct check_options *options;
    struct check_result *result;
    const struct device *device; // NULL for the simulator
    struct input input;
    struct executable executable;
    struct execution first;        // the run that the user sees
    struct side_job *survey_ahead; // or NULL
};

void checking_announce(const struct checking *checking, const char *step);
struct program_request checking_request(const struct checking *checking,
                                        enum optimisation optimisation, bool is_for_second_run);
// The caller clears `executable`, whatever this returns.
bool checking_build(const struct checking *checking, struct executable *executable,
                    struct program_request request, GError **error);
// Makes the result's findings afresh.
void checking_merge(const struct checking *checking);

// review.c: gives the findings of the first run their second opinions. It waits less if the side
// job has run, which is NULL where that would not help.
struct side_job *checking_prepare_review(const struct checking *checking);
bool checking_review(struct checking *checking, GError **error);
// See diagnosis/shapes.h. This needs no second run.
void checking_add_shapes(struct checking *checking);
