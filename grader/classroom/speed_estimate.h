// The estimates that points for speed go by, when the options' speed rule has a card.
#pragma once

#include "grader/grading/grade.h"

#define SPEED_STORE "solution-estimate.json"
#define SPEED_CUT_OFF "the time for grading ran out before the estimate was made"

// Sets the rule's `solution`, unless it is set.
bool speed_estimate_solution(const struct lab *lab, struct grade_options *options, GError **error);

// The text of a file that keeps the rule's `solution` for other processes. It gives away neither
// the solution nor the seed. `version` is whatever else must not have changed when it is recalled.
char *speed_store_text(const struct grade_options *options, const char *version);
// Sets the rule's `solution`, if the file has it for this very set, case, card, basis and seed.
bool speed_store_recall(struct grade_options *options, const char *version, const char *path);

// Estimates the options' file, and holds it to the rule's `solution` if that is set. If the file
// can earn nothing, `refusal` gets the reason. Returns false if the machine is at fault.
bool speed_estimate_file(const struct lab *lab, const struct grade_options *options,
                         struct speed_estimate *estimate, char **refusal, GError **error);
