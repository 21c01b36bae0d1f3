// A thread's variables, read from a snapshot with the debugging information of its build.
#pragma once

#include "grader/diagnosis/snapshot.h"

struct variable {
    char text[32];   // of a number; otherwise empty
    bool is_pointer; // then `address` is its value
    uint64_t address;
    uint64_t structure_bytes; // of what it points to, if that is a structure; otherwise 0
    unsigned line;            // of its declaration
    bool is_set_once;         // as far as the build tells
};

// `path` is a name, with any members after it: `i`, `size.x`, `image->width`. It is looked up as it
// would be in `line`, and has the value that it had when the running statement began. Returns false
// if that cannot be known.
bool activation_read(const struct activation *activation, const char *path, unsigned line,
                     struct variable *variable);
