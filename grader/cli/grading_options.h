// The operands and options that all commands which run a file share.
#pragma once

#include "grader/check/check.h"
#include "grader/cli/command.h"
#include "grader/grading/grade.h"
#include "grader/report/json.h"

// For a command's table of options.
// clang-format off
#define OPTION_BACKEND {"backend", "auto|sim|gpu", "auto (the default) simulates, and adds a usable GPU"}
#define OPTION_DEVICE {"device", "N", "which GPU to use, from 0"}
#define OPTION_CASE {"case", "NAME", "run one case only, and show what your file prints"}
#define OPTION_SEED {"seed", "N", "other inputs and another order of threads (default 1)"}
#define OPTION_JOBS {"jobs", "N", "how many cases run at once"}
#define OPTION_ALLOW_LIBRARY {"allow-library", NULL, "let Thrust or CUB do the exercise"}
#define OPTION_KEY {"key", "FILE", "an instructor's weights, private seed and limits"}
#define OPTION_JSON {"json", NULL, "print JSON and nothing else"}
#define OPTION_ALL {"all", NULL, "show every finding in full, and nvcc's own output"}
#define OPTION_REPORT {"report", "OUT.html", "also write the result as one web page"}
#define OPTION_FAST {"fast", NULL, "do not check a program's races, undefined values or host memory"}
#define OPTION_CARD {"card", "NAME", "the card that times are estimated for (default h100)"}
#define OPTION_BUDGET {"budget", "N", "stop a program after N warp instructions"}
#define OPTION_MAX_MEMORY {"max-memory", "MIB", "a program's limit (default 8192, or 3/4 of the machine's)"}
#define OPTION_MAX_OUTPUT {"max-output", "MIB", "how much a program may print (default 64)"}
// clang-format on

// Sets whichever of those options the command has and the user gave. Needs the `set`.
bool grading_options_read(const struct invocation *invocation, struct grade_options *options,
                          GError **error);
// With this key file, which may be NULL, in place of --key.
bool grading_options_read_with(const struct invocation *invocation, const char *key,
                               struct grade_options *options, GError **error);

// The one that --card names, or the usual one.
bool card_option_read(const struct invocation *invocation, struct card_model *card, GError **error);

// The same as grading_options_read(), for a whole program. Returns their `line` for the caller to
// free, or NULL.
struct nvcc_line *program_options_read(const struct invocation *invocation,
                                       struct check_options *options, GError **error);

// Reads the operands SET [FILE] into the default options. Returns their `file` for the caller to
// free, or NULL.
char *grading_options_open(const struct invocation *invocation, struct grade_options *options,
                           GError **error);

// Grades in a lab of its own, with a line of progress on the terminal.
struct result *grade_on_terminal(struct grade_options *options, GError **error);

// Operand `index`, or else the learner's own file for the set, which must exist.
char *file_operand(const struct invocation *invocation, unsigned index,
                   const struct problem_set *set, GError **error);

// A script that asked for JSON gets it even when the machine could not grade.
json_t *grading_error_to_json(const struct grade_options *options, const GError *error);
