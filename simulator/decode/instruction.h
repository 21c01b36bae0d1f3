// Decoded instructions, as the interpreter runs them.
//
// Decoding leaves few kinds. A guard becomes a branch around its instruction, and packing, address
// conversions and operands of the wrong width become plain computations.
#pragma once

#include <stdalign.h>

#include "simulator/alu/matrix.h"
#include "simulator/memory/region.h"
#include "simulator/ptx/syntax.h"

struct mark;

struct undefined_lanes {
    uint64_t bits[WARP_SIZE];
    struct origin origins[WARP_SIZE];
    uint64_t identities[WARP_SIZE]; // see value_identity(); 0 until one is needed
};

// A register or a constant, for all lanes. Only as much of the union exists as its width needs.
struct value {
    uint32_t undefined;             // the lanes that have any undefined bit
    struct undefined_lanes *detail; // says more about those lanes; made when first needed
    alignas(32) union {
        uint32_t predicate;
        uint32_t narrow[WARP_SIZE];
        uint64_t wide[WARP_SIZE];
    };
};

enum storage {
    // Shared by all warps: constants, and registers that live only within one basic block, where no
    // other warp or lane can run. These are written in all lanes, whichever are active.
    STORAGE_POOL,
    STORAGE_FRAME,   // the registers of one warp in one call
    STORAGE_VIRTUAL, // during decoding: `offset` is the number of a register
};

struct operand {
    uint32_t offset;
    uint8_t storage; // enum storage
    uint8_t width;   // enum width
};

enum operation {
    OP_COMPUTE,
    OP_SPECIAL,
    OP_PARAMETER,
    OP_LOAD,    // results = [sources[0]], or only so many bytes as sources[1] says, then zeros
    OP_STORE,   // [sources[0]] = the other sources
    OP_ATOMIC,  // results[0], if any = [sources[0]], which the other sources then update
    OP_TEXTURE, // results = a texel of the texture sources[0], at x, y, z and a layer
    OP_SURFACE, // results = an address in a surface, with the same sources, and whether it has one
    OP_FENCE,
    OP_SLEEP, // for sources[0] nanoseconds
    OP_NOTHING,
    OP_MARK, // see marks.c
    OP_COMMIT_COPIES,
    OP_AWAIT_COPIES,
    OP_MATRIX_INPUT,  // leaves its sources for the next OP_MATRIX
    OP_MATRIX_OUTPUT, // fetches results of the latest
    // Each of the rest ends a basic block.
    OP_BRANCH, // if there is a source, it is the condition
    OP_CALL,   // if there is a source, it is the function's address
    OP_RETURN,
    OP_EXIT,
    OP_BARRIER,    // sources: its number, the threads to wait for or 0, a predicate to reduce
    OP_COLLECTIVE, // sources: the mask, then the operands
    OP_MATRIX,
    OP_TRAP,
    OP_UNSUPPORTED,
    OP_LATER_CARD, // the chosen card lacks it
};

enum special_register {
    SPECIAL_THREAD_INDEX,
    SPECIAL_LANE,
    SPECIAL_LANES_EQUAL,
    SPECIAL_LANES_BELOW,
    SPECIAL_LANES_UP_TO,
    SPECIAL_LANES_ABOVE,
    SPECIAL_LANES_FROM,
    // The rest are the same in every lane.
    SPECIAL_BLOCK_SIZE,
    SPECIAL_BLOCK_INDEX,
    SPECIAL_GRID_SIZE,
    SPECIAL_WARP,
    SPECIAL_WARP_LIMIT,
    SPECIAL_MULTIPROCESSOR,
    SPECIAL_MULTIPROCESSOR_COUNT,
    SPECIAL_GRID_ID,
    SPECIAL_ACTIVE_LANES,
    SPECIAL_CLOCK,
    SPECIAL_NANOSECONDS,
    SPECIAL_STEP, // greater at each read
    SPECIAL_WORKSPACE_HIGH,
    SPECIAL_WORKSPACE_LOW,
    SPECIAL_DYNAMIC_SHARED_BYTES,
    SPECIAL_TOTAL_SHARED_BYTES,
    SPECIAL_VARIABLE_ADDRESS, // of one of the function's `variables`, by its index
    SPECIAL_STACK_ADDRESS,    // of a place in the current frame
};

