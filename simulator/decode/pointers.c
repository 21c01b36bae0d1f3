// Works out which parameters and variables each address may derive from, without regard to the
// order of the instructions. A wild address can then be named after the buffer that it was meant
// for, and a buffer that a kernel cannot write needs no race checks.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"

static uint64_t roots_of(const uint64_t *registers, struct operand operand)
{
    return operand.storage == STORAGE_VIRTUAL ? registers[operand.offset] : 0;
}

static uint64_t result_roots(const uint64_t *registers, const struct draft *draft, unsigned result)
{
    const struct instruction *instruction = &draft->instruction;
    if (instruction->operation == OP_PARAMETER)
        return draft->roots;
    if (instruction->operation != OP_COMPUTE) {
        bool may_be_pointer = instruction->results[result].width == WIDTH_64;
        return may_be_pointer && instruction->operation != OP_SPECIAL ? UNKNOWN_ROOT : 0;
    }
    uint64_t roots = draft->roots;
    for (unsigned i = 0; i < instruction->source_count; i++)
        if (draft->pointer_sources >> i & 1)
            roots |= roots_of(registers, instruction->sources[i]);
    return roots;
}

static void propagate(const struct decoder *decoder, uint64_t *registers)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < decoder->drafts.count; i++) {
            const struct draft *draft = &decoder->drafts.items[i];
            for (unsigned r = 0; r < draft->instruction.result_count; r++) {
                uint64_t *roots = &registers[draft->instruction.results[r].offset];
                uint64_t more = result_roots(registers, draft, r);
                changed |= (more & ~*roots) != 0;
                *roots |= more;
            }
        }
    }
}

static void note_written(struct function *function, uint64_t roots)
{
    for (uint32_t i = 0; i < function->written_roots.count; i++)
        if (function->written_roots.items[i] == roots)
            return;
    ARRAY_PUSH(function->written_roots, roots);
}

// In unoptimised code each atomic is a call, and its address is not traced.
static bool calls_comparing_atomic(const struct instruction *instruction)
{
    if (instruction->operation != OP_CALL || !instruction->call.callee)
        return false;
    const char *name = instruction->call.callee->syntax->name;
    return strstr(name, "9atomicCAS") || strstr(name, "9atomicMin") || strstr(name, "9atomicMax");
}

// The end of so many drafts, the debugger's marks apart.
static uint32_t reach_from(const struct decoder *decoder, uint32_t index, uint32_t count)
{
    for (; count > 0 && index < decoder->drafts.count; index++)
        count -= decoder->drafts.items[index].instruction.operation != OP_MARK;
    return index;
}

// `old = *p; ... atomicCAS(p, old, ...)`, or `if (x > *p) atomicMax(p, x)`: a stale value costs a
// second try, and no more.
static void look_for_atomic(struct decoder *decoder, uint32_t load_index)
{
    const uint32_t end = reach_from(decoder, load_index, 60);
    struct memory_operation *load = &decoder->drafts.items[load_index].instruction.memory;
    for (uint32_t i = load_index; i < end; i++) {
        const struct instruction *later = &decoder->drafts.items[i].instruction;
        load->is_corrected |= calls_comparing_atomic(later);
        if (later->operation != OP_ATOMIC || later->memory.roots != load->roots ||
            later->memory.atomic == ATOMIC_MBARRIER)
            continue;
        enum atomic_operation atomic = later->memory.atomic;
        load->precedes_atomic |= atomic != ATOMIC_ADD;
        load->is_corrected |= atomic == ATOMIC_COMPARE_AND_SWAP || atomic == ATOMIC_MINIMUM ||
                              atomic == ATOMIC_MAXIMUM;
    }
}

// `at = atomicAdd(&count, 1); if (at >= CAPACITY) count = CAPACITY;`
static void look_for_clamp(struct decoder *decoder, uint32_t atomic_index)
{
    const uint32_t end = reach_from(decoder, atomic_index, 30);
    const struct memory_operation *atomic = &decoder->drafts.items[atomic_index].instruction.memory;
    for (uint32_t i = atomic_index; i < end; i++) {
        struct instruction *later = &decoder->drafts.items[i].instruction;
        if (later->operation == OP_BARRIER)
            return;
        if (later->operation == OP_STORE && later->memory.roots == atomic->roots)
            later->memory.clamps_counter = true;
    }
}

// Marks the registers whose values go into more than tests for equality, copies aside.
static void find_used_values(const struct decoder *decoder, bool *is_used)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = decoder->drafts.count; i-- > 0;) {
            const struct instruction *user = &decoder->drafts.items[i].instruction;
            enum undefined_rule rule =
                user->operation == OP_COMPUTE ? user->compute.undefined_rule : UNDEFINED_ALL;
            bool copies =
                rule == UNDEFINED_AND || (rule == UNDEFINED_MOVED && user->source_count == 1);
            if (rule == UNDEFINED_EQUALITY || (copies && !is_used[user->results[0].offset]))
                continue;
            for (unsigned s = 0; s < user->source_count; s++)
                if (user->sources[s].storage == STORAGE_VIRTUAL &&
                    !is_used[user->sources[s].offset])
                    changed = is_used[user->sources[s].offset] = true;
        }
    }
}

void trace_pointers(struct decoder *decoder)
{
    uint64_t *registers = allocate(decoder->register_widths.count, sizeof *registers);
    propagate(decoder, registers);
    bool *is_used = allocate(decoder->register_widths.count, sizeof *is_used);
    find_used_values(decoder, is_used);

    for (uint32_t i = decoder->drafts.count; i-- > 0;) {
        struct draft *draft = &decoder->drafts.items[i];
        struct instruction *instruction = &draft->instruction;
        struct memory_operation *memory = &instruction->memory;
        if (instruction->operation < OP_LOAD || instruction->operation > OP_ATOMIC)
            continue;
        memory->roots = draft->roots | roots_of(registers, instruction->sources[0]);
        memory->is_only_tested =
            instruction->result_count == 1 && !is_used[instruction->results[0].offset];
        if (instruction->operation == OP_LOAD)
            look_for_atomic(decoder, i);
        else if (memory->space != SPACE_SHARED && memory->space != SPACE_LOCAL)
            note_written(decoder->function, memory->roots);
        if (instruction->operation == OP_ATOMIC && memory->atomic == ATOMIC_ADD &&
            instruction->result_count && is_used[instruction->results[0].offset])
            look_for_clamp(decoder, i);
        if (memory->precedes_atomic && draft->emulates_atomic)
            memory->order = ORDER_RELAXED;
    }
    free(is_used);
    free(registers);
}
