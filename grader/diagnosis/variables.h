// A thread's variables, read from a snapshot (see protocol/snapshot.h) with the debugging
// information of its build.
#pragma once

#include "grader/diagnosis/debug_info.h"

struct snapshot;

// A function that the thread is in, whether called or inlined.
struct activation {
    const struct snapshot *snapshot;
    const struct frame *frame;
    const char *path; // may be NULL
    unsigned line;
    uint64_t time;  // at which the statement in that line began
    GArray *scopes; // Dwarf_Die, outermost first
};

struct snapshot {
    unsigned probe;
    uint64_t buffer_start, buffer_bytes;
    GArray *activations; // innermost first
    GHashTable *specials;
    GArray *memory;
    GPtrArray *frames;
    char **lines;
};

// `modules` has a struct debug_info, or NULL, for each RECORD_PTX.
struct snapshot *snapshot_read(const char *text, const GPtrArray *modules);
void snapshot_free(struct snapshot *snapshot);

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
