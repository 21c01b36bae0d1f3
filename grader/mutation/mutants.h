// Mutation testing: copies of a right file with one slip planted in each. Cases that let a mutant
// survive have a gap, unless it is equivalent to the original.
#pragma once

#include "grader/compile/source.h"

struct mutant {
    const char *operator_name; // the kind of slip: "relational"
    unsigned line;
    size_t offset, length; // of what is replaced
    char *replacement;
    // Tells it from the file's other mutants, and outlives edits of other lines:
    // "toGrey: if (row {>= => >} numRows)"
    char *key;
};

// Every mutant of the file's functions, as struct mutant. Some will not compile. The operators take
// turns, each in an order that only the keys decide: so the first few are a fair sample, and the
// same on every machine.
GPtrArray *mutants_of(const struct source_file *file);

// The file's text with the slip in it. Every line keeps its number.
char *mutant_text(const struct mutant *mutant, const struct source_file *file);
