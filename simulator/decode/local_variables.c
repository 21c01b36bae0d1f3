// The compiler puts all of a function's local variables in one block, whose address is in %SP and
// %SPL. But it takes each one's address with an instruction of its own, `add.u64 r, %SP, START`,
// and adds any index afterwards. So the starts can be read off, and each variable reaches to the
// next, or as far as the debugging information says.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"
#include "simulator/ptx/debug_variables.h"

#define DEPOT "__local_depot"

static bool is_frame_pointer(const struct ptx_operand *operand)
{
    return operand->kind == OPERAND_NAME && operand->name &&
           (strcmp(operand->name, "%SP") == 0 || strcmp(operand->name, "%SPL") == 0);
}

static bool takes_address(const struct ptx_statement *statement)
{
    return statement->operand_count == 3 && is_frame_pointer(&statement->operands[1]) &&
           statement->operands[2].kind == OPERAND_INTEGER &&
           strcmp(statement->name, "add.u64") == 0;
}

static bool makes_other_pointer(const struct ptx_statement *statement)
{
    for (uint32_t i = 1; i < statement->operand_count; i++)
        if (is_frame_pointer(&statement->operands[i]))
            return !is_frame_pointer(&statement->operands[0]);
    return false;
}

static int by_start(const void *a, const void *b)
{
    uint32_t first = ((const struct local_variable *)a)->slice.offset,
             second = ((const struct local_variable *)b)->slice.offset;
    return (first > second) - (first < second);
}

static uint32_t variable_at(const struct function *function, uint64_t offset)
{
    uint32_t index = 0;
    while (index < function->variables.count &&
           function->variables.items[index].slice.offset != offset)
        index++;
    return index;
}

static void describe(struct module *module, struct local_variable *variable, const char *depot,
                     uint32_t offset)
{
    if (!module->has_read_debug_variables)
        read_debug_variables(&module->debug_variables, &module->syntax);
    module->has_read_debug_variables = true;
    const struct debug_variable *known =
        find_debug_variable(&module->debug_variables, depot, offset);
    if (!known || !known->bytes || known->bytes > variable->slice.bytes)
        return;
    variable->slice.bytes = known->bytes;
    variable->label.symbol = known->name;
    variable->label.element_bytes = known->element_bytes;
    variable->has_array = known->has_array;
}

void find_local_variables(struct decoder *decoder)
{
    struct function *function = decoder->function;
    const char *name = NULL;
    const struct symbol *depot = NULL;
    for (uint32_t i = 0; i < decoder->body.statements.count; i++) {
        const struct ptx_statement *statement = decoder->statement =
            &decoder->body.statements.items[i];
        if (statement->kind == STATEMENT_VARIABLE &&
            strncmp(statement->name, DEPOT, strlen(DEPOT)) == 0)
            depot = find_symbol(decoder, name = statement->name, NULL);
        if (!depot || statement->kind != STATEMENT_INSTRUCTION || !makes_other_pointer(statement))
            continue;
        if (!takes_address(statement) || statement->operands[2].value >= depot->slice.bytes) {
            function->variables.count = 0;
            return;
        }
        uint32_t start = depot->slice.offset + (uint32_t)statement->operands[2].value;
        if (variable_at(function, start) == function->variables.count)
            ARRAY_PUSH(function->variables,
                       (struct local_variable){{start, 0}, .label = {.kind = REGION_LOCAL}});
    }
    if (!depot || !function->variables.count)
        return;

    struct local_variable *variables = function->variables.items;
    qsort(variables, function->variables.count, sizeof *variables, by_start);
    decoder->depot_offset = depot->slice.offset;
    uint32_t end = depot->slice.offset + depot->slice.bytes;
    for (uint32_t i = function->variables.count; i-- > 0; end = variables[i].slice.offset) {
        variables[i].slice.bytes = end - variables[i].slice.offset;
        describe(function->module, &variables[i], name,
                 variables[i].slice.offset - depot->slice.offset);
    }
}

bool decode_variable_address(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    if (!decoder->function->variables.count || !takes_address(statement))
        return false;
    uint32_t index =
        variable_at(decoder->function, decoder->depot_offset + statement->operands[2].value);
    decoder->failed |= index == decoder->function->variables.count;
    decoder->opcode.modifier_count = 0;
    emit(decoder,
         (struct instruction){OP_SPECIAL, .result_count = 1,
                              .results = {destination(decoder, operand_at(decoder, 0), WIDTH_64)},
                              .special = {SPECIAL_VARIABLE_ADDRESS, index}});
    return true;
}
