// The statements around a place in a source file, as far as keywords and brackets tell them.
// Macros are not expanded, so this may choose what is shown, but must never decide a verdict.
#pragma once

#include "grader/compile/source.h"

enum control_kind {
    CONTROL_IF,
    CONTROL_EXIT, // an `if` that comes before the place, and returns, breaks or continues
    CONTROL_FOR,
    CONTROL_WHILE,
    CONTROL_DO,
};

// A part of a file's `code`.
struct span {
    const char *start, *end;
};

struct control {
    enum control_kind kind;
    struct span header; // between its parentheses
    struct span body;
};

// Of struct control, innermost first.
GArray *controls_around(const struct source_file *file, const char *place);

// The statements that begin in a line. The body of one that controls others counts only as far as
// it is in that line.
struct span statements_of_line(const struct source_file *file, unsigned line);

unsigned line_of_code(const struct source_file *file, const char *place);

// Just after the partner of the bracket at `open`, or at the end of the code.
const char *skip_brackets(const char *open);

// The caller frees it.
static inline char *span_text(struct span span)
{
    return g_strndup(span.start, (size_t)(span.end - span.start));
}
