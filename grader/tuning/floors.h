// The least time that a card could take.
#pragma once

#include "grader/report/profile.h"

// Each adds to an array of struct yardstick, whose notes are kept in `texts`.

// That of `cs344 bench`, from the card's constants: the highest of memory, arithmetic and the
// bus. `call` is one of the case's.
void floors_add_for_case(GArray *list, GStringChunk *texts, const struct problem_set *set,
                         const struct call *call, const struct card_model *card);

// Nobody knows what a program has to do. So these are for what it does, at the card's peak rates.
void floors_add_for_program(GArray *list, GStringChunk *texts, const struct profile *profile);
