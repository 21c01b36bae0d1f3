// What a command of cs344 is. Each has a file in this folder and a line in commands.h; its option
// parsing, --help, man page section and completion all come from the description below.
#pragma once

#include <stdint.h>

#include "grader/support/error.h"

struct command_option {
    const char *name;  // without the dashes
    const char *value; // "N", "OUT.html" or "auto|sim|gpu"; NULL for a flag
    const char *help;
};

struct invocation {
    const struct command *command;
    char **operands; // ends with NULL
    unsigned operand_count;
    GHashTable *values; // read it through the option_ functions
    // For a whole program, in place of operands; otherwise NULL. Both end with NULL.
    char **compiler_words, **program_arguments;
};

struct command {
    const char *name;
    const char *operands; // "SET [FILE]"
    unsigned min_operands, max_operands;
    const char *summary;                  // one short line, in lower case
    const char *description;              // paragraphs, wrapped to 80 columns
    const char *examples;                 // one a line, each starting with "cs344 "
    const struct command_option *options; // ends with an entry of zeros; may be NULL

    // Whether these words name a whole program, with nvcc's options and its arguments after --.
    // May be NULL for never.
    bool (*names_program)(char **words);

    bool takes_single_dashes; // before its options' names too, as gdb does

    // Returns the exit code. If it sets `error`, that is printed and decides the exit code instead.
    enum exit_code (*run)(const struct invocation *invocation, GError **error);
};

#define COMMAND(name) extern const struct command name##_command;
#include "grader/cli/commands.h"
#undef COMMAND

// Ends with NULL.
extern const struct command *const commands[];

// Parses what follows the command's name, and runs it.
enum exit_code command_run(const struct command *command, char **arguments, GError **error);

// Those of `words` before -- that are not the command's own options. The caller frees them.
char **command_other_words(const struct command *command, char **words);

// With their dashes.
GPtrArray *command_option_names(const struct command *command);

// Refuses each of these options that was given, as being for `purpose`. `names` ends with NULL.
bool options_refuse(const struct invocation *invocation, const char *const *names,
                    const char *purpose, GError **error);

bool option_given(const struct invocation *invocation, const char *name);

// The last value given, or NULL.
const char *option_text(const struct invocation *invocation, const char *name);

// Every value given, ending with NULL.
const char *const *option_texts(const struct invocation *invocation, const char *name);

// Leaves `number` as it is if the option was not given.
bool option_number(const struct invocation *invocation, const char *name, uint64_t low,
                   uint64_t high, uint64_t *number, GError **error);
