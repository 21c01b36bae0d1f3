// The mistakes that can be recognised in a blurred picture.
#pragma once

#include "grader/sets/set.h"

void blur_explain(const struct argument *input, const struct argument *filter,
                  const struct argument *output, struct mismatch *mismatch);
