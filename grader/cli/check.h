// What `check` shares with `profile`: all but how the result is shown.
#pragma once

#include "grader/check/check.h"
#include "grader/cli/command.h"

// Prints a result, and writes the files that the options name. Returns false if it cannot.
typedef bool check_shower(const struct invocation *invocation, const struct check_options *options,
                          const struct check_result *result, GError **error);

// Runs the invocation's program on the user's terminal. Does not return after Ctrl-C.
enum exit_code check_and_show(const struct invocation *invocation, check_shower *show,
                              GError **error);
