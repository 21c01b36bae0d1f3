// Threads that skip a barrier, and threads that return before it, run the same instructions. Only
// the source tells them apart.
#pragma once

#include "grader/diagnosis/finding.h"

// For a finding whose first two locations are a barrier and the branch that led threads past it.
bool may_be_early_return(const struct finding *finding);
