// The mistakes of an exclusive scan that is put together from blocks, for the sets that have one.
#pragma once

#include "grader/sets/set.h"

// Names the pattern if the whole of `sums`, a wrong output of ELEMENT_U32, is what one of them
// gives.
void scan_explain_blocks(const struct argument *sums, struct mismatch *mismatch);
