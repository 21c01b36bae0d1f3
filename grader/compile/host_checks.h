// Whether and how host code is compiled for AddressSanitizer. grader/asan/ is its other half.
#pragma once

#include "grader/compile/nvcc_line.h"
#include "grader/compile/toolkit.h"

// In lib/cs344/, for the link of whatever has been compiled so.
#define ASAN_START_LIBRARY "libcs344_asan_start.a"

// Why this machine cannot check host memory, or NULL.
const char *host_checks_obstacle(const struct toolkit *toolkit);

// The host compiler's options, each after a space. There are none if there is an obstacle, here or
// in the user's own `line`. That is NULL for a problem set's file.
const char *host_checks_flags(const struct toolkit *toolkit, const struct nvcc_line *line);
