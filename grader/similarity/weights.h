// What a symbol tells of its author. It is judged with the few symbols before it: one that anybody
// would have written there weighs 0, and a choice that nobody else made weighs 1.
#pragma once

#include "grader/similarity/work.h"

// Sets the weights from what is known before any class: the given files, and the idioms, which may
// be NULL.
void weights_start(const GPtrArray *works, const GPtrArray *given, const struct work *idioms);

// Lowers those of what many submissions have. One that `follows` is not counted, so that a file
// does not become usual by being passed around.
void weights_discount(const GPtrArray *works);
