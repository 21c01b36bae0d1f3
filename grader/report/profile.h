// A profile for people to read, and as JSON. docs/profile.md describes both.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "grader/diagnosis/advice.h"
#include "grader/grading/result.h"

enum { SHOWN_ADVICE = 3 };

enum yardstick_kind { YARDSTICK_LAST_RUN, YARDSTICK_FILE, YARDSTICK_FLOOR };

// What a run is held against: the one before it, solution.cu, tuned.cu or the floor.
struct yardstick {
    const char *label;
    struct profile_summary summary; // a floor has 0 for a time of which it says nothing
    enum yardstick_kind kind;
    const char *note; // what a floor is made of, or the options that the last run had; or NULL
};

// A reference file that is there, and has no estimate.
struct missing_yardstick {
    const char *label, *reason;
};

// All that is shown of a profile, of a set's file or of a whole program.
struct profile_report {
    const struct diagnosis *diagnosis;
    const char *title;   // the set's name, or "profile"
    const char *subject; // the case's description, or "a whole program"
    const struct profile *profile;
    const GArray *advice; // from profile_advise()
    const struct yardstick *yardsticks;
    unsigned yardstick_count;

    const char *case_name; // NULL for a whole program
    const struct missing_yardstick *missing;
    unsigned missing_count;
    // For each kernel, its `estimate.alone` and `estimate.on_full_card` in the last run, or zeros
    // if it is new. NULL if there was no last run.
    const struct profile_summary *last_kernels;
};

enum profile_detail {
    PROFILE_KERNELS,      // and no lines
    PROFILE_COSTLY_LINES, // those that do next to nothing are left out
    PROFILE_ALL_LINES,
};

void profile_print(FILE *stream, const struct profile_report *report, enum profile_detail detail);

// null if `report` is NULL.
json_t *profile_to_json(const struct profile_report *report);

// profile_figures.c: what the text and the JSON both work out.

// The share of a multiprocessor's warps that the longest launch can have there at once.
double profile_occupancy(const struct profile *profile, const struct kernel_profile *kernel);
// How much of the card the mean launch has blocks for, up to 1.
double profile_card_filled(const struct profile *profile, const struct kernel_profile *kernel);

// The entries from `first` on that are for the same line of the source.
struct line_group {
    const struct profile_line *lines;
    unsigned count;
    double microseconds;
};

struct line_group line_group_at(const GArray *lines, unsigned first);
