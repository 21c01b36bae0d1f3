// From the cases to the verdict. All of it can be worked out again whenever a case is added.
#pragma once

#include "grader/grading/grade.h"

// Fills in `findings`, the parts, the score and the verdict.
void result_conclude(struct result *result, const struct grade_options *options);

// The first step of that: one finding for each cause, root causes first.
void result_merge_findings(struct result *result);

// Says in a finding that the deadline came, unless that has been said. `step` starts with "while".
void result_cut_off(struct result *result, const char *step);

// Whether the simulator's cases cannot decide the grade, because it lacks something.
bool result_is_unsupported(const struct result *result);
