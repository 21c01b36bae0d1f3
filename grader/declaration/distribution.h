// Where an input's values come from: "uniform(-1, 1)", "values(3, 1, 4)", "bits".
#pragma once

#include "datasets/random.h"
#include "grader/declaration/expression.h"

#define DISTRIBUTION_NAMES                                                                     \
    "uniform(LOW, HIGH), integers(LOW, HIGH), normal(MEAN, DEVIATION), ascending(LOW, HIGH), " \
    "descending(LOW, HIGH), values(...), choice(...), indices, bits, zeros, custom"

bool is_distribution(const char *text);

// Fills `count` elements. With a count of 0, it only checks that the text suits the type.
bool distribution_draw(const char *text, const struct variables *variables, enum element_type type,
                       void *values, size_t count, struct random *random, GError **error);
