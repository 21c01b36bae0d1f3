// The order that one location gives by itself, with no fence: a thread that has seen a flag set may
// clear it, and the block that drew the last ticket may reset the counter.
//
// A table keeps, for each address and warp, when the warp last looked there and went by what it
// saw.
#include "simulator/checkers/race/cells.h"

enum { MAX_OBSERVATIONS = 1 << 20 };

struct observer {
    uint32_t block, warp;
};

union observation {
    struct {
        epoch time;
        uint16_t free_value; // of a lock: the low bits of what a swap would have it hold
        bool is_swap, is_ticket;
    };
    void *in_table;
};

static union observation observation_by(const struct race_checker *checker, uint64_t address,
                                        uint32_t warp)
{
    struct observer observer = {checker->block->index, warp};
    return (union observation){
        .in_table = table_get(&checker->graph.observations, address, &observer, sizeof observer)};
}

bool is_waiting_atomic(const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    if (access->kind != ACCESS_ATOMIC || memory->result_is_unused)
        return false;
    bool is_zero = operand_of(access, 0, first_lane(access->site.lanes)) == 0;
    switch (memory->atomic) {
    case ATOMIC_ADD:
        return is_zero;
    case ATOMIC_INCREMENT:
    case ATOMIC_DECREMENT:
        return false;
    case ATOMIC_OR:
    case ATOMIC_XOR:
    case ATOMIC_MAXIMUM:
        return is_zero || memory->role >= READ_TESTED;
    default:
        return memory->role >= READ_TESTED;
    }
}

static bool is_observation(const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    if (access->kind == ACCESS_ATOMIC)
        return memory->role >= READ_TESTED || is_waiting_atomic(access);
    return access->kind == ACCESS_READ &&
           (memory->order >= ORDER_RELAXED ||
            memory->role >=
                (region_is_shared(access->region) ? READ_POLLED : READ_POLLED_BY_BLOCK));
}

bool observations_note(struct race_checker *checker, const struct access *access, epoch own)
{
    if (!is_observation(access))
        return false;
    struct sync_graph *graph = &checker->graph;
    if (graph->observations.count >= MAX_OBSERVATIONS) {
        table_release(&graph->observations);
        graph->observed_from = own;
    }
    enum atomic_operation atomic = access->site.instruction->memory.atomic;
    bool is_atomic = access->kind == ACCESS_ATOMIC;
    struct observer observer = {checker->block->index, checker->warp_id->index};
    FOR_EACH_LANE(lane, distinct_lanes(access, access->site.lanes))
    {
        uint64_t address = access->region->address + access->offsets[lane];
        union observation seen = observation_by(checker, address, observer.warp);
        seen.time = own;
        seen.is_ticket = is_atomic && !is_waiting_atomic(access);
        uint64_t found = value_in_memory(access, lane);
        bool takes = false;
        if (is_atomic && atomic == ATOMIC_COMPARE_AND_SWAP) {
            seen.free_value = (uint16_t)operand_of(access, 0, lane);
            seen.is_swap = operand_of(access, 0, lane) != operand_of(access, 1, lane);
            takes = seen.is_swap && found == operand_of(access, 0, lane);
        } else if (is_atomic && atomic == ATOMIC_EXCHANGE && found != operand_of(access, 0, lane)) {
            seen.free_value = (uint16_t)found;
            seen.is_swap = takes = true;
        }
        if (takes && checker->warp->section.taken < own)
            locks_note_swap(checker, access, lane, own);
        table_set(&graph->observations, address, &observer, sizeof observer, seen.in_table);
    }
    return true;
}

// A lock is a place where a thread swaps one value for another, and later puts the first back.
bool gives_lock_back(const struct race_checker *checker, const struct access *access, unsigned lane)
{
    const struct instruction *instruction = access->site.instruction;
    union observation taken = observation_by(
        checker, access->region->address + access->offsets[lane], checker->warp_id->index);
    bool stores = access->kind == ACCESS_WRITE || instruction->memory.atomic == ATOMIC_EXCHANGE ||
                  instruction->memory.atomic == ATOMIC_COMPARE_AND_SWAP;
    return taken.is_swap && stores &&
           (uint16_t)operand_of(access, instruction->source_count - 2U, lane) == taken.free_value;
}

bool has_observed(const struct race_checker *checker, uint64_t address, epoch old,
                  const struct access_record *own)
{
    const struct access_record *other = history_record(checker, old);
    if (!checker->launch || !checker->block->has_waited ||
        !(other->is_atomic || other->is_volatile))
        return false;
    if (old < checker->graph.observed_from)
        return true;
    // A ticket does not tell a thread that the others of its block have drawn theirs.
    bool needs_wait = !own->writes && other->block == own->block;
    for (uint32_t warp = 0; warp * WARP_SIZE < launch_block_threads(checker->launch); warp++) {
        union observation seen = observation_by(checker, address, warp);
        if (seen.time / EPOCH_STEP >= old / EPOCH_STEP && !(seen.is_ticket && needs_wait) &&
            (warp == own->warp || seen.time < checker->block->barrier))
            return true;
    }
    return false;
}
