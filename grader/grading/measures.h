// The figures that requirements are about. docs/requirements.md defines each.
#pragma once

#include "grader/declaration/requirements.h"
#include "grader/diagnosis/profile.h"

struct measurement {
    double value;
    char *words;                         // say what the value is; the caller frees them
    const struct profile_line *culprit;  // the line that does most for it, or NULL
    char *note;                          // what that line does, or NULL; the caller frees it
    const struct kernel_profile *kernel; // that the line lies in, or NULL
};

// Of `calls` calls, each on `elements` elements.
struct measurement measure_profile(enum measure measure, const struct profile *profile,
                                   double elements, unsigned calls);

const char *measure_hint(enum measure measure);
