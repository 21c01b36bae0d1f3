// The picture files of cs344 run: from its options to a request that a set's pipeline accepts.
#pragma once

#include "grader/cli/command.h"
#include "grader/sets/pipeline.h"

struct picture_run {
    const struct problem_set *set;
    const struct pipeline *pipeline;
    struct pipeline_request request;
    struct pipeline_plan plan;
};

// Fails unless --output names a picture that can be written, and that is neither an input nor
// `file`.
bool picture_run_check_output(const struct invocation *invocation, const char *file,
                              GError **error);

// Loads each --input, or draws the set's samples for `seed`, and has the set plan the call.
bool picture_run_load(struct picture_run *run, const struct invocation *invocation, uint64_t seed,
                      GError **error);

// Scales the sides of all pictures by `factor`, which is below 1, and plans again.
bool picture_run_shrink(struct picture_run *run, double factor, GError **error);

void picture_run_clear(struct picture_run *run);
