// Tells a file's mistakes from their echoes, so that a rubric charges each once. In doubt, a
// finding is an echo.
#pragma once

#include "grader/grading/rubric.h"

// An error that can spoil a run: neither the wrong output itself, nor a verdict on the method.
bool finding_is_fault(const struct finding *finding);

// Whether a case has an error with the same cause.
bool case_shows(const struct case_result *one, const struct finding *finding);

// Of the result's faults, those that are mistakes of their own in this group: one of a kind at
// most.
GPtrArray *causes_find(const struct case_group *group);

// The one of `causes` that is behind a case's first fault, or NULL if it has no fault.
const struct finding *cause_of_case(const struct case_group *group, const GPtrArray *causes,
                                    const struct case_result *one);

// Whether the wrong output of a case can be put down to the fault that it has.
bool cause_explains_output(const struct case_group *group, const struct finding *cause,
                           const struct case_result *one);

// Whether a fault, which may be NULL, is the likely source even of an output that has a known
// pattern.
bool cause_explains_pattern(const struct case_group *group, const struct finding *cause);
