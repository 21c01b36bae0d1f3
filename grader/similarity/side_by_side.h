// The page of one pair: both files, with the passages that they share marked and numbered.
#pragma once

#include "grader/similarity/pairs.h"

char *side_by_side_page(const struct problem_set *set, const struct pair *pair);

// "most of the code"
const char *likeness_words(enum likeness likeness);
