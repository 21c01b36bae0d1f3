// Turns the statements of a function into instructions.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"

bool take_modifier(struct decoder *decoder, const char *name)
{
    return ptx_take_modifier(&decoder->opcode, name);
}

int take_one_of(struct decoder *decoder, const char *const *names)
{
    return ptx_take_one_of(&decoder->opcode, names);
}

struct ptx_type take_type(struct decoder *decoder)
{
    struct ptx_type type;
    if (ptx_take_type(&decoder->opcode, &type))
        return type;
    decoder->failed = true;
    return TYPE_32;
}

const struct ptx_operand *operand_at(struct decoder *decoder, uint32_t index)
{
    static const struct ptx_operand missing = {.kind = OPERAND_INTEGER};
    if (index < decoder->statement->operand_count)
        return &decoder->statement->operands[index];
    decoder->failed = true;
    return &missing;
}

struct draft *emit(struct decoder *decoder, struct instruction instruction)
{
    instruction.line = decoder->line;
    if (instruction.operation == OP_LOAD || instruction.operation == OP_STORE)
        instruction.memory.is_in_cub =
            module_lies_in(decoder->function->module, decoder->statement->location, "/cub/");
    // Before compute capability 8.0, __mbarrier_test_wait() polls with no fence.
    if (instruction.operation == OP_LOAD && instruction.memory.order == ORDER_VOLATILE &&
        module_lies_in(decoder->function->module, decoder->statement->location,
                       "/cuda_awbarrier_helpers.h")) {
        instruction.memory.order = ORDER_ACQUIRE;
        instruction.memory.block_scope = true;
    }
    bool emulates_atomic =
        instruction.operation == OP_LOAD &&
        module_lies_in(decoder->function->module, decoder->statement->location, "/cuda_bf16.hpp");
    ARRAY_PUSH(decoder->drafts, (struct draft){instruction, .roots = decoder->named_roots,
                                               .emulates_atomic = emulates_atomic,
                                               .text_offset = decoder->text_offset});
    decoder->named_roots = 0;
    return &decoder->drafts.items[decoder->drafts.count - 1];
}

uint32_t new_label(struct decoder *decoder)
{
    ARRAY_PUSH(decoder->labels, 0);
    return decoder->labels.count - 1;
}

void emit_branch(struct decoder *decoder, uint32_t label, const struct operand *condition,
                 bool when)
{
    struct instruction branch = {OP_BRANCH, .branch.when = when};
    if (condition)
        branch.sources[branch.source_count++] = *condition;
    emit(decoder, branch)->target_label = label;
}

static void emit_return(struct decoder *decoder)
{
    emit(decoder, (struct instruction){
                      .operation = decoder->function->syntax->is_kernel ? OP_EXIT : OP_RETURN});
}

static void decode_return(struct decoder *decoder)
{
    take_modifier(decoder, "uni");
    emit_return(decoder);
}

static void decode_exit(struct decoder *decoder)
{
    emit(decoder, (struct instruction){.operation = OP_EXIT});
}

static void decode_trap(struct decoder *decoder)
{
    emit(decoder, (struct instruction){.operation = OP_TRAP});
}

static void decode_sleep(struct decoder *decoder)
{
    struct operand time = source(decoder, operand_at(decoder, 0), take_type(decoder));
    emit(decoder, (struct instruction){OP_SLEEP, .source_count = 1, .sources = {time}});
}

// Hints about caches and the order of grids.
static void decode_hint(struct decoder *decoder)
{
    decoder->opcode.modifier_count = 0;
    emit(decoder, (struct instruction){.operation = OP_NOTHING});
}

static void decode_cache_policy(struct decoder *decoder)
{
    struct operand none = constant(decoder, 0, WIDTH_64);
    decoder->opcode.modifier_count = 0;
    emit_computation(decoder, "mov.b64", destination(decoder, operand_at(decoder, 0), WIDTH_64), 1,
                     &none);
}

static void decode_active_mask(struct decoder *decoder)
{
    take_type(decoder);
    emit(decoder,
         (struct instruction){OP_SPECIAL, .result_count = 1,
                              .results = {destination(decoder, operand_at(decoder, 0), WIDTH_32)},
                              .special.which = SPECIAL_ACTIVE_LANES});
}

