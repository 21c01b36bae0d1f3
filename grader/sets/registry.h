// The sets of the course, and those in folders. A set that has been found lasts as long as the
// process.
#pragma once

#include <glib.h>

#include "grader/sets/set.h"

// A line of problem_sets/order.txt. The build writes the list, which ends with zeros.
struct listed_set {
    const char *name;               // or with a / in it, a folder from problem_sets/
    const struct problem_set *in_c; // NULL if it has a declaration
};
extern const struct listed_set listed_sets[];

// In course order, ending with NULL.
const struct problem_set *const *course_sets(GError **error);

// By name or alias, or the path of its folder if that has a / in it. The error suggests what a
// mistyped name may have meant.
const struct problem_set *set_find(const char *name, GError **error);
const struct test_case *case_find(const struct problem_set *set, const char *name, GError **error);
