// Works out the numbers of a case from the shapes of the arrays that a user has given.
#pragma once

#include "grader/declaration/declaration.h"
#include "grader/own_input/npy.h"

// `arrays` has one for each argument, with no `values` where none was given. The variables that are
// set stay as they are. Those that no shape decides get their value in `usual`, or are left to
// their defaults. Whether all then fits together is for the caller to check.
void variables_fit(struct variables *variables, const struct variables *usual,
                   const struct declaration *declaration, const struct array *arrays);
