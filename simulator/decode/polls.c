// Tells the reads that look at a flag from those that fetch data, by what becomes of their values.
//
// `volatile` says nothing of that: polling a volatile flag is how threads wait, while a volatile
// `+=` is a race like any other.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"

// Drafts `first` to `last`, which are in their final order, where each loop is unbroken.
struct span {
    uint32_t first, last;
};

static const struct span NOWHERE = {UINT32_MAX, 0};

enum {
    IS_COMPARED = 1,
    DECIDES_BRANCH = 2,
    IS_USED = 4,      // in a store or an address, other than by way of a comparison
    IS_BROADCAST = 8, // through shared memory
    LEAVES = 16,      // the function, as its result or as an argument
    IS_EXPECTED = 32, // by a compare-and-swap
};

// What becomes of a register's value, without regard to the order of the instructions.
struct fate {
    uint32_t uses;
    struct span ended; // covers the loops that it can end
};

struct flow {
    struct draft *drafts;
    uint32_t count;
    struct span *loops; // for each draft, the innermost one round it
    struct fate *fates; // for each register
};

static bool contains(struct span span, uint32_t index)
{
    return span.first <= index && index <= span.last;
}

static void find_loops(const struct flow *flow)
{
    uint32_t *ends = allocate(flow->count, sizeof *ends); // by head: one past its last jump back
    for (uint32_t i = 0; i < flow->count; i++) {
        flow->loops[i] = NOWHERE;
        if (flow->drafts[i].instruction.operation == OP_BRANCH && flow->drafts[i].target_label <= i)
            ends[flow->drafts[i].target_label] = i + 1;
    }
    for (uint32_t head = 0; head < flow->count; head++)
        for (uint32_t i = head; i < ends[head]; i++)
            flow->loops[i] = (struct span){head, ends[head] - 1};
    free(ends);
}

// Unoptimised code calls even max(). What is passed to a function that gives something back is
// taken to go into that.
static struct fate fate_of_argument(const struct flow *flow, uint32_t index)
{
    while (index < flow->count && !ends_block(&flow->drafts[index].instruction))
        index++;
    bool is_call = index < flow->count && flow->drafts[index].instruction.operation == OP_CALL;
    for (index++; is_call && index < flow->count; index++) {
        const struct instruction *next = &flow->drafts[index].instruction;
        if (next->operation == OP_LOAD && next->memory.is_call_argument && next->result_count == 1)
            return flow->fates[next->results[0].offset];
        is_call = next->operation == OP_SPECIAL || next->operation == OP_MARK;
    }
    return (struct fate){LEAVES, NOWHERE};
}

static struct fate fate_of_source(const struct flow *flow, uint32_t index, unsigned source)
{
    const struct draft *draft = &flow->drafts[index];
    const struct instruction *user = &draft->instruction;
    const struct memory_operation *memory = &user->memory;
    struct fate fate = {IS_USED, NOWHERE};
    if (user->operation == OP_BRANCH) {
        struct span loop = flow->loops[index];
        bool stays = contains(loop, draft->target_label) && contains(loop, index + 1);
        return (struct fate){DECIDES_BRANCH, stays ? NOWHERE : loop};
    }
    if (user->operation == OP_STORE && source > 0 && memory->is_call_argument)
        return fate_of_argument(flow, index);
    if (user->operation == OP_STORE && source > 0 && memory->space == SPACE_SHARED)
        fate.uses |= IS_BROADCAST;
    else if (user->operation == OP_ATOMIC && source == 1 &&
             memory->atomic == ATOMIC_COMPARE_AND_SWAP)
        fate.uses |= IS_EXPECTED;
    bool computes = user->operation == OP_COMPUTE || user->operation == OP_COLLECTIVE ||
                    user->operation == OP_BARRIER;
    if (!computes || !user->result_count)
        return fate;
    fate = flow->fates[user->results[0].offset];
    if (user->results[0].width == WIDTH_PREDICATE)
        fate.uses = (fate.uses & ~(uint32_t)(IS_USED | IS_EXPECTED)) | IS_COMPARED;
    return fate;
}

static void find_fates(const struct flow *flow)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = flow->count; i-- > 0;) {
            const struct instruction *user = &flow->drafts[i].instruction;
            for (unsigned s = 0; s < user->source_count; s++) {
                if (user->sources[s].storage != STORAGE_VIRTUAL)
                    continue;
                struct fate *known = &flow->fates[user->sources[s].offset];
                struct fate more = fate_of_source(flow, i, s);
                more.uses |= known->uses;
                more.ended.first = (uint32_t)smaller(more.ended.first, known->ended.first);
                more.ended.last = (uint32_t)larger(more.ended.last, known->ended.last);
                changed |= memcmp(known, &more, sizeof more) != 0;
                *known = more;
            }
        }
    }
}

