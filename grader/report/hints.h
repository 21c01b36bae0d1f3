// A set's hints, from its hints.md, in which each stands under a heading "## Hint N".
#pragma once

#include <glib.h>
#include <stdio.h>

#include "grader/sets/set.h"

// What to tell a student who asks, if the set comes without hints. Otherwise NULL.
char *hints_absence(const struct problem_set *set);

// Their texts, in order: at least one.
GPtrArray *hints_read(const struct problem_set *set, GError **error);

// Prints hint `number`, from 1, wrapped to the stream's width.
void hint_print(FILE *stream, const GPtrArray *hints, unsigned number);
