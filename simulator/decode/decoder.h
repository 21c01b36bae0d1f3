// What the stages of decoding share. decode_function() runs them in this order:
//
//   decode.c, with operands.c and *_instructions.c   statements to drafts, on numbered registers
//   pointers.c    which parameter or variable each address derives from
//   layout.c      basic blocks, in an order that makes diverged lanes meet again
//   polls.c       which reads look at a flag
//   registers.c   numbered registers to slots
#pragma once

#include "simulator/decode/program.h"

struct draft {
    struct instruction instruction;
    uint32_t target_label;
    const struct line_chain *lines;
    struct written_as written_as;
    uint64_t roots;          // the pointers that it names itself
    uint8_t pointer_sources; // a bit for each source that a pointer can pass through
    bool emulates_atomic;    // if one follows: a load of the header whose atomicAdd is a CAS loop
    uint32_t text_offset;    // under the debugger
};

struct basic_block {
    uint32_t first, end; // drafts
    uint32_t successor_count, successors[2];
};

enum symbol_kind {
    SYMBOL_REGISTER,
    SYMBOL_LABEL,
    SYMBOL_TARGETS,
    SYMBOL_FRAME,
    SYMBOL_KERNEL_PARAMETER,
    SYMBOL_MODULE
};

struct symbol {
    enum symbol_kind kind;
    uint32_t number; // of a register or label; the first of a run of registers
    uint32_t count;
    struct frame_slice slice;
    bool is_local; // a pointer may reach it
    const struct ptx_statement *targets;
    struct module_symbol module;
};

struct decoder {
    struct function *function;
    struct ptx_body body;
    struct table symbols; // by scope and name
    ARRAY(uint8_t) register_widths;
    ARRAY(uint32_t) labels; // the draft that each stands before
    ARRAY(struct draft) drafts;
    ARRAY(struct basic_block) blocks;
    struct table constant_offsets;
    ARRAY(struct constant {
        uint64_t bits;
        struct operand operand;
    })
    constants;
    uint32_t pool_bytes;
    uint32_t depot_offset; // where the block of local variables lies in the frame

    // The statement at hand.
    const struct ptx_statement *statement;
    struct ptx_opcode opcode;
    source_line line;
    const struct ptx_location *timed_location; // see variables.c
    uint32_t text_offset, next_mark;           // see marks.c
    uint64_t named_roots;                      // for the next draft
    bool failed;
};

// decode.c
void decode_function(struct function *function);
bool take_modifier(struct decoder *decoder, const char *name);
// The position in a list that ends with NULL, or -1.
int take_one_of(struct decoder *decoder, const char *const *names);
struct ptx_type take_type(struct decoder *decoder);
// Operand `index` of the statement. One that is missing fails it.
const struct ptx_operand *operand_at(struct decoder *decoder, uint32_t index);
// The draft is valid until the next one is added.
struct draft *emit(struct decoder *decoder, struct instruction instruction);
uint32_t new_label(struct decoder *decoder);
void emit_branch(struct decoder *decoder, uint32_t label, const struct operand *condition,
                 bool when);

// program.c
void function_use_shared_window(struct function *function, uint32_t window);

// symbols.c
void declare_symbols(struct decoder *decoder);
// With a run of registers such as %r<12>, `*position` says which.
struct symbol *find_symbol(struct decoder *decoder, const char *name, uint32_t *position);
struct operand new_register(struct decoder *decoder, enum width width);
uint64_t root_bit(struct decoder *decoder, struct pointer_root root);

// variables.c, at each statement: after a label is placed, and before an instruction is decoded
void keep_variables(struct decoder *decoder);

// marks.c. The first does nothing without a debugger, and the others are for a `marked` function.
void marks_begin(struct decoder *decoder);
void marks_precede_statement(struct decoder *decoder);
void marks_follow_statement(struct decoder *decoder, uint32_t first_draft);
// After all that looks at what becomes of a value, so that a mark does not count as a use.
void marks_take_sources(struct decoder *decoder);
void marks_end(struct function *function);

