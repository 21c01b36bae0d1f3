// What a kernel's barriers mean for the code between them: which loads of shared memory can race
// with nothing, and which branches lead past all barriers.
//
// A kernel's barriers cut its code into pieces. Threads that have passed the same __syncthreads()
// are all in one piece until they meet again, so if nothing in that piece can write to shared
// memory, its loads need no race check. The inner loop of a tiled kernel is such a piece.
#include <stdlib.h>

#include "simulator/decode/decoder.h"

static uint32_t piece_of(uint32_t *parents, uint32_t index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

static void join(uint32_t *parents, uint32_t a, uint32_t b)
{
    parents[piece_of(parents, a)] = piece_of(parents, b);
}

static bool is_zero(const struct function *kernel, struct operand operand)
{
    return operand.storage == STORAGE_POOL && operand.offset < kernel->constant_bytes &&
           ((const struct value *)(kernel->pool + operand.offset))->narrow[0] == 0;
}

// A barrier of another sort, or one in a callee, lets threads be in different pieces.
static bool upsets_phases(const struct function *kernel, const struct instruction *instruction)
{
    if (instruction->operation == OP_BARRIER)
        return !instruction->barrier.aligned || instruction->barrier.action == BARRIER_ARRIVE ||
               !is_zero(kernel, instruction->sources[0]) ||
               !is_zero(kernel, instruction->sources[1]);
    return instruction->operation == OP_CALL;
}

static bool may_write_shared(const struct instruction *instruction)
{
    if (instruction->operation == OP_AWAIT_COPIES)
        return true;
    return (instruction->operation == OP_STORE || instruction->operation == OP_ATOMIC) &&
           (instruction->memory.space == SPACE_SHARED ||
            instruction->memory.space == SPACE_GENERIC);
}

void mark_quiet_loads(struct function *kernel)
{
    uint32_t count = kernel->instruction_count;
    for (uint32_t i = 0; i < count; i++)
        if (upsets_phases(kernel, &kernel->code[i]))
            return;
    uint32_t *parents = allocate(count, sizeof *parents);
    bool *writes = allocate(count, sizeof *writes);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    for (uint32_t i = 0; i < count; i++) {
        const struct instruction *instruction = &kernel->code[i];
        if (instruction->operation == OP_BRANCH)
            join(parents, i, (uint32_t)(instruction->branch.target - kernel->code));
        if (instruction->operation != OP_BARRIER && falls_through(instruction) && i + 1 < count)
            join(parents, i, i + 1);
    }
    for (uint32_t i = 0; i < count; i++)
        writes[piece_of(parents, i)] |= may_write_shared(&kernel->code[i]);
    for (uint32_t i = 0; i < count; i++)
        if (kernel->code[i].operation == OP_LOAD && kernel->code[i].memory.order <= ORDER_VOLATILE)
            kernel->code[i].memory.is_quiet = !writes[piece_of(parents, i)];
    free(parents);
    free(writes);
}

static bool may_be_barrier(const struct instruction *instruction)
{
    return instruction->operation == OP_BARRIER ||
           (instruction->operation == OP_CALL &&
            (!instruction->call.callee || !function_is_builtin(instruction->call.callee)));
}

void mark_ways_past_barriers(struct function *kernel)
{
    struct instruction *code = kernel->code;
    bool *reaches = allocate(kernel->instruction_count + 1, sizeof *reaches);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = kernel->instruction_count; i-- > 0;) {
            bool onwards = falls_through(&code[i]) && reaches[i + 1];
            bool away = code[i].operation == OP_BRANCH && reaches[code[i].branch.target - code];
            if (!reaches[i] && (may_be_barrier(&code[i]) || onwards || away))
                changed = reaches[i] = true;
            if (code[i].operation == OP_BRANCH && code[i].source_count)
                code[i].branch.leaves_barriers = onwards == away ? SIDE_NEITHER
                                                 : onwards       ? SIDE_TAKEN
                                                                 : SIDE_NOT_TAKEN;
        }
    }
    free(reaches);
}
