// The simulator is built for the processor that builds it, and a cluster may have older ones.
#pragma once

#include "grader/support/error.h"

// Fails if the simulator would meet an illegal instruction here, which looks like the user's crash.
bool processor_check(GError **error);