enum access_order {
    ORDER_PLAIN,
    ORDER_VOLATILE,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQUIRE_RELEASE,
};

// What the value of a volatile or atomic read is for: see polls.c.
enum read_role {
    READ_DATA,
    READ_TESTED,
    READ_POLLED_BY_BLOCK, // in a loop with a barrier
    READ_POLLED,
};

enum atomic_operation {
    ATOMIC_ADD,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_AND_SWAP,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_MINIMUM,
    ATOMIC_MAXIMUM,
    ATOMIC_MBARRIER,
};

// Each has one operand of 64 bits: a count, or for a test the parity of the phase to wait for.
enum mbarrier_action {
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_EXPECT_BYTES,
    MBARRIER_COMPLETE_BYTES,
    MBARRIER_ATTACH_COPIES,
    MBARRIER_TEST,
};

// Where the fields of an mbarrier begin among its 64 bits.
enum {
    MBARRIER_COUNT_BITS = 21,
    MBARRIER_EXPECTED = 0,
    MBARRIER_PENDING = MBARRIER_COUNT_BITS,
    MBARRIER_BYTES = 2 * MBARRIER_COUNT_BITS,
    MBARRIER_PHASE = 63,
};

// What an access is a part of.
enum access_call { CALL_NONE, CALL_WMMA, CALL_MATRIX_ROWS, CALL_ASYNC_COPY, CALL_MBARRIER };

enum { MAX_MATRIX_SOURCES = 3 * MAX_FRAGMENT_REGISTERS, POSITIONS_PER_REGISTER = 8 * WARP_SIZE };

// Of a byte among some registers, each of which is an array of its lanes.
static inline unsigned matrix_position(unsigned number, unsigned byte)
{
    return number * POSITIONS_PER_REGISTER + byte;
}

struct rearrangement {
    unsigned source_count, result_count;
    unsigned register_bytes, unit_bytes;
    uint16_t *positions; // among the sources, for each unit of the results
};

struct matrix_operation {
    const char *call; // as the student knows it
    struct matrix_product product;
    uint32_t multiply_adds;
    // Of a load or a store:
    struct fragment fragment;
    struct rearrangement moves;
    unsigned row_bytes;
};

// At each of these, all lanes of the warp meet.
enum matrix_step {
    MATRIX_MEET,
    MATRIX_COMPARE_ARGUMENTS, // the low bits of a pointer, and a stride
    MATRIX_REARRANGE,
    MATRIX_MULTIPLY,
};

enum collective {
    COLLECTIVE_SYNC,
    COLLECTIVE_SHUFFLE_UP,
    COLLECTIVE_SHUFFLE_DOWN,
    COLLECTIVE_SHUFFLE_XOR,
    COLLECTIVE_SHUFFLE_INDEX,
    COLLECTIVE_ALL,
    COLLECTIVE_ANY,
    COLLECTIVE_UNIFORM,
    COLLECTIVE_BALLOT,
    COLLECTIVE_MATCH_ANY,
    COLLECTIVE_MATCH_ALL,
    COLLECTIVE_REDUCE, // its second operand is an enum atomic_operation, its third whether signed
    COLLECTIVE_ELECT,
};

enum texture_fetch {
    FETCH_AT_POINT,
    FETCH_AT_INDEX,
    FETCH_FOUR,
    // A level or the gradients are more operands than an instruction holds. So the instructions
    // just before the fetch only leave theirs in the machine's scratch values.
    FETCH_PREPARE,
};
enum texture_level_choice { LEVEL_BASE, LEVEL_GIVEN, LEVEL_FROM_GRADIENTS };
enum surface_boundary { BOUNDARY_TRAP, BOUNDARY_CLAMP, BOUNDARY_ZERO };

struct texture_operation {
    uint8_t geometry; // enum geometry
    bool is_layered;
    uint8_t fetch;         // enum texture_fetch
    uint8_t level;         // enum texture_level_choice
    uint8_t channel;       // for FETCH_FOUR
    uint8_t first_scratch; // for FETCH_PREPARE
    uint8_t boundary;      // enum surface_boundary
    bool writes;           // to a surface
};

enum branch_side { SIDE_NEITHER, SIDE_TAKEN, SIDE_NOT_TAKEN };

enum barrier_action { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_AND, BARRIER_OR };

