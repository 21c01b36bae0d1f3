// One submission, or one public file, made ready to be compared.
#pragma once

#include "grader/sets/set.h"
#include "grader/similarity/sequence.h"

enum part { CODE, WORDS, PART_COUNT };

struct work {
    char *name, *slug; // printable
    struct source *source;
    bool is_public;
    bool is_cut;  // it is longer than what was compared
    bool follows; // it is much like an earlier work, so it says nothing of what is usual
    struct sequence parts[PART_COUNT];
};

struct work *work_new(const char *name, const char *slug, const struct source *source);
void work_free(void *work);

// Adds the set's solutions and its gallery. An instructor's own set has none that are public.
void works_add_public(GPtrArray *works, const struct problem_set *set);

// What the students were given: the skeleton, its headers, the CPU reference, and the code in the
// lesson and the hints.
GPtrArray *works_given(const struct problem_set *set);

// The loops and formulas that every textbook has, or NULL in a handout.
struct work *work_of_idioms(void);
