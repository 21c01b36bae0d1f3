// Finds uses of variables that were never set, by abstract interpretation of one function.
//
// One pass is enough: the code is laid out so that every instruction follows those that lead to it,
// and a variable that is set on the way into a loop stays set. Where the pass cannot tell, it takes
// a variable to be set: an array after any store at a computed index, and whatever a pointer that
// left the function could reach.
#include <stdlib.h>

#include "simulator/survey/survey.h"

enum content_kind { CONTENT_OTHER, CONTENT_UNSET, CONTENT_ADDRESS };

// What a register holds.
struct content {
    uint8_t kind;    // enum content_kind
    bool is_indexed; // of an address in the frame: something unknown was added to it
    bool is_base;    // nothing was: it is the address of all the variables together
    uint32_t offset;
};

// What holds on every path to an instruction.
struct state {
    struct content *registers;
    bool *is_written; // for each byte of the frame
};

struct analysis {
    const struct function *function;
    uint32_t register_count;
    struct content *pool;
    struct state *arriving; // for each instruction, from the branches to it
    struct state now;       // empty where no path leads
    bool *starts_variable;  // the bytes of the frame whose address is taken
    bool *is_assumed_set;
    bool has_found;
};

static struct content *content_of(const struct analysis *analysis, struct operand operand)
{
    struct content *all =
        operand.storage == STORAGE_FRAME ? analysis->now.registers : analysis->pool;
    return &all[operand.offset / alignof(struct value)];
}

static struct state new_state(const struct analysis *analysis)
{
    return (struct state){allocate(analysis->register_count, sizeof(struct content)),
                          allocate(analysis->function->stack_bytes + 1, sizeof(bool))};
}

static void release_state(struct state *state)
{
    free(state->registers);
    free(state->is_written);
    *state = (struct state){0};
}

static void join(const struct analysis *analysis, struct state *into, const struct state *from)
{
    bool is_first = !into->registers;
    if (is_first)
        *into = new_state(analysis);
    for (uint32_t i = 0; i < analysis->register_count; i++) {
        struct content *old = &into->registers[i], other = from->registers[i];
        if (is_first || other.kind == CONTENT_UNSET || old->kind == CONTENT_OTHER)
            *old = other;
        else
            old->is_indexed |= other.is_indexed || other.offset != old->offset;
    }
    for (uint32_t i = 0; i < analysis->function->stack_bytes; i++)
        into->is_written[i] = from->is_written[i] && (is_first || into->is_written[i]);
}

static uint32_t variable_end(const struct analysis *analysis, uint32_t offset)
{
    uint32_t end = offset + 1;
    while (end < analysis->function->stack_bytes && !analysis->starts_variable[end])
        end++;
    return (uint32_t)smaller(end, analysis->function->stack_bytes);
}

static void assume_set(struct analysis *analysis, uint32_t offset)
{
    for (uint32_t at = offset, end = variable_end(analysis, offset); at < end; at++)
        analysis->is_assumed_set[at] = true;
}

static uint32_t count_set(const struct analysis *analysis, uint64_t first, uint64_t end)
{
    uint32_t count = 0;
    for (uint64_t at = first; at < end; at++)
        count += at >= analysis->function->stack_bytes || analysis->now.is_written[at] ||
                 analysis->is_assumed_set[at];
    return count;
}

static uint32_t constant_in(const struct analysis *analysis, struct operand operand)
{
    return ((const struct value *)(analysis->function->pool + operand.offset))->narrow[0];
}

static bool is_constant(const struct analysis *analysis, struct operand operand)
{
    return operand.storage == STORAGE_POOL && operand.offset < analysis->function->constant_bytes;
}

static struct content follow_computation(struct analysis *analysis,
                                         const struct instruction *instruction)
{
    // To copy an unset variable is no use of it: that is how two paths join.
    if (instruction->compute.undefined_rule == UNDEFINED_MOVED && instruction->source_count == 1)
        return *content_of(analysis, instruction->sources[0]);

    struct content result = {.kind = CONTENT_OTHER};
    for (unsigned i = 0; i < instruction->source_count; i++) {
        struct content source = *content_of(analysis, instruction->sources[i]);
        analysis->has_found |= source.kind == CONTENT_UNSET;
        if (source.kind == CONTENT_ADDRESS && instruction->results[0].width == WIDTH_64)
            result = source;
    }
    bool converts_space = instruction->compute.undefined_rule == UNDEFINED_OR && result.is_base;
    if (result.kind != CONTENT_ADDRESS || result.is_indexed || converts_space)
        return result;
    result.is_indexed = !is_constant(analysis, instruction->sources[1]);
    result.offset += result.is_indexed ? 0 : constant_in(analysis, instruction->sources[1]);
    if (result.is_base && result.offset < analysis->function->stack_bytes)
        analysis->starts_variable[result.offset] = true;
    result.is_base = false;
    return result;
}

