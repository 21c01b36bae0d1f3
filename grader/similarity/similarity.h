// Finds submissions that are alike, and writes pages on which a person can judge them. The method
// is in docs/copying.md.
#pragma once

#include "grader/compile/source.h"
#include "grader/sets/set.h"

struct similarity_entry {
    const char *name;
    const char *slug;            // no two are the same
    const struct source *source; // an entry with NULL is passed over
};

struct similarity_report {
    unsigned pair_count;   // as listed: a group of n submissions has n - 1 pairs
    unsigned public_count; // the submissions that are like a public file
    GHashTable *pages;     // a file name to its HTML: "index.html", and "pair-1.html" onwards
};

// `entries` holds struct similarity_entry, in any order.
struct similarity_report similarity_compare(const struct problem_set *set, const GArray *entries);
void similarity_report_clear(struct similarity_report *report);
