// What a snapshot (see protocol/snapshot.h) says of a thread: its memory, and the calls that it is
// in.
#pragma once

#include "grader/diagnosis/debug_info.h"

// Each table gives the last word of a snapshot's line by the word before it.
struct frame {
    struct debug_info *info;
    GHashTable *values, *labels, *statements, *writes;
};

struct memory {
    uint64_t address;
    const char *digits;
};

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

// In one of the tables of a snapshot. `name` may be NULL.
bool snapshot_look_up(GHashTable *table, const char *name, uint64_t *number);