static void follow_load(struct analysis *analysis, const struct instruction *load)
{
    const struct memory_operation *memory = &load->memory;
    struct content address = *content_of(analysis, load->sources[0]);
    analysis->has_found |= address.kind == CONTENT_UNSET;
    for (unsigned i = 0; i < load->result_count; i++) {
        uint64_t first = (uint32_t)(address.offset + memory->offset + i * memory->element_bytes);
        bool is_unset = address.kind == CONTENT_ADDRESS && !memory->is_call_argument &&
                        address.offset < analysis->function->stack_bytes;
        if (is_unset && address.is_indexed)
            is_unset = !count_set(analysis, address.offset, variable_end(analysis, address.offset));
        else if (is_unset)
            is_unset =
                count_set(analysis, first, first + memory->element_bytes) < memory->element_bytes;
        *content_of(analysis, load->results[i]) =
            (struct content){.kind = is_unset ? CONTENT_UNSET : CONTENT_OTHER};
    }
}

static void follow_store(struct analysis *analysis, const struct instruction *store)
{
    const struct memory_operation *memory = &store->memory;
    // The padding of a structure, and an empty one, are passed as unset bytes.
    bool may_be_padding = memory->is_call_argument && memory->element_bytes == 1;
    for (unsigned i = 0; i < store->source_count; i++) {
        struct content source = *content_of(analysis, store->sources[i]);
        analysis->has_found |= source.kind == CONTENT_UNSET && !may_be_padding;
        if (source.kind == CONTENT_ADDRESS && (i > 0 || source.is_indexed))
            assume_set(analysis, source.offset);
    }
    struct content address = *content_of(analysis, store->sources[0]);
    if (address.kind != CONTENT_ADDRESS || address.is_indexed)
        return;
    uint64_t first = (uint32_t)(address.offset + memory->offset);
    uint64_t end = smaller(first + (uint64_t)memory->element_bytes * memory->element_count,
                           analysis->function->stack_bytes);
    for (uint64_t at = first; at < end; at++)
        analysis->now.is_written[at] = true;
}

static void follow(struct analysis *analysis, const struct instruction *instruction)
{
    struct content result = {.kind = CONTENT_OTHER};
    switch (instruction->operation) {
    case OP_LOAD:
        follow_load(analysis, instruction);
        return;
    case OP_STORE:
        follow_store(analysis, instruction);
        return;
    case OP_COMPUTE:
        result = follow_computation(analysis, instruction);
        break;
    case OP_SPECIAL:
        if (instruction->special.which == SPECIAL_STACK_ADDRESS)
            result = (struct content){CONTENT_ADDRESS, .is_base = true,
                                      .offset = instruction->special.detail};
        if (instruction->special.which == SPECIAL_VARIABLE_ADDRESS) {
            result.kind = CONTENT_ADDRESS;
            result.offset =
                analysis->function->variables.items[instruction->special.detail].slice.offset;
            analysis->starts_variable[result.offset] = true;
        }
        break;
    default:
        for (unsigned i = 0; i < instruction->source_count; i++)
            analysis->has_found |=
                content_of(analysis, instruction->sources[i])->kind == CONTENT_UNSET;
    }
    for (unsigned i = 0; i < instruction->result_count; i++)
        *content_of(analysis, instruction->results[i]) = result;
}

static void follow_function(struct analysis *analysis)
{
    const struct function *function = analysis->function;
    analysis->has_found = false;
    analysis->now = new_state(analysis);
    memset(analysis->is_assumed_set, false, function->stack_bytes);
    if (!function->syntax->is_kernel)
        memset(analysis->is_assumed_set, true, function->parameter_bytes);
    for (uint32_t i = 0; i < function->unset_registers.count; i++)
        content_of(analysis, function->unset_registers.items[i])->kind = CONTENT_UNSET;

    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const struct instruction *instruction = &function->code[i];
        if (analysis->arriving[i].registers)
            join(analysis, &analysis->now, &analysis->arriving[i]);
        release_state(&analysis->arriving[i]);
        if (!analysis->now.registers)
            continue;
        follow(analysis, instruction);
        if (instruction->operation == OP_BRANCH && instruction->branch.target > instruction)
            join(analysis, &analysis->arriving[instruction->branch.target - function->code],
                 &analysis->now);
        if (!falls_through(instruction))
            release_state(&analysis->now);
    }
    release_state(&analysis->now);
}

bool may_use_unset_variable(const struct function *function)
{
    struct analysis analysis = {
        .function = function,
        .register_count = function->register_bytes / alignof(struct value) + 1,
        .pool = allocate(function->pool_bytes / alignof(struct value), sizeof(struct content)),
        .arriving = allocate(function->instruction_count, sizeof(struct state)),
        .starts_variable = allocate(function->stack_bytes + 1, sizeof(bool)),
        .is_assumed_set = allocate(function->stack_bytes + 1, sizeof(bool)),
    };
    // The first time only finds where the variables start.
    follow_function(&analysis);
    follow_function(&analysis);
    free(analysis.pool);
    free(analysis.arriving);
    free(analysis.starts_variable);
    free(analysis.is_assumed_set);
    return analysis.has_found;
}
