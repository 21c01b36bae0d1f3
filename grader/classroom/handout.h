// The course as students get it: the sources of cs344 and some sets, and no solutions.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

struct handout_file {
    char *path;
    GBytes *contents;
    bool is_executable;
};

// A list of struct handout_file. `sets` ends with NULL. It needs a checkout, not an installation.
GArray *handout_files(const struct problem_set *const *sets, bool has_hints, GError **error);

// `folder` must be new or empty.
bool handout_export(const struct problem_set *const *sets, bool has_hints, const char *folder,
                    GError **error);
