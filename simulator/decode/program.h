// All the device code of a process: its modules, their variables, and their functions, which are
// decoded when a launch first needs them.
#pragma once

#include "grader/protocol/job.h"
#include "simulator/decode/instruction.h"
#include "simulator/memory/address_space.h"

// Something that a pointer can start from: a kernel's parameter, or a variable.
struct pointer_root {
    bool is_parameter;
    uint64_t value; // its offset among the parameters, or its generic address
};

enum { MAX_POINTER_ROOTS = 63, MAX_PARAMETER_BYTES = 32768 };
#define UNKNOWN_ROOT (UINT64_C(1) << MAX_POINTER_ROOTS)

struct shared_variable {
    struct label label;
    uint32_t bytes, alignment;
    bool is_scalar;
    bool is_reserved; // by the driver, so it is no part of what a kernel may have
};

// A use of a function or a variable that no module defines.
struct undefined_symbol {
    const char *name; // NULL if there is none
    source_line line;
    bool is_function;
};

// One of the student's lines, inlined at another of them, and so on outwards.
struct line_chain {
    source_line line;
    const struct line_chain *caller;
};

// What a snapshot shows of a call: see variables.c.
struct kept_name {
    enum kept_kind {
        KEPT_REGISTER,
        KEPT_IN_FRAME,
        KEPT_PARAMETER, // of a kernel
        // The operand of these holds the time at which each lane was last there.
        KEPT_ENTRY,
        KEPT_LABEL,
        KEPT_STATEMENT,
        KEPT_WRITE, // an instruction whose result is the register of this name
    } kind;
    const char *name;
    struct operand operand;
    uint32_t offset; // in the frame, or among the parameters
};

// Under the debugger: see marks.c.
struct debug_plan {
    const char *text; // from which offsets count; NULL until the debugger has been asked
    uint64_t address;
    const struct mark *marks;
    uint32_t count;
};

struct slot {
    alignas(32) uint64_t bits[WARP_SIZE];
    uint32_t known, lost; // lanes
};

struct known_symbol {
    uint64_t address;
    bool is_in_frame; // so a call's place on the stack is to be added
};

struct marked_function {
    uint32_t *offsets;                 // in the text, of each instruction
    uint32_t slots_offset, slot_count; // they follow the registers
    struct table symbols;              // struct known_symbol, of the variables that it declares
};

// What ptxas gives a function on a GPU. Zeros if it has not been asked.
struct resources {
    uint32_t registers, frame_bytes;
    uint32_t spill_stores, spill_loads; // in bytes, counting each instruction once
};

// What the estimates need of the PTX behind an instruction. Zeros if it has no weight.
struct written_as {
    const char *opcode;
    bool stays_rolled; // see struct ptx_statement
};

// One whose address is taken: see local_variables.c.
struct local_variable {
    struct frame_slice slice;
    struct label label;
    bool has_array; // as far as debugging information tells
};

struct function {
    const struct ptx_function *syntax;
    struct module *module;
    uint32_t number; // its place among the program's
    uint64_t address;
    bool address_is_taken;
    struct resources resources;

    // Among a kernel's parameters, or in a function's frame.
    struct frame_slice *parameters, *results;
    uint32_t parameter_bytes;

    bool is_decoded;
    struct instruction *code;
    uint32_t instruction_count;
    const struct line_chain **lines; // see function_lines_at()
    struct written_as *written_as;   // for each instruction
    ARRAY(struct kept_name) kept;
    struct marked_function *marked; // or NULL
    uint8_t *pool;                  // the constants come first; each machine runs on a copy
    uint32_t constant_bytes, pool_bytes, register_bytes, stack_bytes;
    ARRAY(struct operand) unset_registers;  // may be read before they are written
    ARRAY(struct frame_slice) locals;       // the parts of the frame that a pointer may reach
    ARRAY(struct local_variable) variables; // within those
    ARRAY(struct pointer_root) roots;
    ARRAY(uint64_t) written_roots; // for each store or atomic that may reach global memory
    ARRAY(struct function *) callees;
    bool calls_through_pointer, uses_grid_workspace;
    // In a kernel, after program_prepare_kernel(): its callees' as well.
    ARRAY(uint32_t) shared_windows;
    const struct label *dynamic_shared;
    struct undefined_symbol undefined;
    const char *name;           // as the source spells it
    const char *operation_name; // with "kernel" before it
    uint32_t static_shared_bytes;
    bool is_prepared;
    bool has_shared_limit;             // from cudaFuncSetAttribute, in place of the usual one
    uint32_t max_dynamic_shared_bytes; // if so; otherwise 0
    bool occupancy_is_known;           // to the program
    bool needs_serial_run;             // a launch of it has had to be taken back: see speculation.h
};

