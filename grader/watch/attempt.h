// One grading or profile on a thread of its own, so that keys and saves are noticed while it runs.
#pragma once

#include "grader/grading/grade.h"
#include "grader/render/style.h"
#include "grader/tuning/tuning.h"

struct attempt;

// What has happened since the last look. The caller owns all of it, and each part may be NULL.
struct attempt_news {
    char *step;
    char *first_failure;   // as the terminal shows it; it comes while larger cases still run
    char *suspicion;       // a line about a finding that only a second build can confirm
    struct result *result; // this or `error` is the last news
    struct tuning *tuning; // comes with the result of a profile
    GError *error;
};

// It profiles for `card`, or with NULL grades.
struct attempt *attempt_start(const struct lab *lab, const struct grade_options *options,
                              const struct card_model *card, const struct style *style);
struct attempt_news attempt_take_news(struct attempt *attempt);

// Stops the compiler or the workers, if they are still running.
void attempt_end(struct attempt *attempt);
