// What plan.c and slots.c share while they go through the instructions of a function.
#pragma once

#include "grader/debugger/symbols/symbols.h"
#include "simulator/ptx/syntax.h"

struct slots {
    struct debug_module *module;
    uint32_t count;
    unsigned first_mark; // of the function, among the module's
    GHashTable *writers; // by the name of a register: its instruction, or NULL if it has several
    GHashTable *read;    // the names of registers
    // Each of these gives an array of struct mark.
    GHashTable *at_label;    // by its offset
    GHashTable *after_write; // by the name of a register
    GHashTable *at_line;     // by the line of a declaration, until that has been reached
};

struct slots slots_begin(struct debug_module *module, struct device_function *function,
                         const struct ptx_body *body);
void slots_end(struct slots *slots);

// Each adds the marks that belong there.
void slots_pass_label(const struct slots *slots, uint32_t offset);
void slots_pass_instruction(const struct slots *slots, const struct ptx_statement *instruction);
void slots_begin_statement(const struct slots *slots, const struct call_frame *frame,
                           uint32_t offset);

bool slots_is_phi(const struct slots *slots, const struct ptx_statement *statement);

static inline bool has_opcode(const struct ptx_statement *statement, const char *prefix)
{
    return statement->kind == STATEMENT_INSTRUCTION && g_str_has_prefix(statement->name, prefix);
}
