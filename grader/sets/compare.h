// Comparisons that most sets share.
#pragma once

#include "grader/sets/elements.h"

// Each returns true if `output` is right. Otherwise it says in `mismatch` where and how often it is
// wrong, and names the patterns that need no knowledge of the set: nothing written, the end not
// written, right only in the first block. A set then looks for its own patterns.
bool compare_exact(const struct argument *output, struct mismatch *mismatch);

// The shared comparison, by the output's `tolerance`. A NaN fails it, and -0 equals 0.
bool compare_within(const struct argument *output, struct mismatch *mismatch);

// For bytes and RGBA pixels. `channels` is 3 to ignore alpha. It also names the patterns of
// pictures: rows and columns swapped, red and blue swapped, wrong alpha.
bool compare_levels(const struct argument *output, int tolerance, unsigned channels,
                    struct mismatch *mismatch);

// With the set's own test of element `index`.
bool compare_each(const struct argument *output,
                  bool (*is_right)(const struct argument *output, size_t index,
                                   const void *context),
                  const void *context, struct mismatch *mismatch);

// Whether all that the submission left in `output` is within `tolerance` of `levels`. A set works
// out what a known mistake would give, and asks this before it names the mistake.
bool levels_match(const struct argument *output, const void *levels, int tolerance,
                  unsigned channels);

// Whether element `index` still holds what it arrived with: poison, or its preset contents.
bool element_is_untouched(const struct argument *output, size_t index);

// Names the pattern of a mismatch, in place of any that it had.
__attribute__((format(printf, 4, 5))) void mismatch_explain(struct mismatch *mismatch,
                                                            const char *pattern, const char *hint,
                                                            const char *explanation, ...);

// For a result that lacks all of the input from some element on. A short grid, a loop that stops
// early and a warp or block whose part is dropped all look alike.
#define FIRST_PART_HINT                                                                            \
    "work out which thread should take the next one. Is it launched, does it get there, and does " \
    "its part reach the result, also from another warp or block?"
