// What the files of the parser share: tokens, and the rules that both modules and bodies use.
//
// After an error every token is TOKEN_END, so the rules run out without checks of their own.
#pragma once

#include "simulator/ptx/syntax.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,      // a name, or an opcode with its modifiers
    TOKEN_DIRECTIVE, // .reg, .u32
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_PUNCTUATION,
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

enum { MAX_NESTING = 64 };

struct parser {
    struct token token; // the next one to be taken
    const char *rest, *end;
    struct arena *arena;
    unsigned depth;
    char error[160];
};

// lexer.c
void parser_start(struct parser *parser, const char *text, const char *end, struct arena *arena);
void parser_fail(struct parser *parser, const char *expected);
void next_token(struct parser *parser);
bool is_at(const struct parser *parser, const char *text);
bool take_if(struct parser *parser, const char *text);
void take(struct parser *parser, const char *text);
const char *take_name(struct parser *parser);
const char *take_string(struct parser *parser);
struct ptx_operand take_number(struct parser *parser);
uint32_t take_count(struct parser *parser);
void skip_statement(struct parser *parser);
const char *skip_braces(struct parser *parser); // returns where the closing one is

// operands.c
struct ptx_operand parse_constant(struct parser *parser);
struct ptx_operand parse_operand(struct parser *parser, bool in_call);

// variables.c
bool at_state_space(const struct parser *parser);
// From the state space to the type: all that the names of one declaration share.
struct ptx_variable parse_variable_type(struct parser *parser);
struct ptx_variable parse_declarator(struct parser *parser, struct ptx_variable variable);
