// The table of problem sets, with the learner's progress.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

bool course_print(FILE *stream, GError **error);

struct problem_set;

// The heading that a set is listed under.
const char *course_track(const struct problem_set *set);
