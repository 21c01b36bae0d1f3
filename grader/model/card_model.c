#include "grader/model/card_model.h"

#include <string.h>

// A program that runs by itself reads no file of ours, so the build turns the cards into C.
const struct card_model CARD_MODELS[] = {
#include "card_models.inc"
    {.name = ""},
};

const struct card_model *card_model_named(const char *name)
{
    for (const struct card_model *card = CARD_MODELS; *card->name; card++)
        if (strcmp(card->name, name) == 0)
            return card;
    return NULL;
}
