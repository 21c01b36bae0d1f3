// The sections [deductions] and [deductions SET] of a key file.
#pragma once

#include "grader/grading/grade.h"
#include "grader/support/key_file.h"

// Fills in the options' `rubric`. It needs their `set` and their `weights`.
void key_read_deductions(struct key_file *file, struct grade_options *options);
