// From a declaration and the numbers of a case to a call.
#pragma once

#include "datasets/random.h"
#include "grader/declaration/declaration.h"

// An error in any of these starts with the line of the declaration that led to it.

// Gives the variables that have no value their defaults, and the case its `declared` and `size`.
bool declaration_settle_case(const struct declaration *declaration, struct test_case *test_case,
                             struct declared_case *declared, GError **error);

// Whether a call can be made for the case, within the limits. It makes none.
bool declaration_check_case(const struct declaration *declaration,
                            const struct test_case *test_case, GError **error);

// The size of a call's arrays, but for those whose length grader.c chooses. It makes none.
uint64_t declaration_call_bytes(const struct declaration *declaration,
                                const struct test_case *test_case);

// With one more, `calls`. A case without `declared` has its numbers in `size`.
struct variables declaration_variables(const struct declaration *declaration,
                                       const struct test_case *test_case);

// Adds the arguments to a call that has its `test_case`, and draws the inputs. `random` may be
// NULL where the caller will put in inputs of its own.
bool declaration_make_call(const struct declaration *declaration, struct call *call,
                           struct random *random, GError **error);

// Fills the inputs that are `same as` another.
void declaration_copy_twins(const struct declaration *declaration, struct call *call);

// See `work` in struct problem_set.
uint64_t declaration_budget(const struct declaration *declaration,
                            const struct test_case *test_case);

// What "for each element" means in a call: the declared number, or the length of its longest
// input or output. `declaration` may be NULL.
double declaration_elements(const struct declaration *declaration, const struct call *call);
