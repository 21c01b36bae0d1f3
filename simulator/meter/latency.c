// How long a warp takes when it has a multiprocessor to itself.
//
// Within a region, an instruction starts as soon as its operands are there, since ptxas moves loads
// up as far as it has registers for. A loop is gone through twice: once as its first turn, and once
// for all the others, which may have to wait for the turn before.
#include <math.h>
#include <stdlib.h>

#include "simulator/meter/plan.h"

// In cycles.
enum {
    BRANCH_LATENCY = 14,
    CALL_LATENCY = 30,
    BARRIER_LATENCY = 13,
    INDEX_LATENCY = 25, // of threadIdx and blockIdx
    TEXTURE_CYCLES = 8,
    TENSOR_LATENCY = 19,
    LONGEST_USUAL_STALL = 20, // for arithmetic
};

enum { MAX_LOADS = 256, MAX_COPY_GROUPS = 8, DEEPEST_REPEATED_LOOP = 5 };

// On tensor cores, compared with halves.
static double tensor_cost(enum matrix_type type)
{
    return type == MATRIX_F64 ? 16 : matrix_type_bits(type) / 16.0;
}

static void pace_memory(const struct card_model *card, const struct instruction *instruction,
                        struct pace *pace, double *cycles)
{
    bool is_shared = instruction->memory.space == SPACE_SHARED;
    pace->latency = (float)(is_shared ? card->shared_cycles : card->l2_cycles);
    if (instruction->operation == OP_TEXTURE && instruction->result_count)
        cycles[RESOURCE_L1] += TEXTURE_CYCLES;
    if (instruction->operation != OP_TEXTURE && instruction->memory.call == CALL_WMMA)
        cycles[RESOURCE_ISSUE] = 1.0 / SCHEDULERS_PER_MULTIPROCESSOR;
}

struct pace usual_pace(const struct card_model *card, const struct plan *plan, uint32_t index,
                       double *cycles)
{
    const struct instruction *instruction = &plan->function->code[index];
    const struct step *step = &plan->steps[index];
    const struct price *price = &step->price;
    struct pace pace = {.latency = price->latency};
    cycles[RESOURCE_ISSUE] = price->instructions / SCHEDULERS_PER_MULTIPROCESSOR;
    cycles[RESOURCE_FP32] = price->fp32 * WARP_SIZE / card->fp32_lanes;
    cycles[RESOURCE_INTEGER] = price->integer * WARP_SIZE / card->integer_lanes;
    cycles[RESOURCE_MULTIPLIER] = price->multiplier * WARP_SIZE / card->integer_lanes;
    cycles[RESOURCE_FP64] = price->fp64 * WARP_SIZE / card->fp64_lanes;
    cycles[RESOURCE_SPECIAL] = price->special * WARP_SIZE / card->special_lanes;

    if (is_access(instruction) && !step->is_in_register) {
        pace_memory(card, instruction, &pace, cycles);
    } else if (instruction->operation == OP_MATRIX && instruction->matrix.step == MATRIX_MULTIPLY) {
        const struct matrix_operation *operation = instruction->matrix.operation;
        cycles[RESOURCE_TENSOR] = operation->multiply_adds *
                                  tensor_cost(operation->product.a.type) /
                                  card->tensor_multiply_adds;
        pace.latency =
            (float)(TENSOR_LATENCY + SCHEDULERS_PER_MULTIPROCESSOR * cycles[RESOURCE_TENSOR]);
    } else if (instruction->operation == OP_COLLECTIVE &&
               instruction->collective >= COLLECTIVE_SHUFFLE_UP &&
               instruction->collective <= COLLECTIVE_SHUFFLE_INDEX) {
        cycles[RESOURCE_SHARED] = 1;
        pace.latency = (float)card->shared_cycles;
    } else if (instruction->operation == OP_SPECIAL &&
               (instruction->special.which == SPECIAL_THREAD_INDEX ||
                instruction->special.which == SPECIAL_BLOCK_INDEX)) {
        pace.latency = INDEX_LATENCY;
    }

    // A warp has only its own scheduler's quarter of each unit.
    for (int unit = 0; unit <= RESOURCE_L1; unit++)
        pace.issue = fmaxf(pace.issue, (float)(SCHEDULERS_PER_MULTIPROCESSOR * cycles[unit]));
    if (instruction->operation == OP_FENCE)
        pace.issue =
            (float)(instruction->memory.block_scope ? card->l1_cycles : 2 * card->l2_cycles);
    else if (instruction->operation == OP_BARRIER)
        pace.issue = BARRIER_LATENCY;
    else if (instruction->operation == OP_CALL || instruction->operation == OP_RETURN)
        pace.issue = CALL_LATENCY;
    else if (instruction->operation == OP_BRANCH && step[1].starts_region && instruction->weight)
        pace.issue = BRANCH_LATENCY;
    else if (price->branches)
        pace.issue = fmaxf(pace.issue, price->latency);
    return pace;
}

struct slot_time {
    double ready;
    uint32_t load; // that it has had to wait for, plus 1; or 0
    bool is_unread;
};

struct walk {
    const struct plan *plan;
    const struct pace *paces;
    double *cycles;
    struct slot_time *slots;
    double now, region_start;
    double stored[2]; // when the latest store started: to other memory, and to shared
    double matrix;    // when the operands, or then the results, of a matrix instruction are there
    double copies, copy_groups[MAX_COPY_GROUPS]; // when asynchronous copies arrive
    uint32_t copy_group_count;
    double loads[MAX_LOADS]; // the same for the latest words loaded from outside the multiprocessor
    uint32_t load_count, most_loads;
};

