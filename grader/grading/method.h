// Holds a file's method to the requirements, by the simulator's counts for the course case.
#pragma once

#include "grader/grading/submission.h"

// Measures each case that judges GPU work and has the right output, and adds a finding to it for
// each requirement that is not met. It comes after the second opinions.
void method_judge(struct submission *submission, struct result *result);

// Fills in the result's `method`, but for the points.
void method_tally(struct result *result, const struct requirements *requirements);

// `entry_point` is that of a case, and may be NULL.
bool requirement_applies(const struct requirement *requirement, const char *entry_point);
enum case_status method_status(const struct result *result, const struct requirement *requirement,
                               const char *entry_point);
