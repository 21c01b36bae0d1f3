// Text that is pasted from a slide, a PDF or a web page brings characters along that cannot be
// seen, or that pass for others. A compiler's message about one looks like nonsense.
#pragma once

#include "grader/diagnosis/finding.h"

// The finding to give in place of a compile error that such a character is behind, or NULL.
struct finding *characters_explain(const struct finding *error, const struct source *source);
