// An entry point, as C++ declares it.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

enum entry_kind { ENTRY_HOST, ENTRY_KERNEL, ENTRY_DEVICE };
enum passing { BY_VALUE, BY_POINTER, BY_REFERENCE, RETURNED };

struct parameter {
    const char *name;     // of a result, the function's
    const char *spelling; // of its type, without qualifiers and stars: "uint8_t"
    enum element_type type;
    enum passing passing;
    bool is_const;
    int argument; // its place in the call, or -1 for an array in shared memory
};

struct signature {
    const char *name, *text;
    enum entry_kind kind;
    bool is_optional;
    unsigned count;                                 // with the result, if there is one
    struct parameter parameters[MAX_ARGUMENTS + 1]; // the result comes last
};

// Its strings are interned. The parameters' `argument` is left for the caller.
bool signature_parse(struct signature *signature, const char *text, GError **error);

// The parameter, or the result, that is this argument of the call; or NULL.
const struct parameter *signature_parameter(const struct signature *signature, unsigned argument);
const struct parameter *signature_result(const struct signature *signature); // or NULL