static void decode_by_mnemonic(struct decoder *decoder)
{
    static const struct {
        const char *mnemonic;
        void (*decode)(struct decoder *decoder);
    } decoders[] = {
        {"mov", decode_move},
        {"cvta", decode_address_conversion},
        {"isspacep", decode_space_test},
        {"ld", decode_load},
        {"ldu", decode_load},
        {"st", decode_store},
        {"atom", decode_atomic},
        {"red", decode_atomic},
        {"cp", decode_asynchronous_copy},
        {"mbarrier", decode_mbarrier},
        {"mma", decode_matrix_product},
        {"wmma", decode_wmma},
        {"ldmatrix", decode_matrix_rows},
        {"stmatrix", decode_matrix_rows},
        {"movmatrix", decode_matrix_transpose},
        {"tex", decode_texture},
        {"tld4", decode_texture},
        {"suld", decode_surface},
        {"sust", decode_surface},
        {"membar", decode_fence},
        {"fence", decode_fence},
        {"bra", decode_branch},
        {"brx", decode_indexed_branch},
        {"call", decode_call},
        {"ret", decode_return},
        {"exit", decode_exit},
        {"trap", decode_trap},
        {"brkpt", decode_trap},
        {"bar", decode_barrier},
        {"barrier", decode_barrier},
        {"shfl", decode_shuffle},
        {"vote", decode_vote},
        {"match", decode_match},
        {"redux", decode_reduction},
        {"elect", decode_election},
        {"activemask", decode_active_mask},
        {"prefetch", decode_hint},
        {"prefetchu", decode_hint},
        {"createpolicy", decode_cache_policy},
        {"applypriority", decode_hint},
        {"discard", decode_hint},
        {"griddepcontrol", decode_hint},
        {"nanosleep", decode_sleep},
        {"pmevent", decode_hint},
    };
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (strcmp(decoders[i].mnemonic, decoder->opcode.mnemonic) == 0) {
            decoders[i].decode(decoder);
            return;
        }
    }
    decode_computation(decoder);
}

// It is an error only if it is ever reached.
static void emit_refusal(struct decoder *decoder, enum operation why, const char *what)
{
    const char *kept = arena_copy(&decoder->function->module->syntax.arena, what, strlen(what));
    emit(decoder, (struct instruction){(uint8_t)why, .unsupported = kept});
}

// Of a move from a special register, its name says more than the opcode.
static const char *unsupported_part(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    const char *from = statement->operand_count == 2 ? statement->operands[1].name : NULL;
    uint32_t position;
    return from && *from == '%' && !find_symbol(decoder, from, &position) ? from : statement->name;
}

static bool needs_later_card(const struct decoder *decoder)
{
    const struct module *module = decoder->function->module;
    return capability_for(decoder->statement->name) >
           larger(module->syntax.architecture, module->program->card->capability);
}

static const char *keep_opcode(struct module *module, const char *opcode)
{
    size_t length = strlen(opcode);
    char *kept = table_get(&module->program->opcodes, 0, opcode, length);
    if (!kept)
        table_set(&module->program->opcodes, 0, opcode, length,
                  kept = arena_copy(&module->syntax.arena, opcode, length));
    return kept;
}

static void decode_instruction(struct decoder *decoder)
{
    const struct ptx_statement *statement = decoder->statement;
    decoder->failed = !ptx_split_opcode(&decoder->opcode, statement->name);

    bool needs_detour = statement->guard && strcmp(decoder->opcode.mnemonic, "bra") != 0;
    uint32_t after = needs_detour ? new_label(decoder) : 0;
    if (needs_detour) {
        struct operand guard = source(decoder, statement->guard, TYPE_PREDICATE);
        emit_branch(decoder, after, &guard, false);
    }

    uint32_t first = decoder->drafts.count;
    decode_by_mnemonic(decoder);
    if (decoder->failed || decoder->opcode.modifier_count || decoder->drafts.count == first) {
        decoder->drafts.count = first;
        emit_refusal(decoder, OP_UNSUPPORTED, unsupported_part(decoder));
    } else if (needs_later_card(decoder)) {
        decoder->drafts.count = first;
        emit_refusal(decoder, OP_LATER_CARD, statement->name);
    }
    struct draft *last = &decoder->drafts.items[decoder->drafts.count - 1];
    last->instruction.weight = 1;
    last->written_as = (struct written_as){keep_opcode(decoder->function->module, statement->name),
                                           statement->stays_rolled};
    if (needs_detour)
        decoder->labels.items[after] = decoder->drafts.count;
}

static void decode_statements(struct decoder *decoder)
{
    struct module *module = decoder->function->module;
    const struct line_chain *lines = NULL;
    for (uint32_t i = 0; i < decoder->body.statements.count; i++) {
        const struct ptx_statement *statement = &decoder->body.statements.items[i];
        decoder->statement = statement;
        decoder->line = module_source_line(module, statement->location);
        if (i == 0 || statement->location != statement[-1].location)
            lines = module_line_chain(module, statement->location);
        if (decoder->function->marked)
            marks_precede_statement(decoder);
        const struct symbol *label =
            statement->kind == STATEMENT_LABEL ? find_symbol(decoder, statement->name, NULL) : NULL;
        if (label && label->kind == SYMBOL_LABEL)
            decoder->labels.items[label->number] = decoder->drafts.count;
        if (module->program->keeps_variables)
            keep_variables(decoder);
        uint32_t first = decoder->drafts.count;
        if (statement->kind == STATEMENT_INSTRUCTION)
            decode_instruction(decoder);
        if (decoder->function->marked)
            marks_follow_statement(decoder, first);
        for (uint32_t d = first; d < decoder->drafts.count; d++)
            decoder->drafts.items[d].lines = lines;
    }
}

