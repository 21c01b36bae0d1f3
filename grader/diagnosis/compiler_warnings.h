// nvcc's warnings often explain a failure. They are no findings, and change no verdict.
#pragma once

#include "grader/compile/source.h"

enum { SHOWN_COMPILER_WARNINGS = 3 }; // where a report is to be short

struct compiler_warning {
    const struct source_file *file;
    unsigned line;
    char *message;
    enum warning_weight {
        WARNING_TELLING, // nearly always a mistake
        WARNING_OTHER,
        WARNING_UNUSED, // something is not used, which matters only if the program is wrong
    } weight;
};

GArray *compiler_warnings_new(void);

// Adds those of a log that lie in the user's own files, each once, with the weightiest first.
void compiler_warnings_add(GArray *warnings, const struct source *source, const char *log);
