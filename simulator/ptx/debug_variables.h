// The local variables that the DWARF of `nvcc -G` describes: their names, places and sizes.
#pragma once

#include "simulator/ptx/syntax.h"

struct debug_variable {
    const char *name; // NULL for a structure, whose bytes are not elements
    uint32_t bytes, element_bytes;
    bool has_array;
};

// Fills a table for find_debug_variable(). It stays empty where the text is not understood.
void read_debug_variables(struct table *variables, const struct ptx_module *module);

// The variable that starts at `offset` in a function's block of local memory, or NULL.
const struct debug_variable *find_debug_variable(const struct table *variables, const char *depot,
                                                 uint32_t offset);