// The optimiser gives line 0 to what it merged from several lines. Such an instruction takes the
// line that computed its value or address, or failing that the line before it.
static void fill_in_lines(struct decoder *decoder)
{
    source_line *defined_at = allocate(decoder->register_widths.count, sizeof *defined_at);
    source_line latest = 0;
    for (uint32_t i = 0; i < decoder->drafts.count; i++) {
        struct instruction *instruction = &decoder->drafts.items[i].instruction;
        if (instruction->line && !line_number(instruction->line)) {
            instruction->line = latest;
            for (unsigned s = 0; s < instruction->source_count; s++) {
                struct operand operand = instruction->sources[s];
                if (operand.storage == STORAGE_VIRTUAL && defined_at[operand.offset])
                    instruction->line = defined_at[operand.offset];
            }
        } else if (instruction->line) {
            latest = instruction->line;
        }
        for (unsigned r = 0; r < instruction->result_count; r++)
            defined_at[instruction->results[r].offset] = instruction->line;
    }
    free(defined_at);
}

static bool can_see_other_threads(const struct instruction *instruction)
{
    return (instruction->operation == OP_LOAD && instruction->memory.order != ORDER_PLAIN) ||
           instruction->operation == OP_ATOMIC || instruction->operation == OP_CALL;
}

static void finish_code(struct decoder *decoder)
{
    struct instruction *code = allocate(decoder->drafts.count, sizeof *code);
    const struct instruction *latest_poll = NULL;
    decoder->function->lines = allocate(decoder->drafts.count, sizeof(const struct line_chain *));
    decoder->function->written_as = allocate(decoder->drafts.count, sizeof(struct written_as));
    for (uint32_t i = 0; i < decoder->drafts.count; i++) {
        code[i] = decoder->drafts.items[i].instruction;
        decoder->function->written_as[i] = decoder->drafts.items[i].written_as;
        decoder->function->lines[i] = decoder->drafts.items[i].lines;
        if (can_see_other_threads(&code[i]))
            latest_poll = &code[i];
        if (code[i].operation == OP_BRANCH) {
            code[i].branch.target = &code[decoder->drafts.items[i].target_label];
            code[i].branch.polls = latest_poll && latest_poll >= code[i].branch.target;
        }
    }
    decoder->function->code = code;
    decoder->function->instruction_count = decoder->drafts.count;
}

static void fill_pool(struct decoder *decoder)
{
    uint8_t *pool = allocate_aligned(decoder->pool_bytes + sizeof(struct value));
    for (uint32_t i = 0; i < decoder->constants.count; i++) {
        const struct constant *constant = &decoder->constants.items[i];
        struct value *value = (struct value *)(pool + constant->operand.offset);
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            if (constant->operand.width == WIDTH_64)
                value->wide[lane] = constant->bits;
            else if (constant->operand.width == WIDTH_32)
                value->narrow[lane] = (uint32_t)constant->bits;
            else
                value->predicate = constant->bits ? UINT32_MAX : 0;
        }
    }
    decoder->function->pool = pool;
    decoder->function->pool_bytes = decoder->pool_bytes;
}

void decode_function(struct function *function)
{
    struct decoder decoder = {.function = function};
    function->is_decoded = true;
    function->stack_bytes = function->syntax->is_kernel ? 0 : function->parameter_bytes;
    constant(&decoder, 0, WIDTH_64);  // at offset 0, where every unused source points
    new_register(&decoder, WIDTH_32); // CARRY_REGISTER

    marks_begin(&decoder);
    if (ptx_parse_body(&decoder.body, function->syntax)) {
        declare_symbols(&decoder);
        decode_statements(&decoder);
    } else {
        emit_refusal(&decoder, OP_UNSUPPORTED, decoder.body.error);
    }
    emit_return(&decoder);
    function->stack_bytes = (uint32_t)round_up(function->stack_bytes, 16);

    fill_in_lines(&decoder);
    trace_pointers(&decoder);
    decoder.text_offset = 0;
    lay_out_blocks(&decoder);
    find_polls(&decoder);
    function->constant_bytes = decoder.pool_bytes;
    if (function->marked)
        marks_take_sources(&decoder);
    assign_registers(&decoder);
    if (function->marked)
        marks_end(function);
    finish_code(&decoder);
    fill_pool(&decoder);
    if (function->syntax->is_kernel) {
        mark_quiet_loads(function);
        mark_ways_past_barriers(function);
    }

    ptx_release_body(&decoder.body);
    table_release(&decoder.symbols);
    table_release(&decoder.constant_offsets);
    free(decoder.register_widths.items);
    free(decoder.labels.items);
    free(decoder.drafts.items);
    free(decoder.blocks.items);
    free(decoder.constants.items);
}
