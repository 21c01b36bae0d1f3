// The two pieces of code that a declaration stands for. The caller frees each.
#pragma once

#include "grader/declaration/declaration.h"
#include "grader/sets/hooks.h"

// C++ that defines adapter_call(): see grader/worker/adapter.h. For host functions it is a file of
// its own. For device code it goes at the end of the submission. It calls only those entry points
// for which `is_defined` is true.
char *generate_adapter(const struct declaration *declaration, const bool *is_defined);

// C that includes reference_calc.c, and defines void REFERENCE_FUNCTION(struct call *).
char *generate_glue(const struct declaration *declaration);
