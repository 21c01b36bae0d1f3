// For a run that takes snapshots (see grader/protocol/snapshot.h). Debugging information names
// registers and labels, so each register keeps a slot of its own, and each thread notes when it
// passes a label, begins a statement or writes a register.
#include <stdio.h>
#include <string.h>

#include "simulator/decode/decoder.h"

static void keep(struct decoder *decoder, enum kept_kind kind, const char *name,
                 struct operand operand, uint32_t offset)
{
    ARRAY_PUSH(decoder->function->kept, (struct kept_name){kind, strdup(name), operand, offset});
}

static void emit_time(struct decoder *decoder, enum kept_kind kind, const char *name)
{
    struct operand time = new_register(decoder, WIDTH_64);
    emit(decoder, (struct instruction){OP_SPECIAL, .result_count = 1, .results = {time},
                                       .special.which = SPECIAL_STEP});
    keep(decoder, kind, name, time, 0);
}

static void keep_symbol(struct decoder *decoder, const char *name)
{
    uint32_t position;
    const struct symbol *symbol = find_symbol(decoder, name, &position);
    if (symbol && symbol->kind == SYMBOL_REGISTER) {
        uint32_t number = symbol->number + position;
        keep(decoder, KEPT_REGISTER, name,
             (struct operand){number, STORAGE_VIRTUAL, decoder->register_widths.items[number]}, 0);
    } else if (symbol && symbol->kind != SYMBOL_MODULE) {
        keep(decoder, symbol->kind == SYMBOL_FRAME ? KEPT_IN_FRAME : KEPT_PARAMETER, name,
             (struct operand){0}, symbol->slice.offset);
    }
}

static void keep_variable(struct decoder *decoder, const struct ptx_variable *variable)
{
    if (!variable->register_count)
        keep_symbol(decoder, variable->name);
    for (uint32_t i = 0; i < variable->register_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%u", variable->name, i);
        keep_symbol(decoder, name);
    }
}

static void time_writes(struct decoder *decoder, const struct ptx_operand *result)
{
    if (result->kind == OPERAND_NAME)
        emit_time(decoder, KEPT_WRITE, result->name);
    for (uint32_t i = 0; result->kind != OPERAND_ADDRESS && i < result->part_count; i++)
        time_writes(decoder, &result->parts[i]);
}

void keep_variables(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    const struct ptx_function *syntax = decoder->function->syntax;
    if (statement == decoder->body.statements.items) {
        emit_time(decoder, KEPT_ENTRY, "");
        for (uint32_t i = 0; i < syntax->parameter_count; i++)
            keep_variable(decoder, &syntax->parameters[i]);
    }
    const struct ptx_location *location = statement->location;
    if (statement->kind == STATEMENT_VARIABLE && statement->scope == 0) {
        keep_variable(decoder, statement->variable);
    } else if (statement->kind == STATEMENT_LABEL) {
        emit_time(decoder, KEPT_LABEL, statement->name);
        // A jump may come from another statement, as from a loop's step to its condition.
        if (!strstr(statement->name, "_tmp"))
            decoder->timed_location = NULL;
    } else if (statement->kind == STATEMENT_INSTRUCTION && location && location->line &&
               location != decoder->timed_location) {
        char name[64];
        snprintf(name, sizeof name, "%u:%u:%u", location->file, location->line, location->column);
        emit_time(decoder, KEPT_STATEMENT, name);
        decoder->timed_location = location;
    }
    if (statement->kind == STATEMENT_INSTRUCTION && statement->operand_count > 1)
        time_writes(decoder, &statement->operands[0]);
}
