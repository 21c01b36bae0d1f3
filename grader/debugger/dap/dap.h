// The debugger for an editor, through the Debug Adapter Protocol on standard input and output.
#pragma once

#include "grader/debugger/control/session.h"

// `request` is for a launch that names nothing itself. It may be empty.
enum exit_code debug_for_editor(const struct target_request *request, struct wanted_finding wanted);
