// NVIDIA's libraries, which a set's baselines call on a GPU. A toolkit need not have them.
#pragma once

#include "grader/compile/builder.h"

// If the link with `arguments` has just failed for want of some of them, links again with those.
bool link_with_libraries(struct builder *builder, const char *arguments, GError **error);
