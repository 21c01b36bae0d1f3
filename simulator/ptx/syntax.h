// PTX text as a tree. Parsing gives no meaning to opcodes or names; decoding does.
//
// A file with Thrust holds megabytes of kernels and launches few of them, so ptx_parse_module()
// only finds each body, and ptx_parse_body() reads it when it is first needed.
#pragma once

#include <stdbool.h>

#include "simulator/ptx/opcode.h"
#include "simulator/support/containers.h"

enum space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_PARAMETER,
    SPACE_REGISTER,
};

enum linkage { LINKAGE_INTERNAL, LINKAGE_VISIBLE, LINKAGE_WEAK, LINKAGE_EXTERN };

// An address in an initialiser.
struct ptx_relocation {
    const char *symbol;
    uint64_t addend;
    uint32_t offset, bytes;
    uint32_t shift; // a packed structure takes an address a byte at a time
    struct ptx_relocation *next;
};

struct ptx_variable {
    const char *name;
    enum space space;
    struct ptx_type type;
    uint32_t alignment;
    uint32_t register_count; // of `%r<12>`; 0 for a single name
    uint64_t bytes;
    enum linkage linkage;
    bool is_managed;
    const uint8_t *initial; // the first `initial_bytes`; the rest are zero
    uint32_t initial_bytes;
    struct ptx_relocation *relocations;
};

enum ptx_operand_kind {
    OPERAND_NAME,    // name, name+value, !name
    OPERAND_INTEGER, // value
    OPERAND_SINGLE,  // value holds the bits of a float
    OPERAND_DOUBLE,  // value holds the bits of a double
    OPERAND_ADDRESS, // [parts...]
    OPERAND_VECTOR,  // {parts...}
    OPERAND_LIST,    // (parts...)
    OPERAND_PAIR,    // part|part
};

struct ptx_operand {
    enum ptx_operand_kind kind;
    bool negated;
    const char *name;
    uint64_t value;
    uint32_t part_count;
    struct ptx_operand *parts;
};

// Where code comes from: a line, inlined at another, and so on outwards.
struct ptx_location {
    uint32_t file, line, column;
    const struct ptx_location *inlined_at;
};

enum ptx_statement_kind {
    STATEMENT_INSTRUCTION,
    STATEMENT_LABEL,
    STATEMENT_VARIABLE,
    STATEMENT_BRANCH_TARGETS, // a label that names its operands, for brx.idx
};

struct ptx_statement {
    enum ptx_statement_kind kind;
    uint32_t scope;
    const char *start; // in the text
    const char *name;  // the opcode with its modifiers, or the label
    const struct ptx_operand *guard;
    uint32_t operand_count;
    struct ptx_operand *operands;
    const struct ptx_variable *variable;
    const struct ptx_location *location;
    uint32_t used_bytes; // of a load that the optimiser widened: a bit for each; otherwise 0
    bool stays_rolled;   // it begins a loop that ptxas may not unroll
};

struct ptx_function {
    const char *name;
    enum linkage linkage;
    bool is_kernel;
    uint32_t result_count, parameter_count;
    struct ptx_variable *results, *parameters;
    uint32_t max_threads;        // from __launch_bounds__, or 0
    const char *body, *body_end; // between the braces; NULL for a declaration
};

struct ptx_body {
    ARRAY(struct ptx_statement) statements;
    ARRAY(uint32_t) outer_scopes; // for each pair of braces, the one around it; scope 0 is the body
    struct arena arena;
    char error[160];
};

struct ptx_file {
    uint32_t number;
    const char *path;
};

struct ptx_alias {
    const char *name, *target; // functions
};

struct ptx_text {
    const char *start, *end;
};

struct ptx_module {
    uint32_t architecture; // 75 for sm_75
    ARRAY(struct ptx_function) functions;
    ARRAY(struct ptx_variable) variables;
    ARRAY(struct ptx_alias) aliases;
    ARRAY(struct ptx_file) files;
    struct ptx_text debug_abbreviations, debug_information; // sections, between their braces
    struct arena arena;
    char error[160];
};

// Each starts from a zeroed structure, and returns false with `error` set if the text is not
// understood. The text must outlive the module.
bool ptx_parse_module(struct ptx_module *module, const char *text, size_t length);
bool ptx_parse_body(struct ptx_body *body, const struct ptx_function *function);
void ptx_release_module(struct ptx_module *module);
void ptx_release_body(struct ptx_body *body);

// The bits of a literal where an operand of `type` is wanted.
uint64_t ptx_literal_bits(const struct ptx_operand *literal, struct ptx_type type);
