// Compiles device code for the card that the simulator is to play.
#pragma once

#include "grader/compile/builder.h"

// nvcc's -gencode for PTX of a compute capability, such as 86.
char *card_target(unsigned capability);

// An object holds its PTX as plain text, with a zero after it. Returns "" if there is none.
char *read_ptx(const char *path);
// Its compute capability, or 0.
unsigned ptx_capability(const char *ptx);

// One try, for a -gencode. Returns false if the machine is at fault.
typedef bool card_attempt(void *context, const char *target, GError **error);

// Has `attempt` write `output` for the builder's card. Where that needs what the simulator lacks,
// and the code has another way for earlier cards, it is compiled for one of those, as a real card
// can also run it.
bool compile_for_card(struct builder *builder, const char *output, card_attempt *attempt,
                      void *context, GError **error);
