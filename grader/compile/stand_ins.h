// The simulator has the CUDA runtime and none of NVIDIA's other libraries. A function of theirs
// links all the same, to a stand-in that reports it as unsupported when it is called.
#pragma once

#include "grader/compile/builder.h"

#define STAND_INS_OBJECT "stand_ins.o"

// A function of cuBLAS, of the driver API or of their like.
bool is_library_symbol(const char *symbol);
// The NAME of -lNAME for one of those, or for the runtime.
bool is_library_name(const char *name);
bool is_library_header(const char *name);

// Compiles STAND_INS_OBJECT in the build's folder, for those of `symbols` that need one. For a
// whole program, it also loads the simulator: see worker/forwarders.c. It tells the simulator the
// builder's card.
bool stand_ins_compile(struct builder *builder, char **symbols, bool is_program, GError **error);
