// The names that a function declares: registers, labels, and variables.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"

enum { MAX_REGISTERS = 1 << 22, MAX_FRAME_BYTES = 1 << 20 };

struct operand new_register(struct decoder *decoder, enum width width)
{
    ARRAY_PUSH(decoder->register_widths, (uint8_t)width);
    return (struct operand){decoder->register_widths.count - 1, STORAGE_VIRTUAL, width};
}

static void add_symbol(struct decoder *decoder, uint32_t scope, const char *name,
                       struct symbol symbol)
{
    // A run of registers is kept apart from a single name that happens to be its prefix.
    uint64_t key = (uint64_t)scope << 1 | (symbol.count > 0);
    table_set(&decoder->symbols, key, name, strlen(name),
              arena_copy(&decoder->body.arena, &symbol, sizeof symbol));
}

static void declare_registers(struct decoder *decoder, uint32_t scope,
                              const struct ptx_variable *variable)
{
    uint32_t first = decoder->register_widths.count;
    if (variable->type.bits > 64 || (uint64_t)first + variable->register_count > MAX_REGISTERS)
        return;
    for (uint32_t i = 0; i < larger(variable->register_count, 1); i++)
        new_register(decoder, width_of(variable->type.bits));
    add_symbol(decoder, scope, variable->name,
               (struct symbol){SYMBOL_REGISTER, first, .count = variable->register_count});
}

static void declare_in_frame(struct decoder *decoder, uint32_t scope,
                             const struct ptx_variable *variable)
{
    struct function *function = decoder->function;
    struct symbol symbol = {SYMBOL_FRAME, .is_local = variable->space == SPACE_LOCAL};
    symbol.slice.offset = (uint32_t)round_up(function->stack_bytes, variable->alignment);
    symbol.slice.bytes = (uint32_t)variable->bytes;
    if (symbol.slice.offset + variable->bytes > MAX_FRAME_BYTES)
        return;
    function->stack_bytes = symbol.slice.offset + symbol.slice.bytes;
    if (symbol.is_local)
        ARRAY_PUSH(function->locals, symbol.slice);
    add_symbol(decoder, scope, variable->name, symbol);
}

static void declare_variable(struct decoder *decoder, uint32_t scope,
                             const struct ptx_variable *variable)
{
    if (variable->space == SPACE_REGISTER) {
        declare_registers(decoder, scope, variable);
    } else if (variable->space == SPACE_LOCAL || variable->space == SPACE_PARAMETER) {
        declare_in_frame(decoder, scope, variable);
    } else {
        struct module_symbol placed = module_place_variable(decoder->function->module, variable);
        add_symbol(decoder, scope, variable->name,
                   (struct symbol){SYMBOL_MODULE, .module = placed});
    }
}

void declare_symbols(struct decoder *decoder)
{
    const struct function *function = decoder->function;
    const struct ptx_function *syntax = function->syntax;
    enum symbol_kind kind = syntax->is_kernel ? SYMBOL_KERNEL_PARAMETER : SYMBOL_FRAME;
    for (uint32_t i = 0; i < syntax->parameter_count; i++)
        add_symbol(decoder, 0, syntax->parameters[i].name,
                   (struct symbol){kind, .slice = function->parameters[i]});
    for (uint32_t i = 0; i < syntax->result_count; i++)
        add_symbol(decoder, 0, syntax->results[i].name,
                   (struct symbol){kind, .slice = function->results[i]});

    for (uint32_t i = 0; i < decoder->body.statements.count; i++) {
        const struct ptx_statement *statement = &decoder->body.statements.items[i];
        if (statement->kind == STATEMENT_VARIABLE)
            declare_variable(decoder, statement->scope, statement->variable);
        else if (statement->kind == STATEMENT_LABEL)
            add_symbol(decoder, statement->scope, statement->name,
                       (struct symbol){SYMBOL_LABEL, .number = new_label(decoder)});
        else if (statement->kind == STATEMENT_BRANCH_TARGETS)
            add_symbol(decoder, statement->scope, statement->name,
                       (struct symbol){SYMBOL_TARGETS, .targets = statement});
    }
    find_local_variables(decoder);
}

static struct symbol *find_in_scope(struct decoder *decoder, uint64_t scope, const char *name,
                                    uint32_t *position)
{
    size_t length = strlen(name), prefix = length;
    struct symbol *symbol = table_get(&decoder->symbols, scope << 1, name, length);
    if (symbol || !position)
        return symbol;

    while (prefix > 0 && name[prefix - 1] >= '0' && name[prefix - 1] <= '9')
        prefix--;
    symbol = prefix < length ? table_get(&decoder->symbols, scope << 1 | 1, name, prefix) : NULL;
    unsigned long number = strtoul(name + prefix, NULL, 10);
    if (!symbol || number >= symbol->count)
        return NULL;
    *position = (uint32_t)number;
    return symbol;
}

struct symbol *find_symbol(struct decoder *decoder, const char *name, uint32_t *position)
{
    if (!name)
        return NULL;
    if (position)
        *position = 0;
    for (uint32_t scope = decoder->statement->scope;;
         scope = decoder->body.outer_scopes.items[scope]) {
        struct symbol *symbol = find_in_scope(decoder, scope, name, position);
        if (symbol)
            return symbol;
        if (scope == 0)
            break;
    }
    const struct module_symbol *outer = module_find(decoder->function->module, name);
    if (!outer)
        return NULL;
    add_symbol(decoder, 0, name, (struct symbol){SYMBOL_MODULE, .module = *outer});
    return find_in_scope(decoder, 0, name, NULL);
}

uint64_t root_bit(struct decoder *decoder, struct pointer_root root)
{
    struct function *function = decoder->function;
    for (uint32_t i = 0; i < function->roots.count; i++)
        if (function->roots.items[i].is_parameter == root.is_parameter &&
            function->roots.items[i].value == root.value)
            return UINT64_C(1) << i;
    if (function->roots.count == MAX_POINTER_ROOTS)
        return UNKNOWN_ROOT;
    ARRAY_PUSH(function->roots, root);
    return UINT64_C(1) << (function->roots.count - 1);
}
