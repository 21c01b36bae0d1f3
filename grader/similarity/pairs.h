// Which works are alike, and how they hang together.
#pragma once

#include "grader/similarity/work.h"

enum likeness {
    UNLIKE,
    ALIKE_IN_PART,     // a long stretch, in files that differ otherwise
    ALIKE_IN_COMMENTS, // the same code, too short or usual to tell, under the same comments
    ALIKE_THROUGHOUT,
};

struct pair {
    unsigned index[2]; // the earlier work first, so a public one is on the left
    const struct work *works[2];
    GArray *passages[PART_COUNT]; // struct passage

    double evidence;  // the weight of the code that they share
    double marked[2]; // the part of each one's code, beyond what was given, that is in a passage
    enum likeness likeness;
};

struct group {
    unsigned size;
    GPtrArray *pairs; // the size - 1 closest that connect it, the closest first
};

struct matches {
    GArray *pairs;      // struct pair: all that were looked at
    GArray *groups;     // struct group, of submissions; the one with the closest pair first
    GPtrArray *publics; // for each submission that is like a public file, its closest such pair
};

// The public works must come first, and all must have been through weights_start().
struct matches matches_find(const GPtrArray *works);
void matches_clear(struct matches *matches);
