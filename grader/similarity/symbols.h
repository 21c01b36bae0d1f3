// A source as the two lists that are compared: the tokens of its code, and the words of its
// comments and strings.
#pragma once

#include <stdint.h>

#include "grader/compile/source.h"

// Four times the longest of the course's solutions. What follows is not compared.
enum { MAX_SYMBOLS = 16000 };

enum symbol_kind {
    SYMBOL_FIXED, // means the same in every file
    SYMBOL_NAME,  // a name or a size that the author chose: only where it comes again matters
    SYMBOL_INTEGER_TYPE, // fixed, but an idiom is the same idiom with any of them
};

struct symbol {
    uint32_t value; // a hash of its text
    uint32_t offset;
    uint16_t length;
    uint16_t place; // how many come before it in its function or declaration
    uint8_t file;
    uint8_t kind;
};

// Each returns at most MAX_SYMBOLS of struct symbol. `is_cut` tells whether there was more.
GArray *symbols_of_code(const struct source *source, bool *is_cut);
GArray *symbols_of_words(const struct source *source);

// Whether it is the author's own, and not a copy of one of the course's headers.
bool file_is_compared(const struct source_file *file);
