// For a run under the debugger, which plans where the stub is to get a word in: see struct mark.
// Each becomes an instruction that costs nothing in the budget, and changes no schedule.
#include "grader/protocol/debug.h"
#include "simulator/decode/decoder.h"

static const struct mark ENTRY = {.kind = MARK_ENTRY}, ACCESS = {.kind = MARK_ACCESS};

static void emit_mark(struct decoder *decoder, const struct mark *mark)
{
    struct instruction instruction = {OP_MARK, .mark.planned = mark};
    if (mark->kind == MARK_REGISTER) {
        uint32_t position;
        const struct symbol *symbol = find_symbol(decoder, mark->name, &position);
        if (!symbol || symbol->kind != SYMBOL_REGISTER)
            return;
        instruction.mark.register_number = symbol->number + position;
    }
    struct marked_function *marked = decoder->function->marked;
    if (mark->kind > MARK_STATEMENT && mark->kind < MARK_ENTRY)
        marked->slot_count = (uint32_t)larger(marked->slot_count, mark->slot + 1);
    emit(decoder, instruction);
}

static void note_symbol(struct decoder *decoder, const char *name)
{
    const struct symbol *symbol = find_symbol(decoder, name, NULL);
    struct module *module = decoder->function->module;
    if (!symbol || symbol->kind < SYMBOL_FRAME)
        return;
    struct known_symbol known = {module_symbol_address(&symbol->module), false};
    if (symbol->kind == SYMBOL_FRAME)
        known = (struct known_symbol){LOCAL_BASE + STACK_START + symbol->slice.offset, true};
    else if (symbol->kind == SYMBOL_KERNEL_PARAMETER)
        known.address = module->program->parameters->address + symbol->slice.offset;
    table_set(&decoder->function->marked->symbols, 0, name, strlen(name),
              arena_copy(&module->syntax.arena, &known, sizeof known));
}

void marks_begin(struct decoder *decoder)
{
    struct function *function = decoder->function;
    struct module *module = function->module;
    if (!module->program->plan_module)
        return;
    if (!module->plan.text)
        module->program->plan_module(module->program->debugger, module);
    function->marked = allocate(1, sizeof *function->marked);
    decoder->text_offset = (uint32_t)(function->syntax->body - module->plan.text);
    while (decoder->next_mark < module->plan.count &&
           module->plan.marks[decoder->next_mark].offset < decoder->text_offset)
        decoder->next_mark++;
    emit_mark(decoder, &ENTRY);
}

void marks_precede_statement(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    const struct ptx_function *syntax = decoder->function->syntax;
    const struct debug_plan *plan = &decoder->function->module->plan;
    for (uint32_t i = 0; statement == decoder->body.statements.items && i < syntax->parameter_count;
         i++)
        note_symbol(decoder, syntax->parameters[i].name);
    if (statement->kind == STATEMENT_VARIABLE && statement->scope == 0)
        note_symbol(decoder, statement->name);

    decoder->text_offset = (uint32_t)(statement->start - plan->text);
    while (decoder->next_mark < plan->count &&
           plan->marks[decoder->next_mark].offset <= decoder->text_offset)
        emit_mark(decoder, &plan->marks[decoder->next_mark++]);
}

void marks_follow_statement(struct decoder *decoder, uint32_t first)
{
    bool has_access = false;
    for (uint32_t i = first; i < decoder->drafts.count; i++) {
        const struct instruction *made = &decoder->drafts.items[i].instruction;
        has_access |= made->operation >= OP_LOAD && made->operation <= OP_ATOMIC &&
                      !made->memory.is_call_argument;
    }
    if (has_access)
        emit_mark(decoder, &ACCESS);
}

void marks_take_sources(struct decoder *decoder)
{
    struct marked_function *marked = decoder->function->marked;
    marked->offsets = allocate(decoder->drafts.count, sizeof *marked->offsets);
    for (uint32_t i = 0; i < decoder->drafts.count; i++) {
        struct instruction *instruction = &decoder->drafts.items[i].instruction;
        // A jump that the layout has added belongs to what comes before it.
        marked->offsets[i] = decoder->drafts.items[i].text_offset
                                 ? decoder->drafts.items[i].text_offset
                                 : marked->offsets[i - 1];
        if (instruction->operation != OP_MARK || instruction->mark.planned->kind != MARK_REGISTER)
            continue;
        uint32_t number = instruction->mark.register_number;
        instruction->sources[instruction->source_count++] =
            (struct operand){number, STORAGE_VIRTUAL, decoder->register_widths.items[number]};
    }
}

void marks_end(struct function *function)
{
    function->marked->slots_offset =
        (uint32_t)round_up(function->register_bytes, alignof(struct slot));
    function->register_bytes = function->marked->slots_offset +
                               function->marked->slot_count * (uint32_t)sizeof(struct slot);
}
