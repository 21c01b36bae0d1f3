// What the readers of a declaration's sections share.
#pragma once

#include "grader/declaration/declaration.h"
#include "grader/support/key_file.h"

struct reader {
    struct key_file file;
    struct problem_set *set;
    struct declaration *declaration;
    const char *tolerance[2]; // of outputs that state none
    const char *description;  // of cases that have none, or NULL
    char **variants;
};

// Takes a string that was allocated, or NULL, and returns its interned copy.
const char *intern_and_free(char *text);

// What follows `word` and a space in a part of a value, or NULL if it does not start so.
const char *after_word(const char *part, const char *word);

// Fills `sides`, which has room for `most` and a NULL.
void read_shape(struct reader *reader, const char *text, const char **sides, unsigned most);

// "absolute 1e-6" or "relative 1e-4". Returns false if the part is neither.
bool read_tolerance(const char *part, const char *tolerance[2]);

void read_arguments(struct reader *reader);
void read_cases(struct reader *reader);
void read_bench(struct reader *reader);
