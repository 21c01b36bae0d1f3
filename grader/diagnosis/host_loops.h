// When time is up in host code, or in a launch that the host keeps repeating, the mistake is in a
// loop, which may be several calls further out.
#pragma once

#include "grader/diagnosis/stacks.h"

// Puts the loop first among the finding's locations. `stacks` has a GArray of struct call_line,
// innermost first, for each place that the host has lately been at: the loop holds them all.
void host_loop_name(struct finding *finding, GArray *const *stacks, unsigned count);
