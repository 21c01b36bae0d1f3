// The user's own lines among the calls that led to a place.
#pragma once

#include "grader/diagnosis/executable.h"

struct call_line {
    const struct source_file *file;
    unsigned line;
    uint64_t address; // in host code, as the place has it; otherwise 0
};

// Of struct call_line, innermost first. It is empty if none of them is the user's.
GArray *stack_of_place(struct executable *executable, const struct place *place);

// The shared library that holds an address, or NULL for the program itself.
const struct module_record *module_of(const struct executable *executable, uint64_t address);
char *module_path(const struct executable *executable, const struct module_record *module);

// What a tool prints, whose words are the lines of `command`. It lasts as long as the executable.
const char *ask_binutils(struct executable *executable, const char *command);
