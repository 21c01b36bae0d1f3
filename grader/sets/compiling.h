// Compiles the C in a set's folder, as the build does for the sets of the course.
#pragma once

#include "grader/runner/process.h"
#include "grader/sets/set.h"

// Returns the path of a module in the workspace. If the C is to blame, the error has EXIT_FAILED.
char *set_compile(const struct problem_set *set, const struct supervision *supervision,
                  GError **error);
