// What plan.c, slots.c and dropped.c share while they go through the instructions of a function.
#pragma once

#include "grader/debugger/symbols/symbols.h"
#include "simulator/ptx/syntax.h"

struct slots {
    struct debug_module *module;
    GHashTable *files;              // the user's, by their number
    const struct source_file *file; // of the function, or NULL
    unsigned first_line, last_line;
    GHashTable *lines_with_code;
    uint32_t block_start; // the latest label that a jump may lead to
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
                         const struct ptx_body *body, GHashTable *files);
void slots_end(struct slots *slots);

// Each adds the marks that belong there.
void slots_pass_label(const struct slots *slots, uint32_t offset);
void slots_pass_instruction(const struct slots *slots, const struct ptx_statement *instruction);
void slots_begin_statement(const struct slots *slots, const struct call_frame *frame,
                           uint32_t offset);

void slots_place(const struct slots *slots, struct mark mark, uint32_t offset);

bool slots_is_phi(const struct slots *slots, const struct ptx_statement *statement);
bool slots_is_from_phi(const struct slots *slots, const struct mark *mark);
const struct mark *slots_latest_filling(const struct slots *slots, uint32_t slot); // or NULL
unsigned slots_count_fillings(const struct slots *slots, uint32_t slot, uint32_t since);

// dropped.c
void dropped_before(const struct slots *slots, const struct call_frame *frame, uint32_t offset);
void dropped_at_end_of_block(const struct slots *slots, const struct call_frame *frame,
                             uint32_t offset);
// Where the code of a line begins, if it is that of the latest statements; otherwise 0.
uint32_t slots_start_of_line(const struct slots *slots, unsigned line, uint32_t depth);
// The variables that the statements of a line assign, in their order.
GPtrArray *assigned_names(const struct source_file *file, unsigned line);

// plan.c. NULL if it is not a line of the user's.
const struct source_file *planner_file(GHashTable *files, const struct ptx_location *location);

static inline bool has_opcode(const struct ptx_statement *statement, const char *prefix)
{
    return statement->kind == STATEMENT_INSTRUCTION && g_str_has_prefix(statement->name, prefix);
}