struct computation {
    alu_function *function;
    uint32_t mode;
    uint8_t undefined_rule; // enum undefined_rule
    uint8_t data_sources;
    uint8_t source_bits[MAX_ALU_SOURCES];
    bool reads_own_result;
};

struct memory_operation {
    union {
        int64_t offset;
        struct texture_operation texture;
    };
    uint64_t roots;      // which of the function's pointer roots the address may derive from
    uint32_t used_bytes; // see struct ptx_statement
    uint8_t space;       // enum space
    uint8_t order;       // enum access_order
    uint8_t atomic;      // enum atomic_operation
    uint8_t role;        // enum read_role
    uint8_t element_bytes, element_count;
    uint8_t call;        // enum access_call
    uint8_t mbarrier;    // enum mbarrier_action
    uint8_t index_bytes; // of what an index counts, if that is not what is accessed; otherwise 0
    uint8_t lane_limit;  // the lanes from this one on take no part; 0 if all do
    bool is_signed, is_float;
    bool is_call_argument; // a fixed place in the frame, which needs no check
    bool is_quiet;         // a load between barriers that no write to shared memory lies between
    // These are bits, which keeps an instruction within two lines of the cache.
    bool block_scope : 1, system_scope : 1;
    bool bypasses_l1 : 1;      // as __ldcg() does
    bool result_is_unused : 1; // of an atomic
    bool is_in_cub : 1;        // a load or store in one of its headers
    bool precedes_atomic : 1;  // a plain load of what an atomic then updates, as a CAS loop begins
    bool clamps_counter : 1;   // a store to what an atomicAdd has just given this thread a place in
    bool is_corrected : 1; // a load before an atomic that compares, which makes up for an old value
    bool is_only_tested : 1;               // a load whose value goes into == or != and nothing else
    const struct alu_operation *float_add; // of an atomic: [0] in global memory, [1] in shared
};

struct frame_slice {
    uint32_t offset, bytes;
};

struct call {
    struct function *callee;
    uint32_t result_count, argument_count;
    struct frame_slice *results, *arguments;
};

enum { MAX_RESULTS = 4, MAX_SOURCES = 5 };

struct instruction {
    uint8_t operation; // enum operation
    uint8_t weight;    // how many PTX instructions it stands for: 0 if decoding added it
    uint8_t result_count, source_count;
    source_line line;
    struct operand sources[MAX_SOURCES]; // those beyond the count are a constant 0
    struct operand results[MAX_RESULTS];
    union {
        struct computation compute;
        struct memory_operation memory; // also OP_PARAMETER, OP_TEXTURE, OP_SURFACE and OP_FENCE
        struct {
            enum special_register which;
            uint32_t detail; // the axis, the offset in the frame, or the clock's bits to drop
        } special;
        struct {
            const struct instruction *target;
            bool when;               // the value of the condition at which it is taken
            bool polls;              // it closes a loop that may be waiting for another thread
            uint8_t leaves_barriers; // enum branch_side: the one from which none can be reached
        } branch;
        struct {
            enum barrier_action action;
            bool aligned; // all threads must use this very instruction, as in __syncthreads()
        } barrier;
        struct {
            const struct matrix_operation *operation;
            enum matrix_step step;
            uint32_t first; // of the operands that an input or an output has
        } matrix;
        struct {
            const struct mark *planned;
            uint32_t register_number; // until that becomes its source
        } mark;
        uint64_t groups_left; // how many of the latest groups of copies a wait leaves in flight
        enum collective collective;
        struct call call;
        const char *unsupported;
    };
};

static inline bool ends_block(const struct instruction *instruction)
{
    return instruction->operation >= OP_BRANCH;
}

static inline bool falls_through(const struct instruction *last)
{
    switch (last->operation) {
    case OP_BRANCH:
        return last->source_count > 0;
    case OP_RETURN:
    case OP_EXIT:
    case OP_TRAP:
    case OP_UNSUPPORTED:
    case OP_LATER_CARD:
        return false;
    default:
        return true;
    }
}

// A condition that is always true is erased, and the jump back gets the line of some statement.
// Decoding may have put a jump of its own behind the branch that the PTX has.
static inline bool branch_has_condition(const struct instruction *branch)
{
    return branch->source_count || (!branch->weight && branch[-1].operation == OP_BRANCH);
}
