// Just enough of C++'s grammar to plant a slip or to spot one: tokens, brackets, functions and
// variables. It knows no types and expands no macros, so the compiler stays the judge.
#pragma once

#include "grader/compile/source.h"

struct token {
    char *text;
    size_t offset;
    unsigned line;
    unsigned partner;             // of an opening bracket: the index of the one that closes it
    const struct token *function; // the name of the one whose body it lies in, or NULL
    bool is_declarator;           // part of a declaration's type, or the name that it declares
};

struct variable {
    const struct token *name;
    char *type;          // without qualifiers, and an array as a pointer: "unsigned*"
    unsigned begin, end; // the tokens that can see it
};

// The file without its comments and preprocessor lines. The first and last tokens are empty.
struct tokens {
    struct token *at;
    unsigned count;
    GArray *variables;     // struct variable, in the order of their declarations
    GHashTable *functions; // a name to its token
};

struct tokens tokens_read(const struct source_file *file);
void tokens_clear(struct tokens *tokens);

// Whether it is one of some words, which are separated by single spaces.
bool token_is(const struct token *token, const char *words);
bool token_is_name(const struct token *token);
bool tokens_are_alike(const struct token *first, const struct token *second);

// From `first` up to but without `end`.
struct span {
    const struct token *first, *end;
};

// What lies between an opening bracket and its partner.
struct span tokens_inside(const struct tokens *tokens, const struct token *bracket);
// The body of the function with that name token.
struct span tokens_body(const struct tokens *tokens, const struct token *function);
// From `first` to the next comma or semicolon outside brackets, or to the end of its own brackets.
struct span tokens_expression(const struct tokens *tokens, const struct token *first);
// The first token that is one of `words`, or NULL.
const struct token *span_find(struct span span, const char *words);

// The variable that a name means where it stands, or NULL.
const struct variable *tokens_variable(const struct tokens *tokens, const struct token *name);
// What that variable is set to where it is declared; otherwise empty.
struct span tokens_initialiser(const struct tokens *tokens, const struct token *name);
// The name token of the function that a name calls, if this file defines it; otherwise NULL.
const struct token *tokens_callee(const struct tokens *tokens, const struct token *name);