// What a name at the top of a module stands for.
struct module_symbol {
    struct function *function;
    struct region *region;
    uint32_t shared_window;
    const struct label *dynamic_shared; // of an `extern __shared__` array; all share one window
    const struct ptx_variable *definition;
    const char *undefined; // the name of a variable that is only declared
};

// The generic address of a variable; otherwise 0.
static inline uint64_t module_symbol_address(const struct module_symbol *symbol)
{
    if (symbol->region)
        return symbol->region->address;
    return symbol->shared_window ? SHARED_BASE + shared_window_address(symbol->shared_window) : 0;
}

// The modules that were linked together: one, unless they were compiled with -rdc.
struct link {
    struct program *program;
    int device;
    const struct link *original;      // on device 0, if this is a copy
    struct link *copies[MAX_DEVICES]; // made when first needed
    ARRAY(struct module *) modules;
    struct table exported;
    uint32_t unreadable_count; // of its other modules
    const char *error;         // what the parser said of one; NULL if they have no PTX at all
};

struct module {
    struct program *program;
    struct link *link;
    const char *text;
    size_t text_bytes;
    struct ptx_module syntax;
    struct table symbols;
    struct table file_numbers; // from a .file's number to ours, for the student's files
    struct table debug_variables;
    struct debug_plan plan;
    bool files_are_known, has_read_debug_variables;
};

struct program {
    struct address_space *memory;
    const struct card *card;
    uint32_t multiprocessors;
    bool card_is_certain; // it is the very one that the program was built for
    const char (*foreign_roots)[MAX_PATH_BYTES]; // see struct job; NULL without a job
    struct region *parameters;                   // of the running kernel
    bool keeps_variables;                        // for snapshots
    // Under the debugger, this fills in a module's `plan`. Otherwise it is NULL.
    void (*plan_module)(void *debugger, struct module *module);
    void *debugger;
    struct table matrix_operations; // by opcode
    struct table opcodes;           // each kept once
    ARRAY(struct link *) links;
    ARRAY(struct function *) functions;
    ARRAY(struct texture *) textures;
    ARRAY(struct shared_variable *) shared_variables; // by window
    ARRAY(const char *) files;                        // the student's
};

void program_start(struct program *program, struct address_space *memory);

// link.c
struct link *link_start(struct program *program);
// If the text cannot be read, the module has no symbols and its `syntax.error` says why.
struct module *link_add(struct link *link, const char *text, size_t length);
void link_finish(struct link *link);
const struct module_symbol *link_find(const struct link *link, const char *name);
// Each device has functions and variables of its own, apart from the __managed__ ones.
struct link *link_on_device(struct link *link, int device);
// Gives the variables their first values again, apart from the __managed__ ones.
void link_reset(struct link *link);
// A link of one module.
struct module *program_load(struct program *program, const char *text, size_t length);

// program.c
struct function *module_add_function(struct module *module, const struct ptx_function *syntax);
const struct module_symbol *module_find(const struct module *module, const char *name);

// Gives a variable its memory, or its window of shared addresses.
struct module_symbol module_place_variable(struct module *module,
                                           const struct ptx_variable *variable);

void initialise_variable(struct region *region, const struct ptx_variable *variable);

// Decodes a kernel and everything that it may call.
void program_prepare_kernel(struct program *program, struct function *kernel);

struct function *program_function_at(const struct program *program, uint64_t address);

// The innermost of a chain of locations that lies in one of the student's files. Its line may be 0.
source_line module_source_line(struct module *module, const struct ptx_location *location);
// All of them that do, or NULL if the line of the innermost is not known.
const struct line_chain *module_line_chain(struct module *module,
                                           const struct ptx_location *location);
// Whether the path of a location's own file has `part` in it.
bool module_lies_in(const struct module *module, const struct ptx_location *location,
                    const char *part);
const char *program_file_of(const struct program *program, source_line line);

static inline uint32_t line_number(source_line line)
{
    return line & ((1U << LINE_BITS) - 1);
}

// NULL outside the student's files, and where the optimiser has merged lines.
static inline const struct line_chain *function_lines_at(const struct function *function,
                                                         const struct instruction *instruction)
{
    return function->lines[instruction - function->code];
}

// The earliest compute capability that has an instruction, or 0 if the simulator does not mind.
unsigned capability_for(const char *opcode);

// Whether a name belongs to the driver or to one of NVIDIA's libraries, and not to the program.
bool is_system_function(const char *name);

// A function with no body is one that the simulator provides, such as vprintf.
static inline bool function_is_builtin(const struct function *function)
{
    return !function->syntax->body;
}
