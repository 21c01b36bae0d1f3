// The arithmetic that a declaration may use: + - * / % ^, brackets, a few functions and names.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

struct variables {
    unsigned count;
    const char *names[MAX_SIZES + 1];
    long double values[MAX_SIZES + 1];
    bool is_set[MAX_SIZES + 1];
};

// Its place among them, or -1.
int variable_find(const struct variables *variables, const char *name);

// Division is not rounded.
bool expression_evaluate(const char *text, const struct variables *variables, long double *value,
                         GError **error);

// The same for what must be a whole number from `low` to `high`.
bool expression_whole(const char *text, const struct variables *variables, uint64_t low,
                      uint64_t high, uint64_t *value, GError **error);

bool expression_uses(const char *text, const char *name);

// "rows x cols" has two.
char **expression_split_shape(const char *text);
