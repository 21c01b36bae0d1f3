// Writes a call to a folder: NAME.npy for what an argument arrives with, and NAME.expected.npy and
// NAME.got.npy for an output.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

// Returns the options that grade it again, each with a space before it, or NULL on a failure.
char *call_save(const struct problem_set *set, struct call *call, const char *folder,
                GError **error);
