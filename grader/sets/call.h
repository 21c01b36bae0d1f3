// The grader's side of a call: its random numbers, its size, and releasing it.
#pragma once

#include "datasets/random.h"
#include "grader/sets/set.h"

// The numbers from which call `index` of a case is made.
struct random call_random(const struct problem_set *set, const char *case_name, unsigned index,
                          uint64_t seed);

// Frees the contents and expected values of the arguments.
void call_clear(struct call *call);

uint64_t call_bytes(const struct call *call);
size_t argument_bytes(const struct argument *argument);
bool role_has_contents(enum argument_role role);
bool role_is_output(enum argument_role role);
