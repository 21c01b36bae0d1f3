// A command line as nvcc reads it: which words are files, and which are options and their values.
// What an option means, and whether there is one of that name, is mostly left for nvcc to say.
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "simulator/capabilities.h"

enum nvcc_role { NVCC_OPTION, NVCC_CUDA_SOURCE, NVCC_HOST_SOURCE, NVCC_BINARY };

struct nvcc_argument {
    enum nvcc_role role;
    char *name;  // an option's short one, without the dash: "o" for --output-file too
    char *value; // an option's, or NULL; a file's path
    char **words;
};

struct nvcc_line {
    GPtrArray *arguments; // struct nvcc_argument, in order
    // The earliest architecture that is asked for. The options that ask are not among the
    // arguments, unless they name something that is no architecture.
    struct card_choice card;
};

// Takes in the files of --options-file, and the flags of the environment. -dc and -dw become -c
// with -rdc.
struct nvcc_line *nvcc_line_parse(const char *const *words, GError **error);
void nvcc_line_free(struct nvcc_line *line);

// In these, `names` are short names with a space between them.

// The last of those options, or NULL.
const struct nvcc_argument *nvcc_line_find(const struct nvcc_line *line, const char *names);
// Adds the words of all the other options.
void nvcc_line_add_options(const struct nvcc_line *line, const char *except, GStrvBuilder *words);

// The paths of the sources, or of all the files.
char **nvcc_line_files(const struct nvcc_line *line, bool only_sources);

// What nvcc takes a file for, by its name.
enum nvcc_role nvcc_role_of(const char *path);
bool nvcc_is_linkable(const char *path);

static inline bool nvcc_is_source(enum nvcc_role role)
{
    return role == NVCC_CUDA_SOURCE || role == NVCC_HOST_SOURCE;
}
