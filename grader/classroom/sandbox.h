// What is put around the compiler and the worker when the file is someone else's. The results are
// words for struct supervision; the caller frees them.
#pragma once

#include "grader/grading/grade.h"

// Bubblewrap. `secrets` are files and folders to be kept out of sight even if they lie among the
// system's; it ends with NULL. Fails if a program cannot be built and run in it, with a message
// as in trial.h.
char **sandbox_open(const struct lab *lab, const char *const *secrets, bool has_gpu,
                    GError **error);

// For root in a container that allows no namespaces: only another user, and the limits.
char **sandbox_open_as_other_user(const struct lab *lab, GError **error);