static bool loop_has(const struct flow *flow, uint32_t index, enum operation operation)
{
    for (uint32_t i = flow->loops[index].first; i <= flow->loops[index].last; i++)
        if (flow->drafts[i].instruction.operation == operation)
            return true;
    return false;
}

static bool rereads_one_place(const struct flow *flow, uint32_t index)
{
    struct operand address = flow->drafts[index].instruction.sources[0];
    for (uint32_t i = flow->loops[index].first; i <= flow->loops[index].last; i++) {
        const struct instruction *other = &flow->drafts[i].instruction;
        for (unsigned r = 0; address.storage == STORAGE_VIRTUAL && r < other->result_count; r++)
            if (other->results[r].offset == address.offset)
                return false;
    }
    return contains(flow->loops[index], index);
}

// A value that leaves the function gets the benefit of the doubt.
static enum read_role role_of(const struct flow *flow, uint32_t index, struct fate fate)
{
    const struct instruction *read = &flow->drafts[index].instruction;
    bool is_float = read->memory.is_float;
    if (contains(fate.ended, index) || fate.uses & LEAVES ||
        (!is_float && fate.uses & (DECIDES_BRANCH | IS_BROADCAST) &&
         rereads_one_place(flow, index)))
        return loop_has(flow, index, OP_BARRIER) ? READ_POLLED_BY_BLOCK : READ_POLLED;
    if (read->operation == OP_ATOMIC)
        return fate.uses & (IS_COMPARED | IS_BROADCAST) ? READ_TESTED : READ_DATA;
    bool is_tested =
        fate.uses & IS_USED ? fate.uses & DECIDES_BRANCH && !is_float : fate.uses & IS_COMPARED;
    return is_tested ? READ_TESTED : READ_DATA;
}

static bool is_strong_read(const struct instruction *instruction)
{
    return instruction->operation == OP_ATOMIC ||
           (instruction->operation == OP_LOAD && instruction->memory.order != ORDER_PLAIN);
}

static bool read_one_place(const struct instruction *a, const struct instruction *b)
{
    return a->memory.offset == b->memory.offset && a->sources[0].storage == b->sources[0].storage &&
           a->sources[0].offset == b->sources[0].offset;
}

// The first round of a polling loop often stands before it. And a single test of something else
// after a loop that only waits is a test of what was waited for.
static void revise_tests_near(const struct flow *flow, uint32_t index)
{
    const struct instruction *poll = &flow->drafts[index].instruction;
    bool only_waits = contains(flow->loops[index], index) && !loop_has(flow, index, OP_STORE);
    for (uint32_t i = 0; i < flow->count; i++) {
        struct instruction *read = &flow->drafts[i].instruction;
        if (read->operation != OP_LOAD || read->memory.role != READ_TESTED)
            continue;
        if (i < index && (read_one_place(read, poll) || read->line == poll->line))
            read->memory.role = poll->memory.role;
        else if (i > index && only_waits && !contains(flow->loops[i], i))
            read->memory.role = READ_DATA;
    }
}

static void give_roles(const struct flow *flow)
{
    for (uint32_t i = 0; i < flow->count; i++) {
        struct instruction *read = &flow->drafts[i].instruction;
        if (read->operation != OP_LOAD && read->operation != OP_ATOMIC)
            continue;
        for (unsigned r = 0; r < read->result_count; r++) {
            struct fate fate = flow->fates[read->results[r].offset];
            read->memory.is_corrected |= (fate.uses & IS_EXPECTED) != 0;
            if (is_strong_read(read))
                read->memory.role = (uint8_t)larger(read->memory.role, role_of(flow, i, fate));
        }
    }
    for (uint32_t i = flow->count; i-- > 0;)
        if (is_strong_read(&flow->drafts[i].instruction) &&
            flow->drafts[i].instruction.memory.role >= READ_POLLED_BY_BLOCK)
            revise_tests_near(flow, i);
}

void find_polls(struct decoder *decoder)
{
    struct flow flow = {decoder->drafts.items, .count = decoder->drafts.count};
    bool has_strong_read = false;
    for (uint32_t i = 0; i < flow.count; i++)
        has_strong_read |= is_strong_read(&flow.drafts[i].instruction);
    if (!has_strong_read)
        return;
    flow.loops = allocate(flow.count, sizeof *flow.loops);
    flow.fates = allocate(decoder->register_widths.count, sizeof *flow.fates);
    for (uint32_t i = 0; i < decoder->register_widths.count; i++)
        flow.fates[i].ended = NOWHERE;
    find_loops(&flow);
    find_fates(&flow);
    give_roles(&flow);
    free(flow.loops);
    free(flow.fates);
}
