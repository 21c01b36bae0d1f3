// The learner's loop: grade on every save, and answer single keys.
#pragma once

#include "grader/check/check.h"
#include "grader/grading/grade.h"

// The set whose unpassed file was saved last, or else the first that has not been passed.
const struct problem_set *watch_choose_set(GError **error);

// Watches the learner's own file for the options' set until they quit. `card` is for its
// profiles.
bool watch_run(const struct grade_options *options, const struct card_model *card, GError **error);

// The same for a whole program, which gets no input: the keys are ours. If it cannot be profiled,
// `profiling` is NULL and `refusal` says why.
bool watch_program(const struct check_options *checking, const struct check_options *profiling,
                   const GError *refusal, GError **error);
