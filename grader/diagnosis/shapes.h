// The simulator knows a variable as so many bytes. The debugging information of a -G build has the
// type that it was declared with, which turns `t[62]` into `t[2][2]` or `points[20].z`.
#pragma once

#include "grader/diagnosis/diagnosis.h"

// Whether a finding is about a variable that may be more than a plain array of numbers.
bool shapes_are_wanted(const struct diagnosis *diagnosis);

// `ptx` has the text of each of the program's files.
void shapes_add(const struct diagnosis *diagnosis, const GPtrArray *ptx);
// The same where `ptx` was compiled without the options that `program` was, which are not known.
void shapes_add_by_guess(const struct diagnosis *diagnosis, const GPtrArray *ptx,
                         const char *program);

// Makes an access outside a buffer of `bytes` count in elements of a structure, and not in words.
void shapes_count_elements(struct finding *finding, int64_t offset, uint64_t bytes,
                           uint64_t element_bytes);
