// Points for speed, as a ratio to solution.cu on the same GPU, or by the estimates for a named
// card.
#pragma once

#include "grader/grading/grade.h"

// What a file earns that is `speedup` times as fast as solution.cu.
double speed_points(const struct speed_rule *rule, double speedup);

bool speed_is_estimated(const struct speed_rule *rule);

// To three significant digits. Other processors' last bits then change no grade.
double speedup_rounded(double speedup);

// grade_file(), and then the speed points if the options have any.
struct result *grade_with_speed(const struct lab *lab, const struct grade_options *options,
                                GError **error);
