// A function as ptxas would arrange it: what each instruction costs, and which can be reordered.
#pragma once

#include "grader/model/model.h"
#include "simulator/grid.h"
#include "simulator/meter/prices.h"

enum { UNROLLED_TURNS = 4 };

struct step {
    struct price price;
    uint32_t loop_end;    // of a loop's first instruction: the one after its last; otherwise 0
    uint32_t issued_with; // the branch that is only a predicate for it; or its own index
    bool is_unrolled;     // the loop that it begins is, by UNROLLED_TURNS
    bool starts_region;   // nothing moves up past it
    bool is_uniform;      // its result, or its address, is surely the same in all lanes
    bool is_in_register;  // an access to local memory that a GPU does not make
    bool counts_lanes; // an atomic that only adds 1, which shared memory does for all lanes at once
    // Of one of the loads or stores of shared memory that ptxas makes one of, if they are aligned.
    uint8_t merged_bytes, merged_at;
    // What all instructions before it add up to at usual latencies, to compare warps and blocks by.
    uint32_t work_before, path_before;
};

struct plan {
    const struct function *function;
    struct step *steps; // one more than it has instructions
    bool has_run;       // so its code is in L2
};

struct plan *plan_function(const struct function *function, const struct card_model *card,
                           const struct resources *kernel);

// Registers and constants, numbered from 0.
static inline uint32_t slot_of(struct operand operand)
{
    return operand.offset / alignof(struct value) * 2 + (operand.storage == STORAGE_FRAME);
}

static inline uint32_t slot_count(const struct function *function)
{
    uint32_t bytes = (uint32_t)larger(function->pool_bytes, function->register_bytes);
    return slot_of((struct operand){bytes, .storage = STORAGE_FRAME}) + 1;
}

static inline bool is_access(const struct instruction *instruction)
{
    return instruction->operation >= OP_LOAD && instruction->operation <= OP_SURFACE;
}

// latency.c

// How one instruction has run. Times are in cycles.
struct pace {
    double runs, jumps; // how often, and how often it went on elsewhere
    float issue;        // until the same warp can start another
    float latency;      // until its result is there
};

// The cycles that a warp's instruction keeps each unit of its multiprocessor busy are added to
// `cycles`, which is indexed by enum resource. Memory is left to the caller.
struct pace usual_pace(const struct card_model *card, const struct plan *plan, uint32_t index,
                       double *cycles);

// Adds to `cycles`, for each instruction, how long a warp that ran alone would spend at it.
void schedule_alone(const struct plan *plan, const struct pace *paces, uint32_t registers,
                    double *cycles);
