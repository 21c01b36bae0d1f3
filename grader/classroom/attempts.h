// Which of a student's files have been replaced by later ones.
#pragma once

#include "grader/classroom/students.h"

typedef bool answer_test(const struct student_file *file, const void *context);

// Those of `files` that still count. An answer to the set is replaced only by another answer.
GPtrArray *attempts_resolve(const GArray *files, answer_test *is_answer, const void *context,
                            GPtrArray *notes, GPtrArray *guesses);

// The path without what tells one attempt from the next, which is returned in `number`.
char *path_without_attempt(const struct student_file *file, uint64_t *number);
