// Values as gdb prints them.
#pragma once

#include "grader/debugger/symbols/types.h"

#define UNDEFINED_TEXT "<undefined>"
// What may follow the slash of `print`.
#define FORMAT_LETTERS "xdutc"

// It may end before the value does.
struct memory_image {
    const uint8_t *data, *defined; // the second has the defined bits of each byte
    uint64_t bytes;
};

// `letter` is one of FORMAT_LETTERS, or 0.
char *format_memory(const struct type *type, struct memory_image image, char letter);
