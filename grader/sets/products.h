// Judges a product of matrices, for the sets that have one.
#pragma once

#include "grader/sets/set.h"

// How far a sum of `length` terms in floats may be off, in any order, if the terms' sizes add up to
// `magnitude`. Each addition rounds by at most 2^-24 of that, and the errors add up as a random
// walk.
double sum_tolerance(size_t length, double magnitude);

// For a call whose first three arguments are A, B and their product. An element may be off by
// sum_tolerance() and by its own relative tolerance. It also names a sum that lacks one of its
// ends.
bool product_compare(const struct call *call, bool b_is_transposed, struct mismatch *mismatch);
