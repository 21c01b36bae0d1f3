// Tells a set's author whether it is sound.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "grader/grading/grade.h"

enum check {
    CHECK_SOLUTION,
    CHECK_SKELETON,
    CHECK_BUDGET,
    CHECK_LESSON,
    CHECK_MISTAKES,
    CHECK_COUNT
};

// Only a failure makes a set unsound.
enum check_status { CHECK_SKIPPED, CHECK_PASSED, CHECK_WARNED, CHECK_FAILED };

// A planted mistake that the cases let through.
struct survivor {
    unsigned line;
    char *change; // "toGrey: if (row {>= => >} numRows)"
};

struct verification {
    const struct problem_set *set;
    struct {
        enum check_status status;
        char *summary;
    } checks[CHECK_COUNT];
    struct result *evidence; // of a file that did not do as it should, or NULL
    unsigned planted, caught;
    GArray *survivors;
};

// The options give the set, the first seed, the requirements and the jobs. `planted` is how many
// mistakes to try.
bool verify_set(const struct lab *lab, const struct grade_options *options, unsigned planted,
                struct verification *verification, GError **error);
void verification_clear(struct verification *verification);
bool verification_is_sound(const struct verification *verification);

// planting.c. Fills in `planted`, `caught` and `survivors`.
bool plant_mistakes(const struct lab *lab, const struct grade_options *options,
                    const struct source *solution, unsigned wanted,
                    struct verification *verification, GError **error);

// show.c
void verification_print(FILE *stream, const struct verification *verification);
json_t *verification_to_json(const struct verification *verification);