static struct slot_time last_operand(struct walk *walk, const struct instruction *instruction)
{
    struct slot_time last = {.ready = walk->region_start};
    for (unsigned s = 0; s < instruction->source_count; s++) {
        struct slot_time *slot = &walk->slots[slot_of(instruction->sources[s])];
        if (slot->ready > last.ready)
            last = *slot;
        slot->is_unread = false;
    }
    return last;
}

// Returns when it starts.
static double place_access(struct walk *walk, uint32_t index, double start)
{
    const struct instruction *access = &walk->plan->function->code[index];
    bool is_shared = access->memory.space == SPACE_SHARED;
    if (access->memory.call == CALL_ASYNC_COPY) {
        walk->copies = fmax(walk->copies, walk->now + walk->paces[index].latency);
        return is_shared ? walk->region_start : start;
    }
    if (!walk->plan->steps[index].price.is_read_only && access->operation != OP_TEXTURE)
        start = fmax(start, walk->stored[is_shared]);
    if (access->operation == OP_STORE || access->operation == OP_ATOMIC)
        return walk->stored[is_shared] = start;
    for (unsigned r = 0; r < access->result_count && !is_shared; r++) {
        start = fmax(start, walk->loads[(walk->load_count - walk->most_loads) % MAX_LOADS]);
        walk->loads[walk->load_count++ % MAX_LOADS] = start + walk->paces[index].latency;
    }
    return start;
}

static double await_copies(const struct walk *walk, uint64_t groups_left)
{
    return groups_left < smaller(walk->copy_group_count, MAX_COPY_GROUPS)
               ? walk->copy_groups[(walk->copy_group_count - 1 - groups_left) % MAX_COPY_GROUPS]
               : 0;
}

static void place(struct walk *walk, uint32_t index, double share)
{
    const struct instruction *instruction = &walk->plan->function->code[index];
    const struct step *step = &walk->plan->steps[index];
    const struct pace *pace = &walk->paces[index];
    struct slot_time last = last_operand(walk, instruction);
    double start = last.ready, latency = pace->latency;
    uint32_t load = last.load;
    if (is_access(instruction) && !step->is_in_register) {
        load = index + 1;
        start = place_access(walk, index, start);
    } else if (instruction->operation == OP_MATRIX_INPUT) {
        walk->matrix = instruction->matrix.first ? fmax(walk->matrix, start) : start;
    } else if (instruction->operation == OP_MATRIX) {
        start = fmax(start, walk->matrix);
        walk->matrix = start + latency;
    } else if (instruction->operation == OP_MATRIX_OUTPUT) {
        latency = walk->matrix - start;
    } else if (instruction->operation == OP_COMMIT_COPIES) {
        walk->copy_groups[walk->copy_group_count++ % MAX_COPY_GROUPS] = walk->copies;
    } else if (instruction->operation == OP_AWAIT_COPIES) {
        start = await_copies(walk, instruction->groups_left);
    }

    // A register that either of two ways sets is there once both are done.
    for (unsigned r = 0; r < instruction->result_count; r++) {
        struct slot_time *slot = &walk->slots[slot_of(instruction->results[r])];
        bool joins = slot->is_unread && instruction->results[r].storage == STORAGE_FRAME;
        if (!joins || start + latency > slot->ready)
            *slot = (struct slot_time){start + latency, load, true};
    }
    if (pace->issue == 0)
        return;
    // A wait for a load is the load's cost.
    double stall = fmax(start - walk->now, 0);
    bool awaits_load = last.load && stall > LONGEST_USUAL_STALL;
    walk->cycles[awaits_load ? last.load - 1 : index] += share * pace->runs * stall;
    walk->cycles[index] += share * pace->runs * pace->issue;
    walk->now += stall + pace->issue;
}

// Several turns make one region, with one branch.
static void walk_unrolled(struct walk *walk, uint32_t first, double share)
{
    uint32_t end = walk->plan->steps[first].loop_end;
    walk->region_start = walk->now;
    for (unsigned turn = 1; turn <= UNROLLED_TURNS; turn++)
        for (uint32_t i = first; i < end - (turn < UNROLLED_TURNS); i++)
            if (walk->paces[i].runs > 0)
                place(walk, i, share / UNROLLED_TURNS);
}

static void walk_range(struct walk *walk, uint32_t first, uint32_t end, double share,
                       unsigned depth)
{
    for (uint32_t i = first; i < end; i++) {
        const struct step *step = &walk->plan->steps[i];
        if (step->starts_region)
            walk->region_start = walk->now;
        double runs = walk->paces[i].runs;
        if (runs == 0)
            continue;
        if (!step->loop_end || step->loop_end > end || (i == first && depth > 0) ||
            depth == DEEPEST_REPEATED_LOOP) {
            place(walk, i, share);
            continue;
        }
        double later = fmin(walk->paces[step->loop_end - 1].jumps / runs, 1);
        walk_range(walk, i, step->loop_end, share * (1 - later), depth + 1);
        double before = walk->now;
        if (step->is_unrolled && later * UNROLLED_TURNS >= UNROLLED_TURNS - 1)
            walk_unrolled(walk, i, share * later);
        else if (later > 0)
            walk_range(walk, i, step->loop_end, share * later, depth + 1);
        // Time in which an earlier load can arrive.
        walk->now += (walk->now - before) * fmax(1 / fmax(1 - later, 1e-3) - 2, 0);
        i = step->loop_end - 1;
    }
}

void schedule_alone(const struct plan *plan, const struct pace *paces, uint32_t registers,
                    double *cycles)
{
    struct walk walk = {plan, paces, cycles,
                        allocate(slot_count(plan->function), sizeof(struct slot_time)),
                        .most_loads = (uint32_t)larger(registers, USUAL_REGISTERS_PER_THREAD) / 2};
    walk_range(&walk, 0, plan->function->instruction_count, 1, 0);
    free(walk.slots);
}
