// Asks ptxas for the registers and stack frames of an object's kernels, and puts its answer into
// the object: see protocol/resources.h.
//
// The simulator's build otherwise skips ptxas, and most kernels are too small to come near a limit.
// So it runs only on those that are not, or if the program asks for such figures itself, or
// if times are to be estimated.
#pragma once

#include "grader/compile/builder.h"
#include "grader/compile/nvcc_line.h"

// Both leave the builder's log and outcome as they are, and return false only if the machine is at
// fault. If ptxas refuses the code, there are no figures.

// For an object whose PTX is not what a GPU would get. Sets whether it is worth compiling that.
bool resources_may_matter(const struct builder *builder, const char *object, bool *may_matter,
                          GError **error);

// `other_ptx` is the path of the PTX that a GPU would get, or NULL if that is the object's own.
// `line` has the user's options, or is NULL.
bool resources_add(const struct builder *builder, const char *object, const char *other_ptx,
                   const struct nvcc_line *line, GError **error);
