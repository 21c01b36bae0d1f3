// What a set does for a grading, however it is written. Several threads may call these at once.
// For `supervision`, see code.h.
#pragma once

#include "grader/compile/build.h"
#include "grader/sets/pipeline.h"

// Whether a file is graded without this entry point: the set scores each by itself, and the file
// has another. `name` may be NULL.
bool set_goes_without(const struct problem_set *set, const struct source *source, const char *name);

// The caller frees its `code`.
struct adapter set_adapter(const struct problem_set *set, const struct source *source);

// The compute capability that it needs, or 0.
unsigned set_card(const struct problem_set *set);

// The case's budget of warp instructions, beyond the allowance of every case.
uint64_t set_work(const struct problem_set *set, const struct test_case *test_case);

// Gives a call that has its `test_case` and `index` its arguments. They depend on nothing but those
// and the seed. The caller clears the call, after a failure too.
bool set_make_call(const struct problem_set *set, const struct supervision *supervision,
                   struct call *call, uint64_t seed, GError **error);

// The same from pictures.
bool set_make_picture_call(const struct problem_set *set, const struct pipeline *pipeline,
                           struct call *call, const struct pipeline_request *request,
                           GError **error);

// Fills in the outputs' `expected`, and unless it is NULL, the processor time that this took.
bool set_run_reference(const struct problem_set *set, const struct supervision *supervision,
                       struct call *call, double *microseconds, GError **error);

// If the outputs are right, `mismatch` is left without an `output`.
bool set_compare(const struct problem_set *set, const struct supervision *supervision,
                 struct call *call, struct mismatch *mismatch, GError **error);