// local_variables.c
void find_local_variables(struct decoder *decoder);
// Returns false if the statement does not take the address of one.
bool decode_variable_address(struct decoder *decoder);

// operands.c
enum width width_of(unsigned bits);
uint32_t value_bytes(enum width width);
struct operand constant(struct decoder *decoder, uint64_t bits, enum width width);
// In whatever width the register has.
struct operand source_as_is(struct decoder *decoder, const struct ptx_operand *operand,
                            struct ptx_type type);
struct operand source(struct decoder *decoder, const struct ptx_operand *operand,
                      struct ptx_type type);
struct operand destination(struct decoder *decoder, const struct ptx_operand *operand,
                           enum width width);
void note_use_of_symbol(struct decoder *decoder, struct module_symbol symbol);
bool emit_special(struct decoder *decoder, const char *name, struct operand result);
struct operand frame_address(struct decoder *decoder, uint32_t offset, enum width width);

// compute_instructions.c
void decode_computation(struct decoder *decoder);
void decode_move(struct decoder *decoder);
void decode_address_conversion(struct decoder *decoder);
void decode_space_test(struct decoder *decoder);
// For what decoding adds of its own.
void emit_computation(struct decoder *decoder, const char *opcode, struct operand result,
                      unsigned source_count, const struct operand *sources);
struct operand computed(struct decoder *decoder, const char *opcode, enum width width,
                        unsigned source_count, const struct operand *sources);

// memory_instructions.c
enum space take_space(struct decoder *decoder);
void drop_cache_hints(struct decoder *decoder);
// Makes operand `index` the address of an access, which must be the next to be emitted.
void take_address(struct decoder *decoder, struct instruction *access, uint32_t index);
// Element `index` of an operand that is a vector, or stands alone.
const struct ptx_operand *vector_element(struct decoder *decoder, const struct ptx_operand *data,
                                         unsigned count, unsigned index);
void decode_load(struct decoder *decoder);
void decode_store(struct decoder *decoder);
enum atomic_operation take_atomic_operation(struct decoder *decoder);
void decode_atomic(struct decoder *decoder);
void decode_fence(struct decoder *decoder);

// asynchronous_instructions.c
void decode_asynchronous_copy(struct decoder *decoder);
void decode_mbarrier(struct decoder *decoder);

// matrix_instructions.c and fragment_instructions.c
void decode_matrix_product(struct decoder *decoder);
void decode_wmma(struct decoder *decoder);
void decode_matrix_rows(struct decoder *decoder);
void decode_matrix_transpose(struct decoder *decoder);

// texture_instructions.c
void decode_texture(struct decoder *decoder);
void decode_surface(struct decoder *decoder);

// control_instructions.c
void decode_branch(struct decoder *decoder);
void decode_indexed_branch(struct decoder *decoder);
void decode_call(struct decoder *decoder);
void decode_barrier(struct decoder *decoder);
void decode_shuffle(struct decoder *decoder);
void decode_vote(struct decoder *decoder);
void decode_match(struct decoder *decoder);
void decode_reduction(struct decoder *decoder);
void decode_election(struct decoder *decoder);

void trace_pointers(struct decoder *decoder);
// Afterwards the drafts are in their final order, and a branch's `target_label` is a draft's index.
void lay_out_blocks(struct decoder *decoder);
void find_polls(struct decoder *decoder);
void assign_registers(struct decoder *decoder);
// In a kernel's finished code.
void mark_quiet_loads(struct function *kernel);
void mark_ways_past_barriers(struct function *kernel);

enum { CARRY_REGISTER = 0 };

#define TYPE_PREDICATE ((struct ptx_type){.bits = 1})
#define TYPE_32 ((struct ptx_type){.bits = 32})
#define TYPE_64 ((struct ptx_type){.bits = 64})
