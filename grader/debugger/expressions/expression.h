// Compiles C expressions to the steps that the stub evaluates.
//
//   parse.c      the grammar
//   macros.c     what the preprocessor makes of the text
//   names.c      what a name stands for
//   operators.c  C's types and conversions
//
// Every function that returns false has set the context's `error`.
#pragma once

#include "grader/compile/nvcc_line.h"
#include "grader/debugger/symbols/symbols.h"

// What was printed as $1, $2 and so on.
struct printed_value {
    const struct type *type;
    struct evaluation value;
};

struct context {
    struct symbols *symbols;
    const struct call_frame *frame; // or NULL outside device code
    const struct nvcc_line *line;   // for its macros; may be NULL
    const GArray *history;          // struct printed_value
    // For the count after @, which is part of a type.
    bool (*evaluate)(void *evaluator, const struct code *code, struct evaluation *value,
                     GError **error);
    void *evaluator;
    GError **error;
    unsigned depth;
};

// An expression, or a part of one.
struct term {
    const struct type *type;
    bool is_in_memory; // its code gives its address, and not its value
    struct code code;
};

bool expression_compile(struct context *context, const char *text, struct term *term);
// To code whose value is 0 if the expression is false.
bool condition_compile(struct context *context, const char *text, struct code *code);

// macros.c. The result belongs to the symbols, or is `text`.
const char *macros_expand(const struct context *context, const char *text);

// names.c. A name may be qualified.
bool term_of_name(struct context *context, const char *name, struct term *term);
const struct type *type_of_name(struct context *context, const char *name); // or NULL

// operators.c. Each leaves its result in the first term.
struct term term_of_constant(const struct type *type, uint64_t bits);
bool term_add_step(struct context *context, struct term *term, struct step step);
// After code that gives the bits which a variable of the term's type holds.
bool term_take_bits(struct context *context, struct term *term);
// Makes it a number or a pointer, and no longer a place in memory.
bool term_load(struct context *context, struct term *term);
bool term_follow_reference(struct context *context, struct term *term);
bool term_cast(struct context *context, struct term *term, const struct type *type);
bool term_unary(struct context *context, char sign, struct term *term);
bool term_binary(struct context *context, const char *sign, struct term *left, struct term *right);
bool term_choose(struct context *context, struct term *condition, struct term *yes,
                 struct term *no);
bool term_member(struct context *context, struct term *term, const char *name);
bool type_has_member(const struct type *type, const char *name);

G_GNUC_PRINTF(2, 3) bool context_fail(struct context *context, const char *format, ...);
