// All but a file's own text that decides its estimate. Two estimates are compared, and one is used
// again, only if these are the same.
#pragma once

#include "grader/check/check.h"
#include "grader/grading/grade.h"

// Each returns a digest, which the caller frees.
char *conditions_of_case(const struct lab *lab, const struct grade_options *options);
char *conditions_of_program(const struct check_options *options, const char *toolkit_version);

// The cache's key for the `kind` of entry about `subject`, under those conditions.
char *conditions_key(const char *conditions, const char *kind, const char *subject);
