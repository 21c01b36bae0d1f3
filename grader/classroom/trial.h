// Tries a sandbox out. Otherwise one that is broken would look like a class whose files all are.
//
// The first line of an error says what went wrong. Any others say how to mend it.
#pragma once

#include "grader/compile/lab.h"

// It starts, and nvcc and the course's files can be reached from inside.
bool trial_start(const struct lab *lab, char **sandbox, GError **error);

// A kernel compiles and links in it, and the program runs.
bool trial_compile(const struct lab *lab, char **sandbox, GError **error);
