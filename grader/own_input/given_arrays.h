// The value of one --input: a file whose name ends in .npy, or numbers with commas between them and
// semicolons between their rows.
#pragma once

#include "grader/own_input/npy.h"

// Converts it to `type`, of which it has at least one element. The caller frees `values`.
bool given_array_read(const char *name, const char *text, enum element_type type,
                      struct array *array, GError **error);
