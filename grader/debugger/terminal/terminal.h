// The debugger at a prompt, or driven by a script.
#pragma once

#include "grader/debugger/control/session.h"

struct terminal_options {
    const char *const *commands; // to run first
    bool is_batch;               // and then to quit
    struct wanted_finding wanted;
};

// In a batch, a command that is refused makes the exit code 1.
enum exit_code debug_on_terminal(struct target_request request,
                                 const struct terminal_options *options, GError **error);
