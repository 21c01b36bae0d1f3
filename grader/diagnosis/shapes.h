// The simulator knows a variable as so many bytes. The debugging information of a -G build has the
// type that it was declared with, which turns `t[62]` into `t[2][2]` or `points[20].z`.
#pragma once

#include "grader/diagnosis/diagnosis.h"

// Whether a finding is about a variable that may be more than a plain array of numbers.
bool shapes_are_wanted(const struct diagnosis *diagnosis);

// `ptx` has the text of each of the program's files.
void shapes_add(const struct diagnosis *diagnosis, const GPtrArray *ptx);
