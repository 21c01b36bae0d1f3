// Gets a set's own C ready, and runs it. That of a set which was built with the course runs in this
// process. That of a folder is compiled when it is first needed, and runs in a process of its own.
#pragma once

#include "grader/runner/process.h"
#include "grader/sets/hooks.h"

struct set_code *set_code_new(const struct problem_set *set, bool is_built_in);
bool set_is_built_in(const struct problem_set *set);

// The file that holds it, if it was built with the course and has a declaration; otherwise NULL.
char *set_code_module(const struct problem_set *set);

// `supervision` may be NULL for a built-in set, unless the input is the user's. Once the set has
// been at fault, these fail at once.

// Whether it is there, and has what the declaration leaves to it.
bool set_code_prepare(const struct problem_set *set, const struct supervision *supervision,
                      GError **error);
bool set_code_run(const struct problem_set *set, const struct supervision *supervision,
                  enum step step, struct call *call, struct random *random,
                  struct step_outcome *outcome, GError **error);

// After set_code_prepare().
bool set_code_compares(const struct problem_set *set);

// Loads it into this process, wherever it is from. `pipeline` is NULL if the set has none.
bool set_code_pipeline(const struct problem_set *set, const struct supervision *supervision,
                       const struct pipeline **pipeline, GError **error);

// Says that the set is at fault, or the user's input if the call has that. Returns false.
G_GNUC_PRINTF(4, 5)
bool set_code_blame(const struct problem_set *set, const struct call *call, GError **error,
                    const char *format, ...);
