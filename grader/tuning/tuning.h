// One turn of the loop of tuning: a profile, and all that it is held against. `profile` and `watch`
// both show it.
#pragma once

#include "grader/check/check.h"
#include "grader/grading/grade.h"
#include "grader/report/profile.h"
#include "grader/tuning/history.h"

// It points into its result, so it is freed first.
struct tuning {
    struct profile_report report;

    // What the report points to.
    GArray *advice, *yardsticks, *missing;
    GStringChunk *texts;
    struct last_run last;
};

// These two note the profile as the file's last. There is no tuning, but NULL, if the file has an
// error or has not used the device.

// Profiles `base`'s file on its one case, or else on the course's. Returns NULL as grade_file()
// does, and for a case or a card that will not do.
struct result *tuning_run_case(const struct lab *lab, const struct grade_options *base,
                               const struct card_model *card, struct tuning **tuning,
                               GError **error);
struct tuning *tuning_of_program(const struct check_options *options,
                                 const struct check_result *result);

void tuning_free(struct tuning *tuning);

// show.c: the profile, or else why there is none. `tuning` may be NULL.

void tuning_print_case(FILE *stream, const struct result *result, const struct tuning *tuning,
                       enum profile_detail detail);
// What `check` would say goes to `findings`.
void tuning_print_program(FILE *stream, FILE *findings, const struct check_result *result,
                          const struct tuning *tuning, enum profile_detail detail);
