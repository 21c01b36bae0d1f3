// Estimates that outlast a run, as JSON in entries of the compile cache. That writes each whole or
// not at all, notices damage, and evicts what has gone unused.
#pragma once

#include <jansson.h>

#include "grader/diagnosis/profile.h"

// NULL if there is none, or it is damaged or of another format.
json_t *stored_fetch(const char *key);
// Releases `object`.
void stored_keep(const char *key, json_t *object);

json_t *summary_to_json(struct profile_summary summary);
// Leaves `summary` as it is, unless `object` is one.
bool summary_from_json(json_t *object, struct profile_summary *summary);
