// The instructor's key file: weights, deductions, a private seed, limits and speed points.
// docs/keys.md describes its settings.
#pragma once

#include "grader/grading/grade.h"

enum { PUBLIC_SEED = 1 };

// Sets what the file names and leaves the rest. `options` must have its `set`.
bool key_read(const char *path, struct grade_options *options, GError **error);

// All the options that decide a grade, as text that differs wherever they do.
char *key_describe(const struct grade_options *options);

double options_max_score(const struct grade_options *options);

// What to tell an instructor whose seed is the public one; otherwise NULL.
const char *options_seed_warning(const struct grade_options *options);

// Whether some of the points can be earned only on a GPU.
bool options_need_gpu(const struct grade_options *options);
