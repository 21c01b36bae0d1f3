// Finds the card that --card or a key names.
#pragma once

#include "grader/model/card_model.h"
#include "grader/support/error.h"

// `name` is that of one of ours, in any case, or the path of a file that ends in .ini.
bool card_model_find(const char *name, struct card_model *card, GError **error);

// "H100 SXM", or "T4, not validated"
char *card_model_words(const struct card_model *card);
