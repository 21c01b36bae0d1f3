// Spares a large class the comparison of everyone with everyone.
#pragma once

#include "grader/similarity/work.h"

// For each submission: the public files, and the few earlier submissions with which it has the most
// rare runs in common. Each is an array of two unsigned indexes, the earlier first; they are in
// the order of the later.
GArray *candidates_find(const GPtrArray *works);
