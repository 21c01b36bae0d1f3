// A buffer goes by the name of the variable that its allocation is stored in.
#pragma once

#include "grader/diagnosis/stacks.h"

// `stack` is that of the allocation, or NULL. The caller frees the result.
char *buffer_name(struct executable *executable, const GArray *stack);
