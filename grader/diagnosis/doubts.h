// The optimiser hoists loads out of branches, which can look like a race, and erases code that uses
// an uninitialised variable, which hides the cause of a wrong output. A run of an unoptimised build
// does neither. These weigh what such a second run found against what the first did.
#pragma once

#include "grader/diagnosis/finding.h"

// An unoptimised build takes about twice the instructions.
enum { UNOPTIMISED_BUDGET_FACTOR = 4 };

// The first error that needs a second run, or NULL. A warning is not worth a compile, and stands.
struct finding *doubts_first(const GPtrArray *findings);

// For the findings of a build that was unoptimised itself.
void doubts_let_stand(const GPtrArray *findings);

// Lets the findings with the cause of `doubted` stand, drops them, or puts the second run's own
// account in their place. The caller holds a reference to `doubted`.
// A second run that did not get far enough clears nobody.
void doubts_settle(GPtrArray *findings, const struct finding *doubted, const GPtrArray *second,
                   bool second_got_far_enough);

// Whether an unset variable could be behind the first error, which may be NULL.
bool doubts_may_hide_unset_variable(const struct finding *first_error);

// Adds the uses of unset variables that a DEBUGGABLE build found. There, garbage from a buffer may
// decide a branch that decides nothing, so that counts only if the output is known to be wrong.
void doubts_add_unset_variables(GPtrArray *findings, const GPtrArray *second, bool output_is_wrong);

// The same for a local array's overrun, which could be behind all of those too. The optimiser
// pads such arrays, or keeps them in registers, and only a DEBUGGABLE build has their names.
bool doubts_may_hide_overrun(const struct finding *first_error);

// Adds the overruns of local arrays that a DEBUGGABLE build found, each in place of its like.
void doubts_add_overruns(GPtrArray *findings, const GPtrArray *second);
