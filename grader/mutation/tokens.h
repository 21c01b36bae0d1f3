// Just enough of C++'s grammar to plant a mistake: tokens, brackets, functions and variables.
// A wrong guess costs no more than a mutant that does not compile.
#pragma once

#include "grader/compile/source.h"

struct token {
    char *text;
    size_t offset;
    unsigned line;
    unsigned partner;     // of an opening bracket: the index of the one that closes it
    const char *function; // whose body it lies in, or NULL
    bool is_declarator;   // part of a declaration's type, or the name that it declares
};

struct variable {
    const char *name;
    char *type;          // without qualifiers, and an array as a pointer: "unsigned*"
    unsigned begin, end; // the tokens that can see it
};

// The file without its comments and preprocessor lines. The first and last tokens are empty.
struct tokens {
    struct token *at;
    unsigned count;
    GArray *variables; // struct variable, in the order of their declarations
};

struct tokens tokens_read(const struct source_file *file);
void tokens_clear(struct tokens *tokens);

// Whether it is one of some words, which are separated by single spaces.
bool token_is(const struct token *token, const char *words);
bool token_is_name(const struct token *token);
