// Estimates the time of a set's file, on one case and with no GPU.
#pragma once

#include "grader/grading/grade.h"

// The course's case, of an entry point that the file has.
const struct test_case *estimate_usual_case(const struct problem_set *set, const char *file);

// A scale case can be, if it is not too large to simulate.
bool case_can_be_estimated(const struct problem_set *set, const struct test_case *test_case);

// Refuses a case that is too large, and a card that is older than the set needs.
bool estimate_is_possible(const struct problem_set *set, const struct test_case *test_case,
                          const struct card_model *card, GError **error);

// Options that profile `file` on that case alone, and keep the seed, limits and sandbox of `base`.
// A file that is right and too slow is just what a profile is for, so no requirement holds.
struct grade_options estimate_options(const struct grade_options *base, const char *file,
                                      const struct test_case *test_case,
                                      const struct card_model *card);

// Of a result that those options gave. NULL if the file has failed, or has not used the device.
const struct profile *result_profile(const struct result *result);
